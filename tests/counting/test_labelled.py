from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from enuf import UsageError
from enuf.counting.bins.binning import Binning
from enuf.counting.bins.chain import Chain
from enuf.data.tables.read import read_table


def instances_of(columns, bins, **options):
    table = read_table(columns)
    return Binning.of(table, "y", bins, **options).instances(table)


def bins_of(level):
    """The counts in each bin that has any, in an order that does not depend on the ids."""
    counts = (level.count[a:b] for a, b in zip(level.start, level.start[1:], strict=False))
    return sorted(sorted(each[each > 0].tolist()) for each in counts if each.any())


def partition(bins):
    """Bins renumbered by first appearance."""
    numbers = {}
    return [numbers.setdefault(each, len(numbers)) if each >= 0 else None for each in bins]


def finest_bins(columns, bins, **options):
    instances = instances_of(columns, bins, **options)
    return partition(instances.locate(instances.count()).bins[-1])


cell = st.sampled_from(["p", "q", "r", None])


@given(st.lists(st.tuples(cell, cell, cell)), st.randoms())
def test_counts_and_places_match_a_plain_count(rows, random):
    rows = [("p", "q", "r"), *rows]
    whole = instances_of(dict(zip("aby", zip(*rows, strict=True), strict=True)), ["a,b", "a+b"])
    rows = [row for row in rows if row[2]]
    chosen = random.sample(range(len(rows)), len(rows) // 2)
    counts = whole.take(np.array(chosen, int)).count()
    located = whole.locate(counts)
    for depth, sets in enumerate([[()], [(0,), (1,)], [(0, 1)]]):
        entries = np.atleast_2d(located.entries[depth])
        found = np.append(counts.levels[depth].count, 0)[entries]
        for slot, columns in enumerate(sets):
            keys = [(*(row[column] for column in columns), row[2]) for row in rows]
            plain = Counter(keys[each] for each in chosen if None not in keys[each])
            assert found[slot].tolist() == [plain[key] for key in keys]


def test_a_nested_chain_links_each_entry_to_its_coarser_one():
    columns = {"a": ["xs", "ys", "xs", "zt"], "b": [*"pqqp"], "y": [*"0110"]}
    instances = instances_of(columns, ["a,b", "a", "a:suffix1"])
    counts = instances.count()
    entries = instances.locate(counts).entries
    for depth in (1, 2, 3):
        assert counts.levels[depth].coarser[entries[depth]].tolist() == entries[depth - 1].tolist()
    assert not instances_of(columns, ["a", "b"]).count().nested
    assert not instances_of(columns, ["a,b", "a+b"]).count().nested


def test_transforms():
    columns = {"w": ["Ab", "ab", "Cb", "é9b", None], "y": [*"00000"]}
    assert finest_bins(columns, "w:lower") == [0, 0, 1, 2, None]
    assert finest_bins(columns, "w:suffix1") == [0, 0, 0, 0, None]
    assert finest_bins(columns, "w:lower:prefix1") == [0, 0, 1, 2, None]
    assert finest_bins(columns, "w:shape") == [0, 1, 0, 2, None]


def test_neighbours_stay_within_their_group():
    columns = {"w": [*"abab"], "g": [*"1212"], "y": [*"0000"]}
    assert finest_bins(columns, "w[-1]") == [0, 1, 2, 1]
    assert finest_bins(columns, "w[+9]") == [0, 0, 0, 0]
    assert finest_bins(columns, "w[-1]", group="g") == [0, 1, 0, 2]  # a a, then b b


def test_an_ambiguous_word_is_shared_between_its_classes(tmp_path):
    (tmp_path / "map.tsv").write_text("bank\tplace\nbank\tmoney\ncash\tmoney\ncash\tmoney\n")
    columns = {"w": ["bank", "cash", "other"], "y": [*"000"]}
    for classes in (tmp_path / "map.tsv", {"bank": ["place", "money"], "cash": "money"}):
        counts = instances_of(columns, "w:kind", classes={"kind": classes}).count()
        assert bins_of(counts.levels[1]) == [[0.5], [1.5]]
        assert counts.levels[0].count.tolist() == [3]


def test_each_pair_in_a_window_counts_once():
    counts = instances_of({"w": [*"abca"], "y": [*"0000"]}, "w[-1..2]").count()
    assert bins_of(counts.levels[1]) == [[2], [3], [3]]  # b, a, c
    counts = instances_of({"w": ["a b a", "b"], "y": [*"00"]}, "w:words").count()
    assert bins_of(counts.levels[1]) == [[1], [2]]


def test_documents_are_taken_whole_and_cut_between_sentences(tmp_path):
    (tmp_path / "1").write_text("a/0 b/0 c/0\nd/1 e/1\nf/2\n")
    (tmp_path / "2").write_text("g/3 h/3 i/3 j/3 k/3 l/3 m/3\n")
    table = read_table(tmp_path)
    instances = Binning.of(table, "tag", "word").instances(table)
    assert instances.take(np.array([1, 0])).value.tolist() == [3] * 7 + [0, 0, 0, 1, 1, 2]
    assert instances.cut(4).sizes.tolist() == [5, 1, 4, 3]


def test_the_ways_to_write_a_chain_agree():
    names = ["a", "b", "Price, $"]
    written = ["a,b > a+b[-1]:lower", ["a, b", "a + b[ -1 ]:lower"], [[0, "b"], "a+b[-1]:lower"]]
    chains = {str(Chain.parse("y", each, names, str)) for each in written}
    assert chains == {"a,b > a+b[-1]:lower"}
    assert Chain.parse("y", "Price, $,a", names, str).levels[1][0][0].column == "Price, $"


@pytest.mark.parametrize(
    ("bins", "message"),
    [
        ("wrod", "the columns are w, y"),
        ("w,", "cannot read the bins"),
        ("w[x]", "cannot read the bins"),
        ("w[2..1]", "offsets must rise"),
        ("w:stem", "no transform 'stem'"),
        ("y", "only earlier labels"),
        ("y[1]", "only earlier labels"),
        ("w[-999..999],w[-998..998],w[-9..9]", "past the limit"),
        pytest.param(["w" + ",w" * 300], "at most 256 columns", id="wide"),
        ([], "--bins"),
    ],
)
def test_senseless_bins_are_refused(bins, message):
    with pytest.raises(UsageError, match=message):
        instances_of({"w": [*"abcdef"], "y": [*"010101"]}, bins)
