"""What speech recipes do to models."""

import gzip
from collections import Counter

import pytest

import enuf
from tests import reference
from tests.models.plain import Plain

TRAIN, OTHER = reference.zipf_lines(1, lines=400), reference.zipf_lines(2, lines=100)


@pytest.fixture(scope="module")
def model():
    return enuf.train(TRAIN, order=4, min_count=8)


def edited(model, tmp_path, verb=enuf.convert, **options):
    verb(model, output=tmp_path / "out.arpa", **options)
    return Plain.read(tmp_path / "out.arpa")


@pytest.mark.parametrize("verb", [enuf.convert, enuf.prune])
@pytest.mark.parametrize("order", [1, 3, 4])
def test_fewer_words_and_a_lower_order_keep_their_numbers(model, tmp_path, verb, order):
    words, whole = ["w1", "w2", "w5", "w7", "absent"], Plain.of(model)
    (tmp_path / "words.txt").write_text(" ".join(words))
    found = edited(model, tmp_path, verb, vocab=tmp_path / "words.txt", order=order)
    allowed = {*words, "<s>", "</s>", "<unk>"}
    expected = {it: p for it, p in whole.log10.items() if len(it) <= order and set(it) <= allowed}
    assert found.log10 == expected
    assert all(found.backoff[it] == whole.backoff[it] for it in expected if len(it) < order)


def test_bad_limits_are_refused(model, tmp_path):
    for options, cause in (
        ({"order": 5}, "from 1 to 4"),
        ({"vocab": ["absent"]}, "none of its words"),
        ({"unk": "two words"}, "one word"),
        ({"unk": "</s>"}, "one word"),
    ):
        with pytest.raises(enuf.EnufError, match=cause):
            enuf.convert(model, output=tmp_path / "out.arpa", **options)
    assert not list(tmp_path.iterdir())


def test_the_unknown_word_can_be_respelt_and_read_back(model, tmp_path):
    model.save(tmp_path / "plain.arpa")
    enuf.convert(model, unk="[unk]", output=tmp_path / "spelt.enuf")
    enuf.convert(tmp_path / "spelt.enuf", output=(spelt := tmp_path / "spelt.arpa"))
    assert spelt.read_text() == (tmp_path / "plain.arpa").read_text().replace("<unk>", "[unk]")
    again = enuf.convert(spelt, unk="[unk]", output=tmp_path / "again.enuf")
    assert again.log10("w1 unseen [unk]") == pytest.approx(model.log10("w1 <unk> <unk>"))
    enuf.prune(spelt, size=300, output=tmp_path / "pruned.arpa")
    assert "<unk>" not in (tmp_path / "pruned.arpa").read_text()


def test_training_text_may_hold_the_unknown_word():
    lines = [line.replace("w3", "[unk]") for line in TRAIN if "w3" in line.split()]
    model = enuf.train(lines, unk="[unk]")
    assert "[unk]" not in model.vocabulary and model.info().normalised
    assert model.log10("w1 unseen") == pytest.approx(enuf.train(lines).log10("w1 [unk]"), abs=0.1)


def test_a_model_can_have_no_unknown_word(model, tmp_path):
    found = edited(model, tmp_path, unk="none")
    assert "<unk>" not in (tmp_path / "out.arpa").read_text()
    for history in [], ["<s>"], ["w1", "w2"]:
        assert found.total(history) == pytest.approx(1, abs=1e-4)
    enuf.mix(model, enuf.train(OTHER), unk="none", output=tmp_path / "mixed.arpa")
    assert "<unk>" not in (tmp_path / "mixed.arpa").read_text()
    enuf.mix(model, tmp_path / "out.arpa", output=tmp_path / "mixed.arpa")
    assert "<unk>" in (tmp_path / "mixed.arpa").read_text()


@pytest.mark.parametrize(
    ("name", "compact"), [("m.enuf", False), ("m.enuf", True), ("m.gz", False)]
)
def test_pruning_fills_a_size_in_bytes(model, tmp_path, name, compact):
    enuf.convert(model, compact=compact, output=(path := tmp_path / name))
    most = path.stat().st_size * 2 // 3
    enuf.prune(model, size=f"{most}B", compact=compact, output=path)
    assert 0.98 * most < path.stat().st_size <= most
    assert enuf.prune(model, size="5MB", compact=compact).sizes == model.sizes
    with pytest.raises(enuf.UsageError, match="such as 5MB"):
        enuf.prune(model, size="5XB")
    with pytest.raises(enuf.UsageError, match="bytes that the unigrams take"):
        enuf.prune(model, size="0.1KB", compact=compact, output=path)


def test_arpa_goes_under_any_name_and_down_a_pipe(cli, tmp_path):
    (text := tmp_path / "text.txt").write_text("\n".join(TRAIN))
    assert cli("train", text, "-o", tmp_path / "sw1.o3g.kn.gz").status == 0
    arpa = gzip.decompress((tmp_path / "sw1.o3g.kn.gz").read_bytes()).decode()
    assert arpa.startswith("\\data\\\n") and cli("train", text, "-o", "-").out == arpa
    assert cli("prune", tmp_path / "sw1.o3g.kn.gz", "--size", "1k", "-o", "-").out.endswith(
        "\\end\\\n"
    )
    assert cli("train", text, "-o", "-", "--json").status == 2


def test_source_weights_merge_discounted_counts():
    """Witten and Bell's unigram, for two sources, written out."""
    sources, weights = (["a a b", "c"], ["b b b d"]), (1, 4)
    model = enuf.train(*sources, source_weights=weights, order=1, estimator="witten-bell")
    seen = [Counter(word for line in it for word in [*line.split(), "</s>"]) for it in sources]
    for word, p in model.predict(top=0):
        parts = [(it[word] + len(it) / 6) / (it.total() + len(it)) for it in seen]
        masses = [weight * it.total() for weight, it in zip(weights, seen, strict=True)]
        assert p == pytest.approx(sum(map(float.__mul__, parts, masses)) / sum(masses))


@pytest.mark.parametrize("estimator", ["kneser-ney", "witten-bell", "absolute"])
def test_a_heavier_source_is_predicted_better(estimator):
    domain = [line.replace("w1", "x") for line in OTHER]
    options = {"estimator": estimator, "prune": [0, 0, 1]}
    light, heavy = (
        enuf.train(TRAIN, domain[:70], source_weights=(1, w), **options) for w in (1, 6.5)
    )
    assert heavy.score(domain[70:]).perplexity < light.score(domain[70:]).perplexity
    assert heavy.info().normalised
    alone = enuf.train(TRAIN, source_weights=[3], **options)
    assert alone.score(OTHER).log10 == pytest.approx(
        enuf.train(TRAIN, **options).score(OTHER).log10
    )


def test_source_weights_are_checked():
    for options in {"source_weights": [1]}, {"source_weights": [1, 0]}, {"estimator": "katz"}:
        with pytest.raises(enuf.UsageError, match="source weight"):
            enuf.train(TRAIN, OTHER, **{"source_weights": [1, 2], **options})
