"""A sum of decision trees: what the forest and boosting both make."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from enuf.base.arrays import Array, Bytes, Floats, Integers, offsets_of
from enuf.base.container import require, stored
from enuf.base.kernel import inline, kernel
from enuf.labelled.features.features import Features, Levels
from enuf.labelled.features.fields import LEVELS
from enuf.labelled.labels import Labels
from enuf.labelled.learners.learner import (
    Learner,
    Predictions,
    Predictor,
    Sample,
    probabilities_from,
)
from enuf.labelled.learners.linear import LinearModel, fit_linear
from enuf.metrics.metric import LabelKind

# The columns of a node. A row goes to CHILD if LOW <= level[FEATURE] + SIGN * level[OTHER] <= HIGH,
# and otherwise to the node after that. A leaf has no CHILD, and its entries are LOW:HIGH.
FEATURE, OTHER, SIGN, LOW, HIGH, CHILD = range(6)
LEAF = 0
LOWEST = -LEVELS

_MOST_SUMMARIES = 100
_PARTS = 3
_BLOCK = 256
_MOST_KEPT_OUTPUTS = 100
_LEVELS_A_MARGIN = 40


class Trees(NamedTuple):
    roots: Integers
    nodes: Integers
    output: Integers
    """By entry of a leaf: the output to which it adds `amount`."""
    amount: Floats

    @classmethod
    def joined(cls, parts: Sequence["Trees"]) -> Self:
        first_node, first_entry = (
            offsets_of(np.array([len(it[i]) for it in parts])) for i in (1, 2)
        )
        for part, node, entry in zip(parts, first_node, first_entry, strict=False):
            is_leaf = part.nodes[:, CHILD] == LEAF
            part.nodes[:, CHILD] += ~is_leaf * np.int32(node)
            part.nodes[:, LOW : HIGH + 1] += is_leaf[:, None] * np.int32(entry)
            part.roots[:] += node
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


@dataclass(frozen=True)
class TreeModel(Predictor):
    kind: LabelKind
    trees: Trees
    base: Floats
    """By output, what the leaves are added to."""
    scale: Floats
    """One number, by which the leaves are multiplied."""
    gives_log_odds: bool
    summary: LinearModel | None
    """Its margins are further features, where there are columns that trees cannot split on."""

    @property
    def outputs(self) -> int:
        return len(self.base)

    def estimates(self, features: Features, rows: Integers) -> Floats:
        margins = self.summary.margins(features, rows) if self.summary else None
        sums = np.zeros((len(rows), self.outputs), np.float32)
        _add_leaves(self.trees, _levels(features, rows, margins).level, sums)
        scores = self.base + self.scale * sums
        return probabilities_from(scores, self.kind) if self.gives_log_odds else scores

    def arrays(self) -> dict[str, Array]:
        own = self.trees._asdict() | {"base": self.base, "tree_scale": self.scale}
        return own | (self.summary.arrays() if self.summary else {})


class TreeLearner(Learner):
    gives_log_odds = False

    def objection(self, features: Features, labels: Labels) -> str | None:
        if not features.tabular and not _is_summarised(features, labels):
            return f"on {features.in_words()} alone it takes at most {_MOST_SUMMARIES} classes"
        return super().objection(features, labels)

    def is_worth_trying(self, features: Features, labels: Labels) -> bool:
        """With only words or vectors, it could do no more than repeat the linear model."""
        return bool(features.tabular) and super().is_worth_trying(features, labels)

    def test(
        self, sample: Sample, rows: Integers, boost: Floats | None, probabilities: bool
    ) -> Predictions:
        if sample.labels.outputs > _MOST_KEPT_OUTPUTS:
            return super().test(sample, rows, boost, probabilities)
        return sample.fitted(self).decide(self.estimates(sample, rows), boost, probabilities)

    def estimates(self, sample: Sample, rows: Integers) -> Floats:
        """For the one set of rows that a sample is tested on. The ensemble uses them again."""
        return sample.once(
            f"estimates {self.name}", lambda: sample.fitted(self).estimates(sample.features, rows)
        )

    def model(self, sample: Sample, trees: Trees, base: Floats, scale: float) -> TreeModel:
        kind, summary = sample.labels.kind, training_levels(sample)[1]
        log_odds = self.gives_log_odds and kind != "numbers"
        return TreeModel(kind, trees, base.astype(float), np.array([scale]), log_odds, summary)

    def restore(self, arrays: Mapping[str, Array], features: Features, labels: Labels) -> Predictor:
        summary = LinearModel.restore(arrays, features, labels) if "weights" in arrays else None
        trees = Trees(
            stored(arrays, "roots", np.int32, (-1,)),
            stored(arrays, "nodes", np.int32, (-1, CHILD + 1)),
            stored(arrays, "output", np.int32, (-1,)),
            stored(arrays, "amount", np.float32, arrays["output"].shape),
        )
        _check(trees, len(features.tabular) + (labels.outputs if summary else 0), labels.outputs)
        base = stored(arrays, "base", np.float64, (labels.outputs,))
        scale = stored(arrays, "tree_scale", np.float64, (1,))
        log_odds = self.gives_log_odds and labels.kind != "numbers"
        return TreeModel(labels.kind, trees, base, scale, log_odds, summary)


def training_levels(sample: Sample) -> tuple[Levels, LinearModel | None]:
    """The features of a sample's rows, and the linear model that made some of them.

    Each row's margins come from a model that did not train on it, as a new row's will.
    """

    def make() -> tuple[Levels, LinearModel | None]:
        features, rows = sample.features, sample.rows
        if not _is_summarised(features, sample.labels):
            return _levels(features, rows, None), None
        margins, part = np.zeros((len(rows), sample.labels.outputs)), sample.parts(_PARTS)
        for held in (part == each for each in range(_PARTS)):
            if not held.all():
                margins[held] = fit_linear(sample.only(~held)).margins(features, rows[held])
        return _levels(features, rows, margins), fit_linear(sample)

    return sample.once("levels", make)


def _is_summarised(features: Features, labels: Labels) -> bool:
    return labels.outputs <= _MOST_SUMMARIES and any(each.is_wide for each in features.fields)


def _levels(features: Features, rows: Integers, margins: Floats | None) -> Levels:
    level, is_category = features.levels
    level = level.take(rows, axis=1)
    if margins is None:
        return Levels(level, is_category)
    steps = np.rint(LEVELS / 2 + _LEVELS_A_MARGIN * margins.T).clip(1, LEVELS).astype(np.uint8)
    ordered = np.zeros(len(steps), np.uint8)
    return Levels(np.ascontiguousarray(np.vstack([level, steps])), np.append(is_category, ordered))


def _check(trees: Trees, features: int, outputs: int) -> None:
    def within(values: Integers, end: int) -> bool:
        return bool(((values >= 0) & (values < end)).all())

    nodes, is_leaf = trees.nodes, trees.nodes[:, CHILD] == LEAF
    onward = (nodes[:, CHILD] > np.arange(len(nodes))) & (nodes[:, CHILD] < len(nodes) - 1)
    require((is_leaf | onward).all() and within(trees.roots, len(nodes)), "a tree is broken")
    require(within(nodes[~is_leaf, FEATURE : OTHER + 1], features), "a feature is unknown")
    require(within(nodes[is_leaf, LOW : HIGH + 1], len(trees.output) + 1), "a leaf is broken")
    require(within(trees.output, outputs), "a label is unknown")


@inline
def goes_left(nodes: Integers, node: Any, level: Bytes, row: Any) -> bool:
    """Whether this row passes a node's test."""
    first, other = np.uint64(nodes[node, FEATURE]), np.uint64(nodes[node, OTHER])
    value = np.int64(level[first, row]) + nodes[node, SIGN] * np.int64(level[other, row])
    return bool((nodes[node, LOW] <= value) & (value <= nodes[node, HIGH]))


