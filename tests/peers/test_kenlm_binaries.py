"""KenLM's six kinds of binary file, as its own programs build and score them."""

import random
import re
from contextlib import suppress

import numpy as np
import pytest

import enuf
from enuf.data.text.spans import Spans
from enuf.kenlm import Model
from enuf.models.stores.word_hashes import hashes_of
from tests import reference
from tests.models.plain import Plain

TRAIN, TEST = reference.zipf_lines(1, lines=300), [*reference.zipf_lines(2, lines=60), "new w1 é"]
TEST += TRAIN[:20]
KINDS = ["probing", "rest", "trie", "quantised", "compressed", "both"]
_OPTIONS = {
    "probing": "-p 3 probing",
    "trie": "trie",
    "quantised": "-q 7 -b 5 trie",
    "compressed": "-a 64 trie",
    "both": "-q 8 -b 8 -a 3 trie",
}


@pytest.fixture(scope="module")
def build(program, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lower")
    lower = [folder / f"{n}.arpa" for n in range(1, 6)]
    for n, path in enumerate(lower, 1):
        enuf.train(TRAIN, order=n, output=path)

    def build(arpa, kind, *options):
        path, order = arpa.with_suffix(f".{kind}"), arpa.read_text().count("\nngram ")
        rest = ["-p", 3, "-r", " ".join(map(str, lower[: order - 1])), "probing"]
        chosen = rest if kind == "rest" else _OPTIONS[kind].split()
        program("build_binary", "-S", "20M", "-w", "after", *options, *chosen, arpa, path)
        assert path.read_bytes()[96] == KINDS.index(kind)
        return path

    return build


def without_some_suffixes(path):
    """As SRILM prunes: an n-gram that is no context may go, though longer ones end with it."""
    model, rng = Plain.read(path), random.Random(0)
    needed = {ngram[:-1] for ngram in model.log10}
    kept = [it for it in model.log10 if len(it) == 1 or it in needed or rng.random() < 0.5]
    orders = [[it for it in kept if len(it) == n] for n in range(1, model.order + 1)]
    lines = ["\\data\\", *(f"ngram {n}={len(each)}" for n, each in enumerate(orders, 1))]
    for n, each in enumerate(orders, 1):
        lines.append(f"\n\\{n}-grams:")
        for it in each:
            backoff = f"\t{model.backoff[it]}" * (n < model.order)
            lines.append(f"{max(model.log10[it], -99)}\t{' '.join(it)}{backoff}")
    path.write_text("\n".join([*lines, "\n\\end\\\n"]))


def query_rows(program, path):
    printed = program("query", "-v", "word", path, text="\n".join([*TEST, ""]))
    ids, orders, log10 = np.array(re.findall(r"=(\d+) (\d+) (\S+)\t", printed), float).T
    return {"oov": ids == 0, "order": orders, "log10": log10.astype(np.float32)}


def assert_scores_as_query(program, path):
    model, expected = enuf.load(path), query_rows(program, path)
    rows = model.score(TEST, per="token").rows
    stepper = Model(path)
    stepped = np.array([row for line in TEST for row in stepper.full_scores(line)]).T
    for name, steps in zip(["log10", "order", "oov"], stepped, strict=True):
        np.testing.assert_array_equal(rows[name], expected[name])
        np.testing.assert_array_equal(steps, expected[name])
    return model


def test_words_are_hashed_with_murmur():
    hashes = hashes_of(Spans.of([b"<s>", b"abcdefghij"])).tolist()
    assert hashes == [0x00758639BD217E70, 0xA33F0DBF245BCB51]


@pytest.mark.parametrize("pruning", ["whole", "by entropy", "without suffixes"])
@pytest.mark.parametrize("order", range(2, 7))
def test_each_token_scores_as_in_query_and_each_file_unpacks(
    program, build, tmp_path, order, pruning
):
    trained, arpa = enuf.train(TRAIN, order=order), tmp_path / "model.arpa"
    trained = trained.prune(size=sum(trained.sizes) // 2) if pruning == "by entropy" else trained
    trained.save(arpa)
    if pruning == "without suffixes":
        without_some_suffixes(arpa)
    for kind in KINDS:
        model = assert_scores_as_query(program, build(arpa, kind))
        enuf.convert(model, output=tmp_path / "again.arpa")
        np.testing.assert_allclose(
            enuf.load(tmp_path / "again.arpa").score(TEST, per="token").rows["log10"],
            model.score(TEST, per="token").rows["log10"],
            atol=2e-6,
        )
        if pruning != "without suffixes" and kind not in ("quantised", "both"):
            before, after = Plain.read(arpa), Plain.read(tmp_path / "again.arpa")
            assert after.log10 == pytest.approx(before.log10, abs=1e-6)
            assert after.backoff == pytest.approx(before.backoff, abs=1e-6)


@pytest.mark.parametrize("name", ["test.arpa", "test_nounk.arpa"])
@pytest.mark.parametrize("kind", ["probing", "both"])
def test_kenlms_own_samples(program, build, shared, peer, tmp_path, name, kind):
    (arpa := tmp_path / name).write_bytes((shared / "arpa/kenlm" / name).read_bytes())
    path, rng = build(arpa, kind), random.Random(0)
    ours, theirs = enuf.load(path), peer("kenlm").Model(str(path))
    words = [*ours.vocabulary[3:], "unseen"]
    lines = [" ".join(rng.choices(words, k=6)) for _ in range(300)]
    lines += ["looking on a little more loin", "also would consider higher looking"]
    expected = [row[0] for line in lines for row in theirs.full_scores(line)]
    assert ours.score(lines, per="token").rows["log10"].tolist() == expected
    assert ours.unpacked().score(lines).log10 == pytest.approx(sum(expected))


@pytest.fixture(scope="module")
def arpa(tmp_path_factory):
    path = tmp_path_factory.mktemp("small") / "model.arpa"
    enuf.train(TRAIN, order=4, output=path)
    return path


@pytest.mark.parametrize("kind", ["probing", "both"])
def test_a_file_without_its_words_scores_but_cannot_spell(program, build, arpa, cli, kind):
    path = build(arpa, kind, "-v")
    path.write_bytes(path.read_bytes() + b"EIRT as DeepSpeech appends")
    model = assert_scores_as_query(program, path)
    assert "w1" in model.vocabulary and "new" not in model.vocabulary
    assert model.info().ngrams == model.sizes == enuf.load(arpa).sizes
    assert enuf.select(TEST, like=path, keep=5).kept == 5
    out = arpa.with_name(f"{kind}-named.arpa")
    for command in ["predict"], ["generate"], ["convert", "-o", out], ["mix", arpa, "-o", out]:
        done = cli(command[0], path, *command[1:])
        assert done.status == 1 and "without its word list" in done.err
    assert not out.exists()
    named = enuf.convert(path, vocab=[*enuf.load(arpa).vocabulary, "absent"], output=out)
    assert named.sizes == model.sizes
    assert named.score(TEST).log10 == pytest.approx(model.score(TEST).log10)


def test_words_that_are_not_utf8_score_as_bytes(program, tmp_path, arpa):
    (latin := tmp_path / "latin.arpa").write_bytes(
        arpa.read_bytes()
        .replace(b"w1 ", b"w\xe9 ")
        .replace(b"w1\t", b"w\xe9\t")
        .replace(b"w1\n", b"w\xe9\n")
    )
    program("build_binary", latin, path := tmp_path / "latin.bin")
    assert Model(path).score(b"w2 w\xe9") == pytest.approx(enuf.load(arpa).log10("w2 w1"))
    with pytest.raises(enuf.DataError, match="not UTF-8"):
        enuf.predict(path, "w2")


@pytest.mark.parametrize("kind", KINDS)
def test_a_cut_file_is_refused_and_a_damaged_one_is_refused_or_harmless(
    build, arpa, tmp_path, kind
):
    """CI also runs this with Numba's bounds checks on."""
    whole, rng, refused = build(arpa, kind).read_bytes(), random.Random(kind), 0
    for trial in range(80):
        path = tmp_path / f"damaged{trial}"
        path.write_bytes(whole[: rng.randrange(8, rng.choice([200, len(whole)]))])
        with pytest.raises(enuf.DataError, match=f"damaged{trial}: .*cut short"):
            enuf.load(path)
        damaged, at = bytearray(whole), rng.randrange(88, rng.choice([160, *[len(whole)] * 3]))
        size = min(rng.choice([1, 1, 8, 3000]), len(whole) - at)
        damaged[at : at + size] = rng.choice([rng.randbytes(size), b"\xff" * size, bytes(size)])
        path.unlink()
        path.write_bytes(damaged)
        try:
            model = enuf.load(path)
            with suppress(enuf.UsageError), np.errstate(all="ignore"):
                assert len(model.score_ids(tokens := model.ids("\n".join(TEST)))[0]) == len(tokens)
                list(Model(model).full_scores(TRAIN[0]))
            model.unpacked().score(TEST)
        except enuf.DataError as error:
            assert str(error).startswith(f"{path}: ")
            refused += 1
    assert refused > 20


def test_a_failed_build_and_another_version_are_named(build, arpa, tmp_path):
    whole, path = build(arpa, "trie").read_bytes(), tmp_path / "model.bin"
    for new, cause in (
        (b"incomplete\n\0\0\0\0\0", "build failed"),
        (b"format version 4", "version 5"),
    ):
        path.unlink(missing_ok=True)
        path.write_bytes(whole.replace(b"format version 5", new))
        with pytest.raises(enuf.DataError, match=cause):
            enuf.load(path)
