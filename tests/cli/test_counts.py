import json
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import enuf
from enuf.counting.ngrams.from_counts import Lines, levels_of
from enuf.scale.job import Job
from tests.estimators.plain import Plain, generated

TEXT = generated(1)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in (("train.txt", TEXT), ("dev.txt", generated(2))):
        (tmp_path / name).write_text("\n".join(map(" ".join, text)))
    return tmp_path


def same_model(a, b):
    arrays = zip(a.trie.arrays.values(), b.trie.arrays.values(), strict=True)
    return list(a.vocabulary) == list(b.vocabulary) and all(np.array_equal(*two) for two in arrays)


def test_writes_srilms_form(cli):
    padded = [["<s>", *line, "</s>"] for line in TEXT]
    expected = Counter(
        " ".join(line[i : i + n])
        for line in padded
        for n in (1, 2, 3)
        for i in range(len(line) - n + 1)
    )
    lines = cli("counts", "train.txt", "-o", "-").out.splitlines()
    assert sorted(lines) == sorted(f"{ngram}\t{count}" for ngram, count in expected.items())


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"order": 2},
        {"min_count": 2},
        {"max_vocab": 20},
        {"vocab": ["w1", "w2", "other"]},
        {"estimator": "katz", "prune": (0, 1)},
        {"estimator": "good-turing"},
        {"estimator": "kneser-ney-tuned", "held_out": "dev.txt"},
    ],
    ids=str,
)
def test_counts_train_the_model_of_their_text(options):
    enuf.counts("train.txt", output="t.counts.gz")
    assert same_model(enuf.train("t.counts.gz", **options), enuf.train("train.txt", **options))


def test_count_files_add_up_in_any_order_and_spelling(folder):
    enuf.counts("train.txt", output="a.counts")
    enuf.counts("dev.txt", output="b.counts")
    lines = (folder / "b.counts").read_text().replace("\t", "  ").splitlines()[::-1]
    (folder / "b.counts").write_bytes("\ufeff".encode() + "\r\n\r\n".join(lines).encode())
    enuf.counts("a.counts", "b.counts", output="sum.txt")
    assert same_model(enuf.train("sum.txt", format="counts"), enuf.train("train.txt", "dev.txt"))


def test_counts_are_known_by_their_lines_and_scored_sentences_are_not(folder):
    enuf.counts("train.txt", output="counts.txt")
    assert same_model(enuf.train("counts.txt"), enuf.train("train.txt"))
    (folder / "rated.txt").write_text("good film\t5\nbad film\t1\n")
    assert "5" in enuf.train("rated.txt").vocabulary


def test_counting_in_parts_gives_the_same_file_and_summary(folder, monkeypatch):
    whole = enuf.counts("train.txt", output="whole.counts")
    monkeypatch.setattr(Job, "fits", lambda *_: False)
    assert enuf.counts("train.txt", output="parts.counts").orders == whole.orders
    assert (folder / "parts.counts").read_bytes() == (folder / "whole.counts").read_bytes()
    assert "no table of r*" in enuf.counts("train.txt").notices[-1]


def test_lower_orders_may_be_left_out(folder):
    enuf.counts("train.txt", output="a.counts")
    top = [line for line in (folder / "a.counts").open() if line.count(" ") == 2]
    (folder / "top.counts").write_text("".join(top))
    assert same_model(enuf.train("top.counts"), enuf.train("train.txt"))


def test_spaces_and_case_survive(folder):
    text, options = ["Ab ba", "ab <U+0020>"], {"tokenize": "chars", "lower": True}
    enuf.counts(text, output="c.counts", tokenize="chars")
    assert "b <U+0020>\t2\n" in (folder / "c.counts").read_text()
    assert same_model(enuf.train("c.counts", **options), enuf.train(text, **options))


def test_counts_past_32_bits(cli, folder):
    (folder / "big.counts").write_text("a\t30000000000\nb\t10000000000\na\t30000000000\n")
    assert "a\t60000000000\n" in cli("counts", "big.counts", "--order", 1, "-o", "-").out
    for estimator in ("kneser-ney", "simple-good-turing", "katz"):
        model = enuf.train("big.counts", order=1, estimator=estimator)
        assert model.predict(top=1) == [("a", pytest.approx(6 / 7, abs=0.01))]


