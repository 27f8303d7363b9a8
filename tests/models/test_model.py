"""Training with Kneser-Ney, and every way of scoring."""

import gzip
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import enuf
from enuf.data import decoding
from tests import reference

LINES = reference.zipf_lines(1)


@pytest.fixture(scope="module")
def model():
    return enuf.train(LINES, order=4)


def token_scores(model, *inputs):
    return model.score(*inputs, per="token").rows["log10"]


@given(reference.sentences, reference.sentences, st.integers(1, 6), st.data())
def test_scores_equal_the_reference(training, test, order, data):
    prune = sorted(data.draw(st.lists(st.integers(0, 2), min_size=order, max_size=order)))
    vocab_size = data.draw(st.sampled_from([1, 1000]))
    model = enuf.train(training, order=order, prune=prune, vocab_size=vocab_size)
    plain = reference.kneser_ney(training, order, prune, vocab_size)
    wanted = reference.token_scores(plain, test + training)
    assert token_scores(model, test + training) == pytest.approx(wanted, abs=1e-5)


def test_scores_equal_the_reference_with_estimated_discounts(model):
    test = [line.split() for line in reference.zipf_lines(2, lines=60, types=500)]
    plain = reference.kneser_ney([line.split() for line in LINES], 4)
    assert model.training["parameters"][3]["discounts"] != [0.5, 1, 1.5]
    assert token_scores(model, test) == pytest.approx(reference.token_scores(plain, test), abs=1e-5)


@pytest.mark.parametrize(
    ("order", "prune", "ngrams", "discounts", "perplexity", "known"),
    [
        (2, (), 188_214, [0.723633, 1.07517, 1.33141], 256.8527, 197.1122),
        (3, (), 433_739, [0.8479, 1.1908, 1.37166], 236.3628, 180.5538),
        (5, (), 487_312, [0.982489, 1.57384, 1.7976], 234.5815, 179.2409),
        (3, (0, 1, 1), 60_206, [0.8479, 1.1908, 1.37166], 251.3094, 193.4979),
    ],
)
def test_austen(shared, order, prune, ngrams, discounts, perplexity, known):
    model = enuf.train(shared / "austen/austen.txt", order=order, prune=prune)
    score = model.score(shared / "austen/ja-pers-clean.txt")
    assert (model.sizes[-1], score.tokens, score.oov) == (ngrams, 91_016, 2_762)
    assert model.training["parameters"][-1]["discounts"] == pytest.approx(discounts, rel=1e-5)
    assert (score.perplexity, score.perplexity_known) == pytest.approx(
        (perplexity, known), rel=1e-6
    )


@pytest.mark.parametrize(
    ("order", "ngrams", "discounts", "perplexity"),
    [
        (3, 586_558, [0.84696, 1.22512, 1.38578], 148.2815),
        (5, 737_952, [0.959671, 1.3879, 1.24171], 141.1862),
    ],
)
def test_penn_treebank(shared, order, ngrams, discounts, perplexity):
    training = gzip.decompress((shared / "lm/ptb/ptb.train.txt.gz").read_bytes()).decode()
    model = enuf.train([training.replace("<unk>", "UNK")], order=order)
    score = model.score((shared / "lm/ptb/ptb.test.txt").read_text().replace("<unk>", "UNK"))
    assert (model.sizes[-1], score.tokens) == (ngrams, 82_430)
    assert model.training["parameters"][-1]["discounts"] == pytest.approx(discounts, rel=1e-5)
    assert score.perplexity == pytest.approx(perplexity, rel=1e-5)


def test_a_tiny_corpus_gives_a_model_and_a_notice():
    model = enuf.train(["a b", "a c"])
    assert "fall back" in model.notices[0]
    assert 1 < model.score("a z").perplexity < 100


def test_a_literal_unknown_word_is_counted():
    assert enuf.train(["a <unk> b"]).log10("a z b") > enuf.train(["a c b"]).log10("a z b")


def test_nul_parts_words(model):
    assert model.log10("w1\0w2") == model.log10("w1 w2")


def test_a_given_vocabulary_is_the_models():
    model = enuf.train(["a b c"], vocab=["a", "z"])
    assert sorted(model.vocabulary[3:]) == ["a", "z"]
    assert model.score("a z b").oov == 1


