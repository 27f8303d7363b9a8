"""A forest of extremely randomised trees (Geurts and others, 2006).

Each node tries a few random cuts and keeps the best. Some cuts are oblique: they are made on the
sum or the difference of two features.
"""

from typing import Any, NamedTuple

import numpy as np

from enuf.base.arrays import Bytes, Floats, Integers
from enuf.base.hashing import below, mix
from enuf.base.kernel import inline, kernel
from enuf.base.work import parallel_map
from enuf.labelled.features.features import Levels
from enuf.labelled.labels import Labels
from enuf.labelled.learners.learner import Predictor, Sample
from enuf.labelled.learners.trees import (
    CHILD,
    FEATURE,
    HIGH,
    LEAF,
    LOW,
    LOWEST,
    OTHER,
    SIGN,
    TreeLearner,
    Trees,
    partition,
    training_levels,
)

_TREES, _FEWER_TREES = 100, 40
_MOST_LEAVES = 30_000  # about; larger samples get larger leaves, and fewer trees
_JUDGED_ROWS = 1024  # so many of a node's rows are enough to compare cuts
_TREES_A_TASK = 10
_FAILURES = 20  # for each cut wanted, how many may be tried that leave all the rows on one side


class _Targets(NamedTuple):
    """A row adds amount[row, j] to output[row, j], for each j."""

    output: Integers
    amount: Floats


class _Settings(NamedTuple):
    outputs: int
    cuts: int
    """How many a node compares."""
    least_split: int
    """A node with fewer rows is a leaf."""