@pytest.mark.parametrize(
    ("content", "options", "status", "message"),
    [
        ("a\t1\n\na b\tmany\n", "", 1, "x.counts, line 3: expected an n-gram's words"),
        ("a\t1\n7\n", "", 1, "line 2"),
        ("a\t-1\n", "", 1, "line 1"),
        ("a\t" + "9" * 30, "", 1, "line 1"),
        ("", "", 1, "no data"),
        ("<s>\t3\n", "--order 1", 1, "no data"),
        ("a b\t1\n", "", 1, "only go up to order 2"),
        ("a b c\t1\n", "--estimator lidstone", 2, "--held-out"),
        ("a b c\t1\n", "train.txt", 2, "not both"),
    ],
)
def test_bad_counts_get_one_line(cli, folder, content, options, status, message):
    (folder / "x.counts").write_text(content)
    run = cli("train", "x.counts", "-o", "m.enuf", *options.split())
    assert (run.status, run.err.count("\n")) == (status, 1)
    assert message in run.err


@given(st.lists(st.tuples(st.lists(st.integers(0, 4), min_size=1, max_size=3), st.integers(1, 9))))
def test_levels_hold_each_line_with_its_contexts_and_suffixes(rows):
    ids = np.array([word for ngram, _ in rows for word in ngram], np.uint32)
    lengths, counts = (np.array(c, int) for c in ([len(n) for n, _ in rows], [c for _, c in rows]))
    expected = Counter({(word,): 0 for word in range(5)})
    for ngram, count in rows:
        expected.update({tuple(ngram[i:j]): 0 for j in range(len(ngram) + 1) for i in range(j)})
        expected[tuple(ngram)] += count
    found, before = {}, [()]
    for level in levels_of(Lines(ids, lengths, counts), 5, 3):
        bins = np.repeat(np.arange(level.bins), np.diff(level.start))
        ngrams = [(*before[bin], int(word)) for bin, word in zip(bins, level.value, strict=True)]
        assert ngrams == sorted(ngrams)
        if level.coarser is not None:
            assert [before[link] for link in level.coarser] == [each[1:] for each in ngrams]
        found |= zip(ngrams, level.count.tolist(), strict=True)
        before = ngrams
    assert found == dict(expected)


def test_the_summary_and_the_table_of_r_star(cli):
    found = json.loads(
        cli("counts", "train.txt", "--order", 2, "--held-out", "dev.txt", "--json").out
    )
    plain = Plain(TEXT, 2)
    n, t = plain.tally(Plain(generated(2), 2, plain.words), 1)
    bigrams, table = found["orders"][1], found["r_star"]
    assert bigrams["frequencies"] == {str(r): times for r, times in n.items()}
    assert (bigrams["observed"], bigrams["possible"]) == (n.total(), len(plain.words) ** 2)
    assert table["truth"][1:6] == pytest.approx([t[r] / n[r] for r in range(1, 6)])
    assert table["estimators"]["mle"] == list(range(10))
    assert table["estimators"]["absolute"][3] == pytest.approx(3 - n[1] / (n[1] + 2 * n[2]))
    assert len(table["estimators"]) == 12
    assert "held-out truth" in cli("counts", "train.txt").out


@pytest.mark.parametrize("order", [1, 5, 64])
def test_one_word_has_a_summary(cli, folder, order):
    (folder / "one.txt").write_text("word")
    run = cli("counts", "one.txt", "--order", order)
    assert (run.status, "nan" in run.out) == (0, False)


def test_r_star_from_a_table():
    table = {0: 90, 1: 6, 2: 3, 4: 1}
    assert enuf.r_star(table, "mle") == {0: 0, 1: 1, 2: 2, 4: 4}
    assert enuf.r_star(table, "laplace")[2] == pytest.approx(3 * 16 / 116)
    assert enuf.r_star(table, "lidstone", lambda_=0.5) == enuf.r_star(table, "expected-likelihood")
    turing = enuf.r_star(table, "good-turing")
    assert turing[0] == pytest.approx(6 / 90)
    assert sum(turing[r] * n for r, n in table.items()) == pytest.approx(16)
    held = enuf.r_star(table, "held-out", held_out={0: 18, 1: 4, 2: 6, 4: 4})
    assert held == pytest.approx({0: 0.1, 1: 1 / 3, 2: 1, 4: 2})


@pytest.mark.parametrize(
    ("table", "estimator"),
    [({}, "mle"), ({1: -1}, "mle"), ([1, 2, 3], "mle"), ({0: 5}, "mle"), ({1.5: 2}, "mle")]
    + [({1: 2}, name) for name in ("katz", "lidstone", "held-out")],
)
def test_r_star_refuses(table, estimator):
    with pytest.raises(enuf.EnufError):
        enuf.r_star(table, estimator)
