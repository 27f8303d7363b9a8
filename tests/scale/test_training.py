"""A build in parts must give the very model that a build in memory gives."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import enuf
from enuf.data import decoding
from enuf.estimators.kneser_ney import KneserNey
from enuf.scale import counting, job, spilling, spool, training
from enuf.scale.scratch import Scratch

ESTIMATORS = ["kneser-ney", "witten-bell", "absolute", "katz"]
texts = st.lists(
    st.lists(st.sampled_from(["a", "a", "a", "b", "b", "c", "d", "<unk>"]), min_size=1, max_size=7),
    min_size=1,
    max_size=25,
)
prunes = st.sampled_from([(), (), (0, 1), (1,), (0, 0, 2)])


def in_parts(*inputs, room, **options):
    """Train with this many bytes for each task."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(job.Job, "fits", lambda *_: False)
        patch.setattr(spilling, "task_room", lambda *_: room)
        patch.setattr(spool, "_PART_TOKENS", 10)
        return enuf.train(*inputs, threads=1, **options)


def assert_same(model, expected):
    assert list(model.vocabulary) == list(expected.vocabulary)
    for name, array in expected.trie.arrays.items():
        np.testing.assert_allclose(model.trie.arrays[name], array, 0, 1e-6, err_msg=name)
    assert (model.training, model.notices) == (expected.training, expected.notices)


@settings(max_examples=40)
@given(texts, st.integers(1, 5), st.sampled_from(ESTIMATORS), prunes, st.integers(500, 4000))
def test_tiny_budgets_give_the_same_model(text, order, estimator, prune, room):
    options = {"order": order, "estimator": estimator, "prune": prune[:order]}
    assert_same(in_parts(text, room=room, **options), enuf.train(text, **options))


@pytest.mark.parametrize(
    "options",
    [
        {"min_count": 2},
        {"max_vocab": 2},
        {"vocab": ["a", "b", "never", "seen"], "vocab_size": 100},
        {"vocab": ["a", "b", "c", "never"], "min_count": 2},
        {"tokenize": "chars", "order": 9},
    ],
)
def test_the_options_of_a_vocabulary_hold(options):
    text = ["a b a c", "b a d", "a a b e", "c"]
    assert_same(in_parts(text, room=1000, **options), enuf.train(text, **options))


@settings(max_examples=25)
@given(st.text("ab \n", min_size=20, max_size=60), st.integers(2, 6), st.integers(500, 2000))
def test_a_run_can_begin_and_end_inside_a_sentence(text, order, room):
    options = {"order": order, "tokenize": "chars"}
    text = [f"a{text}"]
    assert_same(in_parts(text, room=room, **options), enuf.train(text, **options))


def write_counts(path, text, order, scale=1, keep=lambda ngram: True):
    marked = [("<s>", *words, "</s>") for words in text]
    counts = Counter(
        words[i : i + n]
        for words in marked
        for n in range(1, order + 1)
        for i in range(len(words) - n + 1)
    )
    lines = [f"{' '.join(ngram)}\t{n * scale}\n" for ngram, n in counts.items() if keep(ngram)]
    path.write_text("".join(lines))
    return path


@settings(max_examples=12)
@given(texts, texts, st.sampled_from(ESTIMATORS), prunes, st.booleans())
def test_saved_counts_merge(tmp_path_factory, old, new, estimator, prune, whole):
    folder, options = tmp_path_factory.mktemp("counts"), {"estimator": estimator, "prune": prune}
    files = [
        write_counts(folder / name, text, 3, keep=lambda ngram: whole or len(ngram) == 3)
        for name, text in (("old.counts", old), ("new.counts", new))
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(decoding, "CHUNK_BYTES", 200)
        merged = in_parts(*files, room=1500, **options)
    assert_same(merged, enuf.train(*files, **options))
    if whole:
        np.testing.assert_allclose(
            merged.trie.log10, enuf.train(old, new, **options).trie.log10, 0, 1e-6
        )


def test_counts_past_32_bits(tmp_path):
    counts = write_counts(tmp_path / "huge.counts", [["a", "b"], ["a", "c", "a"]] * 3, 3, 2**31)
    model = in_parts(counts, counts, room=500)
    assert model.training["instances"] == 42 * 2**31
    assert_same(model, enuf.train(counts, counts))


def test_offsets_past_32_bits(tmp_path, monkeypatch):
    scratch = Scratch(str(tmp_path))
    scratch.write("entry", 1, np.array([0, 2**32 - 1], np.uint32))
    found = scratch.gather_indices("entry", np.array([[1, 0, 2]]), np.array([0, 2**40]))
    assert found.tolist() == [2**40, 2**40 + 2**32 - 1]
    for module in (counting, training):
        monkeypatch.setattr(module, "offset_type", lambda _: np.int64)
    model = in_parts(["a b a c", "b a d"], room=500)
    assert model.trie.start.dtype == np.int64
    assert_same(model, enuf.train(["a b a c", "b a d"]))


def test_no_word_or_context_overflows_a_shard(monkeypatch):
    text, room = [f"the the w{i % 700}" for i in range(3000)], 64 * 400
    largest, merge = [], counting._merge

    def watched(scratch, shard, depth, places, bin_edges, *rest):
        largest.append((places[:, 2] - places[:, 1]).sum() + np.diff(bin_edges)[shard])
        return merge(scratch, shard, depth, places, bin_edges, *rest)

    monkeypatch.setattr(counting, "_merge", watched)
    assert_same(in_parts(text, room=room), enuf.train(text))
    assert max(largest) <= 400 * 1.2


@pytest.mark.parametrize("name", ["model.enuf", "model.arpa"])
def test_the_files_are_the_same_to_the_byte(shared, tmp_path, name):
    text, paths = shared / "austen", [tmp_path / f"{i}-{name}" for i in range(2)]
    enuf.train(text, output=paths[0], order=4, prune=(0, 0, 1))
    stages = set()
    options = {"memory": "20M", "progress": lambda stage, _: stages.add(stage)}
    enuf.train(text, output=paths[1], order=4, prune=(0, 0, 1), **options)
    assert "merging order 4" in stages
    assert paths[0].read_bytes() == paths[1].read_bytes()
    assert sorted(tmp_path.iterdir()) == paths


def test_a_subclass_is_never_built_in_parts():
    class Raw(KneserNey):
        def counted(self, counts, depth):
            return counts.levels[depth].count

    with ThreadPoolExecutor(1) as pool, pytest.raises(enuf.UsageError, match="only in memory"):
        enuf.train(["a b"], estimator=Raw(), scheduler=pool)