class Forest(TreeLearner):
    name, title = "forest", "a forest of trees"

    def fit(self, sample: Sample) -> Predictor:
        labels, rows, (levels, _) = sample.labels, sample.rows, training_levels(sample)
        base, features = np.zeros(labels.outputs), len(levels.level)
        cuts = round(2 * features**0.5)
        scale, least = 1.0, 2
        if labels.kind == "numbers":
            base[0], scale, least = labels.values[rows].mean(), labels.values[rows].std() or 1, 5
            cuts = max(cuts, min(features, 50))
        is_large = len(rows) > least * _MOST_LEAVES
        count = _FEWER_TREES if is_large else _TREES
        settings = _Settings(labels.outputs, cuts, max(least, len(rows) // _MOST_LEAVES))
        targets = _targets(labels, rows, base[0], scale)

        def grown(first: int) -> list[Trees]:
            nodes = np.empty((2 * len(rows), CHILD + 1), np.int32)
            output, amount = (
                np.empty_like(targets.output).ravel(),
                np.empty_like(targets.amount).ravel(),
            )
            trees = []
            for seed in range(first, first + _TREES_A_TASK):
                size, entries = _grow(levels, targets, settings, seed, nodes, output, amount)
                parts = np.zeros(1, np.int32), nodes[:size], output[:entries], amount[:entries]
                trees.append(Trees._make(map(np.copy, parts)))
            return trees

        first = (sample.seed % 2**32 * len(rows) + int(rows[len(rows) // 2])) % 2**40 * count
        tasks = parallel_map(grown, range(first, first + count, _TREES_A_TASK))
        trees = Trees.joined([tree for task in tasks for tree in task])
        votes = float(count)
        if labels.kind != "numbers":  # half a tree says that any class is possible
            votes += 0.5
            base += 0.5 / votes / (2 if labels.kind == "sets" else max(labels.outputs, 2))
        return self.model(sample, trees, base, scale / votes)


def _targets(labels: Labels, rows: Integers, mean: float, scale: float) -> _Targets:
    values = labels.values[rows]
    if labels.kind == "sets":
        output = np.argsort(~values, axis=1, kind="stable")[:, : max(values.sum(axis=1).max(), 1)]
        amount = np.take_along_axis(values, output, axis=1)
    elif labels.outputs == 1:
        output, amount = np.zeros((len(rows), 1), int), (values[:, None] - mean) / scale
    else:
        output, amount = values[:, None], np.ones((len(rows), 1))
    return _Targets(
        np.ascontiguousarray(output, np.int32), np.ascontiguousarray(amount, np.float32)
    )


class _Work(NamedTuple):
    judged: Integers
    """Some of a node's rows."""
    value: Integers
    """By judged row: what the cut being tried is made on."""
    total: Floats
    """By output: the sum over the judged rows."""
    left: Floats
    present: Integers
    """The outputs that have a total."""
    cut: Integers


@kernel
def _grow(
    levels: Levels,
    targets: _Targets,
    settings: _Settings,
    seed: int,
    nodes: Integers,
    output: Integers,
    amount: Floats,
) -> tuple[int, int]:
    """Grow one tree on all the rows, into the arrays of `Trees`. Gives its nodes and entries.

    Until a node is reached, its LOW:HIGH is the range of `rows` that it holds.
    """
    size = len(targets.output)
    rows, spare = np.arange(size).astype(np.uint32), np.empty(size, np.uint32)
    work = _Work(
        np.empty(_JUDGED_ROWS, np.uint32),
        np.empty(_JUDGED_ROWS, np.int32),
        np.zeros(settings.outputs, np.float32),
        np.zeros(settings.outputs, np.float32),
        np.empty(settings.outputs + 1, np.int32),
        np.empty(CHILD, np.int32),
    )
    nodes[0, LOW], nodes[0, HIGH] = 0, size
    node, made, entries = 0, 1, 0
    while node < made:
        first, last = nodes[node, LOW], nodes[node, HIGH]
        here, random = rows[first:last], mix(mix(0, seed), node)
        splits = len(here) >= settings.least_split and not _is_pure(targets, here)
        if splits and _choose_cut(levels, targets, settings, here, random, work, nodes[node]):
            middle = first + partition(nodes, node, levels.level, here, spare)
            nodes[node, CHILD] = made
            nodes[made, LOW], nodes[made, HIGH] = first, middle
            nodes[made + 1, LOW], nodes[made + 1, HIGH] = middle, last
            made += 2
        else:
            nodes[node] = LEAF
            nodes[node, LOW] = entries
            for k in work.present[: _add_up(targets, here, work)]:
                output[entries], amount[entries] = k, work.total[k] / len(here)
                work.total[k] = 0
                entries += 1
            nodes[node, HIGH] = entries
        node += 1
    return made, entries


@inline
def _is_pure(targets: _Targets, rows: Integers) -> bool:
    """Whether these rows all have the same target."""
    for row in rows:
        for j in range(targets.output.shape[1]):
            if targets.output[row, j] != targets.output[rows[0], j]:
                return False
            if targets.amount[row, j] != targets.amount[rows[0], j]:
                return False
    return True


@inline
def _add_up(targets: _Targets, rows: Integers, work: _Work) -> int:
    """Add these rows to `total`, which is zero, and list the outputs `present`. Gives how many."""
    if len(work.total) == 1:
        total = np.float32(0)
        for row in rows:
            total += targets.amount[row, 0]
        work.total[0], work.present[0] = total, 0
        return 1
    present = 0
    for row in rows:
        for j in range(targets.output.shape[1]):
            k = np.uint32(targets.output[row, j])
            work.present[present] = k
            present += (work.total[k] == 0) & (targets.amount[row, j] != 0)
            work.total[k] += targets.amount[row, j]
    return present


@inline
def _choose_cut(
    levels: Levels,
    targets: _Targets,
    settings: _Settings,
    rows: Integers,
    random: Any,
    work: _Work,
    node: Integers,
) -> bool:
    """Write into `node` the random cut that most lowers the squared error, if any cut is found."""
    count = min(len(rows), _JUDGED_ROWS)
    for i in range(count):
        work.judged[i] = rows[i if count == len(rows) else below(mix(random, -i - 2), len(rows))]
    judged, value = work.judged[:count], work.value[:count]
    present = work.present[: _add_up(targets, judged, work)]
    best, found = -1.0, 0
    for attempt in range(settings.cuts * _FAILURES):
        if not _draw_cut(levels, judged, mix(random, attempt), value, work.cut):
            continue
        gain = _gain(targets, judged, value, present, work)
        if gain > best:
            best = gain
            for column in range(CHILD):
                node[column] = work.cut[column]
        found += 1
        if found == settings.cuts or count == 2:
            break
    for k in present:
        work.total[k] = 0
    return found > 0


@inline
def _draw_cut(levels: Levels, rows: Integers, random: Any, value: Integers, cut: Integers) -> bool:
    """Set a random `cut` and each row's `value` under it. Gives whether it parts the rows."""
    level: Bytes = levels.level
    first, other = below(random, len(level)), below(mix(random, 0), len(level))
    sign = 0
    if not (levels.is_category[first] or levels.is_category[other] or first == other):
        sign = (1 - 2 * below(mix(random, 1), 2)) * below(mix(random, 3), 2)
    least, most = -2 * LOWEST, LOWEST
    firsts, others = level[first], level[other]
    for i in range(len(rows)):
        found: Any = np.int64(firsts[rows[i]]) + sign * np.int64(others[rows[i]])
        value[i] = found
        least, most = min(least, found), max(most, found)
    cut[FEATURE], cut[OTHER], cut[SIGN] = first, other, sign
    if levels.is_category[first]:
        cut[LOW] = cut[HIGH] = value[below(mix(random, 2), len(rows))]
    else:
        cut[LOW], cut[HIGH] = LOWEST, least + below(mix(random, 2), most - least)
    return least < most


@inline
def _gain(
    targets: _Targets, rows: Integers, value: Integers, present: Integers, work: _Work
) -> float:
    """The sum over outputs and sides of total² / rows, for `work.cut`. Gini's is the same."""
    low, high, size = work.cut[LOW], work.cut[HIGH], 0
    if len(work.total) == 1:
        total = np.float32(0)
        for i in range(len(rows)):
            passes = (low <= value[i]) & (value[i] <= high)
            total += targets.amount[rows[i], 0] * np.float32(passes)
            size += passes
        work.left[0] = total
    else:
        for i in range(len(rows)):
            passes = (low <= value[i]) & (value[i] <= high)
            for j in range(targets.output.shape[1]):
                k = np.uint32(targets.output[rows[i], j])
                work.left[k] += targets.amount[rows[i], j] * np.float32(passes)
            size += passes
    left = right = 0.0
    for k in present:
        left += work.left[k] ** 2
        right += (work.total[k] - work.left[k]) ** 2
        work.left[k] = 0
    return left / size + right / (len(rows) - size)
