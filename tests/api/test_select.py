import gzip
import json
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import enuf
from enuf.data import decoding
from enuf.data.text import pool
from enuf.models.ngram.selection import best


def lines(words, count, seed):
    rng = random.Random(seed)
    return [
        " ".join(rng.choices([*words, "the", "of"], k=rng.randint(6, 12))) for _ in range(count)
    ]


LIKE, WANTED = lines("abcd", 200, 0), lines("abcd", 30, 1)
POOL = random.Random(0).sample([*WANTED, *lines("dvwxyz", 270, 2)], 300)
FOUND = [line for line in POOL if line in WANTED]


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(decoding, "CHUNK_BYTES", 2048)
    monkeypatch.setattr(pool, "_ITEMS_A_BATCH", 64)


@pytest.mark.parametrize("keep", [None, "10%", 0.1, "0.1", 30, "30"])
def test_it_finds_the_domain(keep):
    selection = enuf.select(POOL, like=LIKE, keep=keep)
    assert (selection.texts, selection.kept, selection.total) == (FOUND, 30, 300)
    assert selection.threshold == selection.scores.max()


def test_any_form_of_pool_gives_the_same_choice(tmp_path):
    (text := tmp_path / "pool.txt").write_text("\r\n\r\n".join(POOL))
    records = [json.dumps({"id": i, "body": line}) for i, line in enumerate(POOL)]
    (jsonl := tmp_path / "pool.jsonl.gz").write_bytes(gzip.compress("\n".join(records).encode()))
    expected = enuf.select(POOL, like=LIKE)
    for given_pool in iter(POOL), text, [text]:
        assert enuf.select(given_pool, like=LIKE, threads=1) == expected
    assert enuf.select(map(str.split, POOL), like=LIKE).texts == [line.split() for line in FOUND]
    enuf.select(jsonl, like=LIKE, field="body", output=tmp_path / "out.jsonl")
    kept = [record for record, line in zip(records, POOL, strict=True) if line in FOUND]
    assert (tmp_path / "out.jsonl").read_text().splitlines() == kept


def test_scores_are_differences_of_cross_entropy():
    own, general = enuf.train(LIKE), enuf.train(POOL, order=2)
    selection = enuf.select(POOL, like=own, against=general, keep=5)
    expected = [own.score(t).cross_entropy - general.score(t).cross_entropy for t in POOL]
    tokens = np.array([len(text.split()) + 1 for text in POOL])
    expected *= tokens / (tokens + 10)
    assert sorted(selection.scores) == pytest.approx(sorted(expected)[:5], abs=1e-5)
    assert (
        enuf.select(POOL, like=own).texts
        == enuf.select(POOL, like=LIKE, against=POOL).texts
        == FOUND
    )


def test_one_likely_word_does_not_outrank_a_likely_sentence():
    own, general = enuf.train(LIKE, order=1), enuf.train(POOL, order=1)
    word, sentence = "a", "a the b of c d the a of d d the"
    gain = {
        t: general.score(t).cross_entropy - own.score(t).cross_entropy for t in (word, sentence)
    }
    assert gain[word] > gain[sentence] > 0
    assert enuf.select([word, sentence], like=own, against=general, keep=1).texts == [sentence]


@pytest.mark.parametrize("suffix", [".arpa", ".arpa.gz", ".enuf"])
def test_a_model_of_any_name_is_not_taken_for_text(tmp_path, suffix):
    enuf.train(LIKE).save(path := tmp_path / f"model{suffix}")
    expected = enuf.select(POOL, like=path, max_perplexity=8)
    other = path.rename(tmp_path / "model.3gram")
    assert expected.kept
    assert enuf.select(POOL, like=other, max_perplexity=8) == expected


def test_records_are_not_taken_for_text(tmp_path):
    (path := tmp_path / "crawl").write_text("".join(f'\n{{"text": "{t}"}}' for t in POOL))
    with pytest.raises(enuf.DataError, match="--format jsonl"):
        enuf.select(path, like=LIKE)
    for format in "text", "jsonl":
        assert enuf.select(path, like=LIKE, format=format).total == len(POOL)


def test_a_perplexity_cut_keeps_what_is_under_it():
    model = enuf.train(LIKE)
    expected = [text for text in POOL if model.score(text).perplexity <= 8]
    assert 0 < len(expected) < 30
    assert enuf.select(iter(["", *POOL]), like=model, max_perplexity=8).texts == expected


@given(st.lists(st.floats(-9, 9, width=32) | st.just(1.0), min_size=1), st.integers(1, 20))
def test_the_cut_equals_a_stable_sort(scores, wanted):
    scores = np.array(scores, np.float32) + np.float32(0)
    batches = [pool.Units([place]) for place in range(len(scores))]
    kept = best(batches, lambda first, _: scores[first : first + 1], lambda _: wanted)
    expected = sorted(np.argsort(scores, kind="stable")[:wanted])
    assert [place for batch in kept for place in batch.written] == expected


def test_tiny_and_empty_pools(tmp_path):
    assert enuf.select(["a b"], like=LIKE).texts == ["a b"]
    assert enuf.select(["a b", "", " ", "x"], like=LIKE, keep="100%").texts == ["a b", "x"]
    with pytest.raises(enuf.DataError, match="no data"):
        enuf.select([], like=LIKE, output=tmp_path / "out.txt")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "options",
    [{"keep": k} for k in (0, -1, "110%", 2.5, "some")]
    + [{"keep": 1, "max_perplexity": 9}, {"by": "luck"}, {"by": "perplexity", "against": LIKE}],
)
def test_bad_options_are_refused(options):
    with pytest.raises(enuf.UsageError):
        enuf.select(POOL, like=LIKE, **options)
