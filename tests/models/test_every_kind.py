"""One contract, for every kind of model of text."""

import pickle
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import enuf
from enuf import kenlm
from enuf.api.load import retokenized
from enuf.base.work import working
from tests import reference
from tests.models.plain import Plain

TRAIN, OTHER = reference.zipf_lines(1, lines=200), reference.zipf_lines(5, lines=50)
TEST = [*reference.zipf_lines(2, lines=20), *TRAIN[:5], "new w1 é w2", " ".join(TRAIN)]
BINARIES = {"probing": ["probing"], "trie": ["-a", "64", "trie"]}
BACK_OFF = ["trained", "unigrams", "arpa", "enuf", "compact", *BINARIES]
MAPPED = ["enuf", "compact", "classes", *BINARIES]


@pytest.fixture(scope="module")
def make(need, tmp_path_factory):
    def make(kind):
        folder = tmp_path_factory.mktemp(kind)
        arpa, path = folder / "model.arpa", folder / "model.enuf"
        model = enuf.train(TRAIN, order=1 if kind == "unigrams" else 4, output=arpa)
        if kind in BINARIES:
            builder = need(shutil.which("build_binary"), "build_binary")
            path = folder / "model"
            command = [builder, "-S", "20M", *BINARIES[kind], arpa, path]
            subprocess.run(command, check=True, capture_output=True)
        elif kind == "classes":
            enuf.train(TRAIN, classes={f"w{n}": f"c{n % 3}" for n in range(30)}, output=path)
        elif kind in MAPPED:
            enuf.convert(model, compact=kind == "compact", output=path)
        elif kind == "mixture":
            other = enuf.convert(enuf.train([*OTHER, "é w2"]), compact=True, output=path)
            return enuf.mix(model, other, weights=[0.7, 0.3])
        else:
            return enuf.load(arpa) if kind == "arpa" else model
        return enuf.load(path)

    return make


@pytest.fixture(scope="module", params=[*BACK_OFF, "classes", "mixture"])
def model(request, make):
    return make(request.param)


def scores(model, lines=TEST):
    return model.score(lines, per="token").rows["log10"]


def test_every_way_of_scoring_agrees(model):
    shim = kenlm.Model(model)
    for line in TEST:
        rows, state, stepped = model.score(iter([line]), per="token").rows, model.begin(), []
        for word in [*line.split(), "</s>"]:
            log10, state = model.step(state, word)
            stepped.append(log10)
        np.testing.assert_allclose(stepped, rows["log10"], atol=2e-6)
        full = np.array(list(shim.full_scores(line))).T
        np.testing.assert_allclose(full, [rows["log10"], rows["order"], rows["oov"]], atol=2e-6)
        totals = model.log10(line), model.log10(line.split()), shim.score(line)
        assert totals == pytest.approx([sum(stepped)] * 3, rel=1e-5)


def test_a_long_text_on_threads_scores_as_its_pieces_do(model):
    pieces = [model.ids("\n".join(reference.zipf_lines(seed, lines=500))) for seed in range(7)]
    pieces *= 150_000 // sum(map(len, pieces)) + 1
    with working(threads=2):
        whole = model.score_ids(np.concatenate(pieces))
    for found, each in zip(whole, zip(*map(model.score_ids, pieces), strict=True), strict=True):
        np.testing.assert_array_equal(found, np.concatenate(each))


def test_predictions_are_a_distribution_and_match_the_steps(model):
    for context in "", "w1", "w1 w2 w1", "new":
        state, predicted = model.begin(), dict(model.predict(context, top=0))
        for word in context.split():
            state = model.step(state, word)[1]
        assert sum(predicted.values()) == pytest.approx(1, abs=0.02)
        stepped = {word: 10 ** model.step(state, word)[0] for word in predicted}
        assert predicted == pytest.approx(stepped, rel=1e-5)
        best = [each.probability for each in model.predict(context, top=3)]
        assert best == pytest.approx(sorted(predicted.values())[:-4:-1])
        completions = dict(model.predict(context, top=0, prefix="w1"))
        assert completions == {it: p for it, p in predicted.items() if it.startswith("w1")}
    assert set(dict(model.predict(top=0, prefix=""))) == set(predicted) - {"<unk>", "</s>"}
    assert model.predict(prefix="zz") == []


def test_equal_states_have_equal_futures_and_foreign_ones_are_refused(model):
    futures = {}
    for line in TEST[:-1]:
        state, words = model.begin(), line.split()
        for end, word in enumerate(words, 1):
            state = model.step(state, word)[1]
            future = scores(model, [[*words[:end], "w1", "w2"]])[-3:].tolist()
            assert futures.setdefault(state, future) == pytest.approx(future, abs=2e-6)
    assert len(futures) < sum(len(line.split()) for line in TEST[:-1])
    with pytest.raises(enuf.UsageError, match="another model"):
        model.step(b"\xff" * 3, "w1")


def test_threads_and_pickles_share_it(model):
    expected = [model.log10(line) for line in TEST]
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(model.log10, TEST)) == expected
    assert list(map(pickle.loads(pickle.dumps(model)).log10, TEST)) == expected


@pytest.mark.parametrize("kind", MAPPED)
def test_a_mapped_model_pickles_as_its_path_while_the_file_lasts(make, kind):
    model = retokenized(make(kind), {"lower": True})
    short = pickle.dumps(model)
    assert len(short) < 600
    assert pickle.loads(short).log10("W1 w2") == model.log10("w1 w2")
    enuf.train(OTHER, output=model.file.path)
    with pytest.raises(enuf.DataError, match="changed since"):
        pickle.loads(short)
    assert pickle.loads(pickle.dumps(model)).tokenizer.lower
    assert len(pickle.dumps(model)) > 3000


@pytest.mark.parametrize("kind", BACK_OFF)
def test_a_back_off_model_follows_its_arpa_and_serves_every_verb(make, kind):
    model = make(kind)
    plain = Plain.of(model)
    expected = [log10 for line in TEST[:-1] for log10 in plain.sentence(line.split())]
    np.testing.assert_allclose(scores(model, TEST[:-1]), expected, atol=2e-6)
    assert (
        enuf.info(model).ngrams
        == model.sizes
        == make("unigrams" if kind == "unigrams" else "arpa").sizes
    )
    assert set(" ".join(enuf.generate(model, 5)).split()) <= set(plain.words)
    assert sum(enuf.prune(model, size=model.sizes[0]).sizes) == model.sizes[0]
    assert enuf.mix(model, model).merged().score(TEST).log10 == pytest.approx(
        scores(model).sum(), rel=0.01
    )
    assert 0 < enuf.score(model, TEST, top=3).error < 1
    assert enuf.select(TEST, like=model, keep=3).kept == 3