@kernel
def find_leaves(nodes: Integers, root: int, level: Bytes, rows: Integers, leaf: Integers) -> None:
    """Set the `leaf` that each of these rows reaches from this root.

    A block of rows goes down one step at a time, so that their waits for memory overlap.
    """
    moving = np.empty(_BLOCK, np.uint32)
    for first in range(0, len(rows), _BLOCK):
        count = min(_BLOCK, len(rows) - first)
        for place in range(count):
            moving[place], leaf[rows[first + place]] = rows[first + place], root
        count *= nodes[root, CHILD] != LEAF
        while count:
            still = np.uint64(0)
            for place in range(count):
                row = moving[np.uint64(place)]
                node = np.uint32(
                    nodes[leaf[row], CHILD] + 1 - goes_left(nodes, leaf[row], level, row)
                )
                leaf[row], moving[still] = node, row
                still += np.uint64(nodes[node, CHILD] != LEAF)
            count = int(np.int64(still))


@inline
def partition(nodes: Integers, node: Any, level: Bytes, rows: Integers, spare: Integers) -> int:
    """Put the rows that pass a node's test first, keeping their order. Gives their number."""
    left = right = np.uint64(0)
    for row in rows:
        passes = np.uint64(goes_left(nodes, node, level, row))
        rows[left], spare[right] = row, row
        left += passes
        right += np.uint64(1) - passes
    for at in range(right):
        rows[left + np.uint64(at)] = spare[at]
    return np.int64(left)  # type: ignore[return-value]


@kernel
def _add_leaves(trees: Trees, level: Bytes, sums: Floats) -> None:
    """Add to each row of `sums` the entries of its leaf in every tree."""
    rows, leaf = np.arange(len(sums)).astype(np.uint32), np.empty(len(sums), np.uint32)
    for root in trees.roots:
        find_leaves(trees.nodes, root, level, rows, leaf)
        for row in rows:
            first, last = trees.nodes[leaf[row], LOW], trees.nodes[leaf[row], HIGH]
            for entry in range(np.uint32(first), np.uint32(last)):
                sums[row, np.uint32(trees.output[entry])] += trees.amount[entry]
