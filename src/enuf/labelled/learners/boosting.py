"""Gradient-boosted trees on histograms, grown leaf by leaf (Friedman, 2001; Ke and others, 2017).

One tree a round serves all the outputs. Some rows are held out to say when to stop, and then all
the rows set the leaves' values.
"""

from typing import NamedTuple

import numpy as np

from enuf.base.arrays import Bytes, Floats, Integers
from enuf.base.kernel import inline, kernel
from enuf.labelled.features.features import Features, Levels
from enuf.labelled.features.fields import LEVELS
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
    TreeLearner,
    Trees,
    find_leaves,
    partition,
    training_levels,
)

_SQUARED, _LOGISTIC, _SOFTMAX = range(3)
_MOST_OUTPUTS = 100
_RATE, _MANY_RATE = 0.12, 0.2  # with many outputs, one tree does little for each
_SETTLED = 2e-3  # a row whose gradients sum to less has no say in a tree's shape
_MOST_ROUNDS, _PATIENCE = 400, 15
_FEW_ROUNDS, _OUTPUT_ROUNDS = 100, 1200  # each output makes a round dearer
_LEAST_GAIN = 1e-3  # of the loss, for a round to count as progress
_HELD_OUT_PARTS = 8
_MOST_LEAVES, _ROWS_A_LEAF, _LEAST_ROWS = 31, 60, 8
_L2 = 1.0
_MOST_FEATURES = 48  # that one tree sees
_SHARE = 0.7
_COUNT, _HESSIAN, _GRADIENTS = range(3)  # the first columns of a row's and a histogram's sums


class _Data(NamedTuple):
    levels: Levels
    top: Integers
    """By feature: its highest level."""
    targets: Floats
    loss: int
    scores: Floats
    """By row and output: the sum of the trees so far."""
    sums: Floats
    """By row: 1, its Hessians' mean, and each output's gradient."""
    hessians: Floats
    rate: float