@pytest.mark.parametrize("prune", [(), (0, 1), (1,)])
@pytest.mark.parametrize("history", ["", "w1", "w1 w1 w2", "w7 unseen"])
def test_every_distribution_sums_to_one(history, prune):
    model = enuf.train(LINES, order=3, prune=prune)
    state = model.begin()
    for word in history.split():
        state = model.step(state, word)[1]
    total = sum(10 ** model.step(state, word)[0] for word in model.vocabulary if word != "<s>")
    assert total == pytest.approx(1, abs=1e-5)


@given(st.lists(st.sampled_from(["w1", "w2", "w3", "w9", "new"]), min_size=1, max_size=600))
def test_a_word_a_line_and_a_batch_score_alike(model, words):
    state, stepped = model.begin(), []
    for word in [*words, "</s>"]:
        log10, state = model.step(state, word)
        stepped.append(log10)
    assert stepped == token_scores(model, [words]).tolist()
    assert model.log10(" ".join(words)) == model.log10(words) == pytest.approx(sum(stepped))


@pytest.mark.parametrize("tokenize", ["whitespace", "words", "chars"])
@given(st.lists(st.sampled_from([*"aA. \n\r'жᚠ", "<s>", "</s>"]), max_size=12))
def test_one_line_scores_as_in_a_batch(tokenize, pieces):
    model, text = enuf.train(["a a.", "ж a"], tokenize=tokenize, lower=True), "a " + "".join(pieces)
    assert model.log10(text) == pytest.approx(model.score(iter([text])).log10)


def test_states_forget_what_cannot_matter(model):
    states = {model.step(model.step(model.begin(), word)[1], "unseen")[1] for word in ("w1", "w2")}
    assert len(states) == 1
    with pytest.raises(enuf.UsageError):
        model.step(b"\xff" * 4, "w1")


def test_rows_name_their_source_and_add_up(model, tmp_path, monkeypatch):
    monkeypatch.setattr(decoding, "CHUNK_BYTES", 4)
    text, records = tmp_path / "a.txt", tmp_path / "b.jsonl"
    text.write_text("\nw1 w2\n\nw1 new w1\n")
    records.write_text('{"text": ""}\n\n{"text": "w1\\nw2"}\n')
    tokens, sentences, documents = (
        model.score(text, records, per=per) for per in ("token", "sentence", "document")
    )
    assert sentences.rows["line"].tolist() == [2, 4, 1, 3, 3]
    assert sentences.rows["source"].tolist() == [str(text)] * 2 + [str(records)] * 3
    assert documents.rows["tokens"].tolist() == [7, 1, 4]
    assert documents.rows["line"].tolist() == [1, 1, 3]
    assert tokens.rows["token"][3:7].tolist() == ["w1", "new", "w1", "</s>"]
    assert tokens.rows["oov"][3:7].tolist() == [0, 1, 0, 0]
    assert tokens.rows["order"][3:6].tolist() == [2, 1, 1]
    assert tokens.rows["surprisal"].mean() == pytest.approx(tokens.cross_entropy)
    for score in (tokens, sentences, documents):
        assert score.rows["log10"].sum() == pytest.approx(model.score(text, records).log10)


def test_a_string_that_names_a_file_is_ambiguous(model, tmp_path):
    (tmp_path / "a.txt").write_text("w1")
    with pytest.raises(enuf.UsageError, match="Path"):
        model.score(str(tmp_path / "a.txt"))


def test_ids_out_of_range_are_refused(model):
    with pytest.raises(enuf.UsageError):
        model.score_ids(np.array([1, len(model.vocabulary)]))


def test_progress_reaches_the_callback():
    stages = []
    enuf.train(LINES, progress=lambda stage, fraction: stages.append(stage))
    assert {"counting", "smoothing"} <= set(stages)


def test_offsets_of_64_bits_score_alike(model):
    wide = replace(model, trie=replace(model.trie, start=model.trie.start.astype(np.int64)))
    assert wide.log10(LINES[0]) == model.log10(LINES[0])
    assert wide.step(wide.begin(), "w1") == model.step(model.begin(), "w1")
    assert wide.score(LINES) == model.score(LINES)
