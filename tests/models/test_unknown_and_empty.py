"""Unknown words, empty texts and zeros are treated alike by every estimator and call."""

import json
import math
import random

import numpy as np
import pytest

import enuf
from enuf.data import decoding
from enuf.estimators.registry import ESTIMATORS


def zipf_lines(count, seed):
    draw = random.Random(seed)
    words, weights = [f"w{rank}" for rank in range(20_000)], 1 / np.arange(1, 20_001)
    tokens = iter(draw.choices(words, weights, k=12 * count))
    return [" ".join(next(tokens) for _ in range(draw.randint(4, 12))) for _ in range(count)]


TRAIN, TEST = zipf_lines(1500, 0), zipf_lines(200, 1)


@pytest.fixture(scope="module")
def model():
    return enuf.train(TRAIN)


@pytest.mark.parametrize("order", [1, 3])
@pytest.mark.parametrize("estimator", sorted(ESTIMATORS.keys() - {"mle"}))
def test_an_unknown_word_costs_about_one_rare_word(estimator, order):
    trained = enuf.train(TRAIN, order=order, estimator=estimator)
    alone = dict(trained.predict("", top=0, start=False))
    assert 0.05 < alone["<unk>"] * len(trained.vocabulary) < 1.01
    assert trained.info().normalised


def test_katz_does_not_win_by_its_unknown_words(model):
    katz, kneser_ney = enuf.train(TRAIN, estimator="katz").score(TEST), model.score(TEST)
    assert katz.perplexity / katz.perplexity_known == pytest.approx(
        kneser_ney.perplexity / kneser_ney.perplexity_known, rel=0.15
    )


@pytest.mark.parametrize("limit", [{"max_vocab": 30}, {"max_vocab": 500}, {"min_count": 3}])
@pytest.mark.parametrize("name", ["m.enuf", "m.arpa"])
def test_select_does_not_prefer_unknown_words(tmp_path, limit, name):
    enuf.train(TRAIN, output=(path := tmp_path / name), **limit)
    junk = [" ".join(f"x{line}y{word}" for word in range(8)) for line in range(50)]
    kept = enuf.select(junk + TEST, like=path, by="perplexity", keep=150).texts
    assert set(kept) <= set(TEST)
    assert not enuf.select(junk, like=path, max_perplexity=500).kept


def test_select_and_score_agree_where_unknown_words_were_never_counted(model):
    chosen = enuf.select(TEST, like=model, by="perplexity", keep=len(TEST))
    rows = model.score(TEST, per="document").rows
    np.testing.assert_allclose(2.0**chosen.scores, rows["perplexity"], rtol=1e-4)


@pytest.mark.parametrize("per", ["token", "sentence", "document"])
@pytest.mark.parametrize("empty", ["", " \n", "<s> </s>", []])
def test_an_empty_text_is_its_end_alone(model, per, empty):
    score = model.score([empty], per=per)
    assert score.rows["log10"].tolist() == [pytest.approx(model.log10(""))]
    assert (score.tokens, score.log10) == (1, pytest.approx(model.log10("")))
    assert score.log10 < -0.5


def test_an_empty_hypothesis_scores_as_in_kenlm(model, tmp_path, cli, peer):
    model.save(path := tmp_path / "m.arpa")
    texts = ["w1 w2", "", None, "w3"]
    (nbest := tmp_path / "nbest.jsonl").write_text(
        "".join(json.dumps({"text": text}) + "\n" for text in texts)
    )
    scored = map(json.loads, cli("score", path, nbest, "--per", "document").out.splitlines())
    expected = [peer("kenlm").Model(str(path)).score(text or "") for text in texts]
    assert [record["log10"] for record in scored] == pytest.approx(expected, abs=1e-4)


def test_an_empty_file_is_no_text(model, tmp_path):
    (path := tmp_path / "empty.txt").write_text("\n")
    with pytest.raises(enuf.DataError, match="no text to score"):
        model.score(path)


def test_zeros_are_counted_and_left_out(tmp_path, cli):
    enuf.train(["a b", "a c"], order=2, estimator="mle", output=(path := tmp_path / "m.enuf"))
    (text := tmp_path / "test.txt").write_text("a b\nb\n")
    score = enuf.score(path, text)
    assert (score.perplexity, score.tokens, score.zeros) == (math.inf, 5, 1)
    assert score.perplexity_nonzero == pytest.approx(2 ** (1 / 4))
    assert "1 of them with no probability; without those, perplexity is 1.1892" in (
        cli("score", path, text).out
    )


@pytest.mark.parametrize("chunk", [16, 1 << 20])
def test_each_token_has_a_key_of_its_own(model, tmp_path, monkeypatch, chunk):
    monkeypatch.setattr(decoding, "CHUNK_BYTES", chunk)
    (path := tmp_path / "items.txt").write_text("The jury said so. He left. We sat.\nThey met.\n")
    rows = model.score(path, ["a\nb"], ["c"], per="token", sentences="split").rows
    assert rows["line"].tolist()[:14] == [1] * 11 + [2] * 3
    assert rows["position"].tolist() == [*range(1, 12), 1, 2, 3, 1, 2, 3, 1, 2]
    assert len(set(zip(rows["source"], rows["line"], rows["position"], strict=True))) == 19