class Boosting(TreeLearner):
    name, title = "boosting", "gradient-boosted trees"
    gives_log_odds = True

    def objection(self, features: Features, labels: Labels) -> str | None:
        if labels.outputs > _MOST_OUTPUTS:
            return f"it takes at most {_MOST_OUTPUTS} classes"
        return super().objection(features, labels)

    def fit(self, sample: Sample) -> Predictor:
        labels, (levels, _) = sample.labels, training_levels(sample)
        targets, scale = labels.targets(sample.rows), 1.0
        share = (targets.sum(axis=0, dtype=float) + 0.5) / (len(targets) + 1)
        if labels.kind == "numbers":
            numbers = labels.values[sample.rows]
            loss, base, scale = _SQUARED, numbers.mean(keepdims=True), numbers.std() or 1.0
            targets = ((numbers - base) / scale).astype(np.float32)[:, None]
        elif labels.kind == "sets" or labels.outputs == 1:
            loss, base = _LOGISTIC, np.log(share / (1 - share))
        else:
            loss, base = _SOFTMAX, np.log(share)
        start = 0 if loss == _SQUARED else base
        sums = np.ones((len(targets), _GRADIENTS + labels.outputs), np.float32)
        top = levels.level.max(axis=1).astype(np.int64)
        rate = float(np.interp(labels.outputs, (1, 10), (_RATE, _MANY_RATE)))
        data = _Data(
            levels, top, targets, loss, np.empty_like(targets), sums, np.empty_like(targets), rate
        )

        held = sample.parts(_HELD_OUT_PARTS) == _HELD_OUT_PARTS - 1
        leaves = int(np.clip(len(held) // _ROWS_A_LEAF, 6, _MOST_LEAVES))
        most = min(_MOST_ROUNDS, _FEW_ROUNDS + _OUTPUT_ROUNDS // labels.outputs)
        nodes = np.zeros((most, 2 * leaves - 1, CHILD + 1), np.int32)
        values = np.zeros((*nodes.shape[:2], labels.outputs), np.float32)
        seen = min(max(round(_SHARE * len(top)), min(len(top), 4)), _MOST_FEATURES)
        draws = np.random.default_rng(sample.seed).random((most, len(top)))
        features = np.sort(draws.argsort(axis=1)[:, :seen], axis=1)
        training, testing = (np.flatnonzero(each).astype(np.uint32) for each in (~held, held))
        data.scores[:] = start
        rounds = _boost(data, features, training, testing, nodes, values)
        data.scores[:] = start
        _refit(data, nodes[:rounds], values[:rounds])
        return self.model(sample, _as_trees(nodes[:rounds], values[:rounds]), base, scale)


def _as_trees(nodes: Integers, values: Floats) -> Trees:
    rounds, size, outputs = values.shape
    nodes = nodes.reshape(rounds * size, CHILD + 1)
    is_leaf = nodes[:, CHILD] == LEAF
    nodes[~is_leaf, CHILD] += (np.flatnonzero(~is_leaf) // size * size).astype(np.int32)
    leaves = np.count_nonzero(is_leaf)
    nodes[is_leaf, LOW : HIGH + 1] = (np.arange(leaves)[:, None] + [0, 1]) * outputs
    output = np.tile(np.arange(outputs, dtype=np.int32), leaves)
    roots = np.arange(rounds, dtype=np.int32) * np.int32(size)
    return Trees(roots, nodes, output, values.reshape(-1, outputs)[is_leaf].ravel())


@kernel
def _boost(
    data: _Data,
    features: Integers,
    training: Integers,
    testing: Integers,
    nodes: Integers,
    values: Floats,
) -> int:
    """Grow a tree of `nodes` on each round's `features`. Gives the best round on the test rows."""
    leaves, width = (nodes.shape[1] + 1) // 2, data.sums.shape[1]
    histograms = np.empty((leaves, features.shape[1], (LEVELS + 1) * width), np.float32)
    leaf = np.empty(len(data.scores), np.uint32)
    best, rounds, progress = _loss(data, testing), 0, 0
    mark, rows = best, np.concatenate((training, testing))
    for turn in range(len(nodes)):
        _differentiate(data, training)
        unsettled = _sort_out(data, training, rows)
        _grow(data, features[turn], rows[:unsettled], histograms, nodes[turn], leaf)
        find_leaves(nodes[turn], 0, data.levels.level, rows[unsettled:], leaf)
        _set_leaves(data, training, leaf, values[turn])
        _add(data, leaf, values[turn])
        loss = _loss(data, testing)
        if loss <= best:
            best, rounds = loss, turn + 1
        if loss < mark * (1 - _LEAST_GAIN):
            mark, progress = loss, turn
        if turn - progress >= _PATIENCE:
            break
    return rounds


@inline
def _sort_out(data: _Data, training: Integers, rows: Integers) -> int:
    """Put `training` at the start of `rows`, the unsettled ones first. Gives their number."""
    first, last = 0, len(training)
    for row in training:
        size = np.float32(data.loss == _SQUARED)
        for k in range(_GRADIENTS, data.sums.shape[1]):
            size += abs(data.sums[row, k])
        is_unsettled = bool(size > _SETTLED)
        rows[first], rows[last - 1] = row, row
        first, last = first + is_unsettled, last - (not is_unsettled)
    return first


@kernel
def _refit(data: _Data, nodes: Integers, values: Floats) -> None:
    """Set the `values` of these trees' leaves again, in turn, from all the rows."""
    rows, leaf = (
        np.arange(len(data.scores)).astype(np.uint32),
        np.empty(len(data.scores), np.uint32),
    )
    for turn in range(len(nodes)):
        _differentiate(data, rows)
        find_leaves(nodes[turn], 0, data.levels.level, rows, leaf)
        _set_leaves(data, rows, leaf, values[turn])
        _add(data, leaf, values[turn])


@kernel
def _differentiate(data: _Data, rows: Integers) -> None:
    """Set the `sums` and `hessians` of these rows, at their present scores."""
    scores, sums, outputs = data.scores, data.sums, data.scores.shape[1]
    for row in rows:
        total, hessian = np.float32(0), np.float32(0)
        for k in range(outputs if data.loss != _SQUARED else 0):
            sums[row, _GRADIENTS + k] = np.exp(
                min(max(scores[row, k], np.float32(-30)), np.float32(30))
            )
            total += sums[row, _GRADIENTS + k]
        for k in range(outputs):
            estimate, power = scores[row, k], sums[row, _GRADIENTS + k]
            data.hessians[row, k] = 1
            if data.loss != _SQUARED:
                estimate = power / (total if data.loss == _SOFTMAX else np.float32(1) + power)
                data.hessians[row, k] = estimate * (np.float32(1) - estimate)
            sums[row, _GRADIENTS + k] = data.targets[row, k] - estimate
            hessian += data.hessians[row, k]
        sums[row, _HESSIAN] = hessian / np.float32(outputs)


@kernel
def _loss(data: _Data, rows: Integers) -> float:
    """The sum of these rows' squared residuals. For classes, that is the Brier score."""
    _differentiate(data, rows)
    loss = 0.0
    for row in rows:
        for k in range(_GRADIENTS, data.sums.shape[1]):
            loss += data.sums[row, k] ** 2
    return loss


@kernel
def _set_leaves(data: _Data, rows: Integers, leaf: Integers, values: Floats) -> None:
    """Each leaf's value is a short Newton step on its rows."""
    gradients, hessians = np.zeros(values.shape), np.zeros(values.shape)
    for row in rows:
        for k in range(values.shape[1]):
            gradients[leaf[row], k] += data.sums[row, _GRADIENTS + k]
            hessians[leaf[row], k] += data.hessians[row, k]
    for node in range(len(values)):
        for k in range(values.shape[1]):
            values[node, k] = data.rate * gradients[node, k] / (hessians[node, k] + _L2)


@inline
def _add(data: _Data, leaf: Integers, values: Floats) -> None:
    """Add each row's leaf to its scores."""
    for row in range(len(leaf)):
        for k in range(values.shape[1]):
            data.scores[row, k] += values[leaf[row], k]


@kernel
def _grow(
    data: _Data,
    features: Integers,
    rows: Integers,
    histograms: Floats,
    nodes: Integers,
    leaf: Integers,
) -> None:
    """Split the leaf that gains most, until `nodes` is full. Sets the `leaf` of each of the rows.

    A leaf holds rows[first:last], and its best cut so far is in its node. Of two new leaves, only
    the smaller is counted: the other's histograms are their parent's less those.
    """
    first, last = np.zeros(len(nodes), np.int64), np.zeros(len(nodes), np.int64)
    slot, gain = np.zeros(len(nodes), np.int64), np.zeros(len(nodes))
    spare, work = np.empty_like(rows), np.empty((2, data.sums.shape[1]), np.float32)
    last[0], made = len(rows), 1
    _count(data, features, rows, histograms[0])
    gain[0] = _best_cut(data, features, histograms[0], work, nodes[0])
    while made < len(nodes) and gain.max() > 0:
        node = int(gain.argmax())
        here = rows[first[node] : last[node]]
        middle = first[node] + partition(nodes, node, data.levels.level, here, spare)
        nodes[node, CHILD], gain[node] = made, 0
        first[made], last[made] = first[node], middle
        first[made + 1], last[made + 1] = middle, last[node]
        small, large = (
            (made, made + 1) if 2 * middle < first[node] + last[node] else (made + 1, made)
        )
        slot[small], slot[large] = made // 2 + 1, slot[node]
        made += 2
        if made == len(nodes):
            break
        _count(data, features, rows[first[small] : last[small]], histograms[slot[small]])
        _subtract(data, features, histograms[slot[large]], histograms[slot[small]])
        for child in (small, large):
            if last[child] - first[child] >= 2 * _LEAST_ROWS:
                gain[child] = _best_cut(data, features, histograms[slot[child]], work, nodes[child])
    for node in range(made):
        if nodes[node, CHILD] == LEAF:
            for row in rows[first[node] : last[node]]:
                leaf[row] = node


@inline
def _count(data: _Data, features: Integers, rows: Integers, histograms: Floats) -> None:
    """For each feature and level, end to end, add up the `sums` of the rows that have it."""
    sums, width = data.sums, np.uint64(data.sums.shape[1])
    for place in range(len(features)):
        level: Bytes = data.levels.level[features[place]]
        histogram = histograms[place]
        for cell in range((data.top[features[place]] + 1) * sums.shape[1]):
            histogram[cell] = 0
        if width == 3:  # one output, with no inner loop
            for row in rows:
                at = np.uint64(level[row]) * np.uint64(3)
                histogram[at] += np.float32(1)
                histogram[at + np.uint64(_HESSIAN)] += sums[row, _HESSIAN]
                histogram[at + np.uint64(_GRADIENTS)] += sums[row, _GRADIENTS]
        else:
            for row in rows:
                at = np.uint64(level[row]) * width
                for k in range(width):
                    histogram[at + np.uint64(k)] += sums[row, k]


@inline
def _subtract(data: _Data, features: Integers, whole: Floats, part: Floats) -> None:
    """Take a child's histograms from its parent's."""
    for place in range(len(features)):
        larger, smaller = whole[place], part[place]
        for cell in range((data.top[features[place]] + 1) * data.sums.shape[1]):
            larger[cell] -= smaller[cell]


@kernel
def _best_cut(
    data: _Data, features: Integers, histograms: Floats, work: Floats, node: Integers
) -> float:
    """Write into `node` the cut with the most gain, the sum of G² / H, and give that gain.

    Numbers are cut at a level. Categories are cut into one and the rest.
    """
    total, left, width = work[0], work[1], work.shape[1]
    total[:] = 0
    for level in range(data.top[features[0]] + 1):
        for k in range(width):
            total[k] += histograms[0, level * width + k]
    whole = np.float32(0)
    for k in range(_GRADIENTS, width):
        whole += total[k] * total[k]
    best = whole = whole / (total[_HESSIAN] + np.float32(_L2))
    for place in range(len(features)):
        feature, histogram = features[place], histograms[place]
        kept = np.float32(0 if data.levels.is_category[feature] else 1)
        left[:] = 0
        for level in range(data.top[feature] + 1):
            at = np.uint64(level * width)
            if histogram[at] < 0.5:
                continue
            count = left[_COUNT] = kept * left[_COUNT] + histogram[at]
            hessian = left[_HESSIAN] = kept * left[_HESSIAN] + histogram[at + np.uint64(_HESSIAN)]
            inside = outside = np.float32(0)
            for k in range(np.uint64(_GRADIENTS), np.uint64(width)):
                left[k] = kept * left[k] + histogram[at + k]
                inside += left[k] * left[k]
                outside += (total[k] - left[k]) * (total[k] - left[k])
            score = inside / (hessian + np.float32(_L2))
            score += outside / (total[_HESSIAN] - hessian + np.float32(_L2))
            if score > best and min(count, total[_COUNT] - count) >= _LEAST_ROWS:
                best = score
                node[FEATURE] = node[OTHER] = feature
                node[LOW], node[HIGH] = LOWEST if kept else level, level
    return float(best - whole)
