"""A linear model for thousands of classes, in time that hardly grows with their number.

The classes whose centroids are nearest to a row are its shortlist. Each class's SVM learns only
from its own rows and those that shortlist it, and is asked only about the latter.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from enuf.base.arrays import Array, Floats, Integers, offsets_of
from enuf.base.container import require, stored, stored_offsets
from enuf.base.kernel import kernel
from enuf.labelled.features.features import Features, Sparse
from enuf.labelled.features.weighting import Weighting
from enuf.labelled.labels import Labels
from enuf.labelled.learners.coordinate_descent import ridge_for, row_margins, solve
from enuf.labelled.learners.learner import Predictor, Sample, probabilities_from, with_prefix
from enuf.metrics.metric import LabelKind

_LISTED = 12
_CENTROID_FEATURES, _CLASS_FEATURES = 400, 3000
_MOST_FEATURES = 1 << 21
_UNLISTED_MARGIN = -2.5


@dataclass(frozen=True)
class ShortlistModel(Predictor):
    kind: LabelKind
    weighting: Weighting
    centroids: Sparse
    """A row for each feature, and a column for each class."""
    weights: Sparse
    """A row for each class, and a column for each feature and the intercept."""
    calibration: Floats

    @property
    def outputs(self) -> int:
        return len(self.weights.start) - 1

    def margins(self, features: Features, rows: Integers) -> Floats:
        x = self.weighting.apply(features, rows)
        margins = np.full((len(rows), self.outputs), _UNLISTED_MARGIN, np.float32)
        start, listing = _by_class(_shortlists(x, self.centroids, self.outputs), self.outputs)
        dense = np.zeros((self.weighting.width + 1, 1), np.float32)
        _ask_each(x, self.weights, start, listing, dense, margins)
        return margins

    def estimates(self, features: Features, rows: Integers) -> Floats:
        return probabilities_from(
            self.margins(features, rows) * float(self.calibration[0]), self.kind
        )

    def arrays(self) -> dict[str, Array]:
        own = with_prefix("centroids", self.centroids._asdict()) | with_prefix(
            "weights", self.weights._asdict()
        )
        return own | {"calibration": self.calibration} | self.weighting.arrays()

    @classmethod
    def restore(cls, arrays: Mapping[str, Array], features: Features, labels: Labels) -> Self:
        def matrix(name: str, rows: int, columns: int) -> Sparse:
            column = stored(arrays, f"{name}.column", np.int32, (-1,))
            require(((column >= 0) & (column < columns)).all(), f"its {name} make no sense")
            start = stored_offsets(arrays[f"{name}.start"], rows, len(column))
            return Sparse(start, column, stored(arrays, f"{name}.value", np.float32, column.shape))

        weighting = Weighting.restore(arrays, features)
        centroids = matrix("centroids", weighting.width, labels.outputs)
        weights = matrix("weights", labels.outputs, weighting.width + 1)
        return cls(
            labels.kind,
            weighting,
            centroids,
            weights,
            stored(arrays, "calibration", np.float64, (2,)),
        )


def fit_shortlisted(sample: Sample) -> ShortlistModel:
    classes, truth = sample.labels.outputs, sample.labels.values[sample.rows]
    weighting = Weighting.of(sample.features, sample.labels, sample.rows, _MOST_FEATURES)
    x = weighting.apply(sample.features, sample.rows)
    dense = np.zeros((weighting.width + 1, 1), np.float32)

    def largest(rows: Integers, most: int) -> tuple[Integers, Floats]:
        column = np.empty(len(dense), np.int32)
        value = np.empty(len(dense), np.float32)
        found = _gather(x, rows, dense, column, value)
        kept = np.argpartition(-np.abs(value[:found]), min(most, found - 1))[:most]
        return column[kept], value[kept]

    def centroid(rows: Integers) -> tuple[Integers, Floats]:
        _add_rows(x, rows, dense)
        column, value = largest(rows, _CENTROID_FEATURES)
        return column, value / (np.linalg.norm(value) or 1)

    def machine(own: int, rows: Integers) -> tuple[Integers, Floats]:
        targets = np.where(truth[rows] == own, 1, -1).astype(np.float32)[:, None]
        if len(rows):
            solve(x, rows, targets, ridge_for(weighting, len(rows)), True, sample.seed, dense)
        return largest(rows, _CLASS_FEATURES)

    start, members = _by_class(truth[:, None], classes)
    by_class = _stacked(map(centroid, np.split(members, start[1:-1])), len(dense))
    centroids = Sparse.of(by_class[:, :-1].T.tocsr())
    listed = _shortlists(x, centroids, classes)
    listed[listed == truth[:, None]] = classes
    start, listing = _by_class(np.column_stack([listed, truth]), classes)
    weights = _stacked(map(machine, range(classes), np.split(listing, start[1:-1])), len(dense))
    return ShortlistModel(
        sample.labels.kind, weighting, centroids, Sparse.of(weights), np.array([5.0, 0])
    )


def _stacked(rows: Any, width: int) -> Any:
    columns, values = zip(*rows, strict=True)
    start = offsets_of(np.array(list(map(len, columns))))
    return csr_array(
        (np.concatenate(values), np.concatenate(columns), start), (len(columns), width)
    )


def _by_class(listed: Integers, classes: int) -> tuple[Integers, Integers]:
    """From each row's classes to each class's rows, end to end, and where they start."""
    start = offsets_of(np.bincount(listed.ravel(), minlength=classes)[:classes])
    return start, np.argsort(listed.ravel(), kind="stable")[: start[-1]] // listed.shape[1]


@kernel
def _shortlists(x: Sparse, centroids: Sparse, classes: int) -> Integers:
    """For each row, the classes whose centroids are most like it. A gap holds `classes`."""
    listed = np.full((len(x.start) - 1, _LISTED), classes, np.int32)
    score, best = np.zeros(classes, np.float32), np.empty(_LISTED, np.float32)
    for row in range(len(listed)):
        for at in range(x.start[row], x.start[row + 1]):
            first, last = centroids.start[x.column[at]], centroids.start[x.column[at] + 1]
            for entry in range(np.uint64(first), np.uint64(last)):
                score[np.uint64(centroids.column[entry])] += x.value[at] * centroids.value[entry]
        best[:] = 0
        for k in range(classes):
            place = _LISTED
            while place and score[k] > best[place - 1]:
                place -= 1
                if place + 1 < _LISTED:
                    best[place + 1], listed[row, place + 1] = best[place], listed[row, place]
            if place < _LISTED:
                best[place], listed[row, place] = score[k], k
            score[k] = 0
    return listed


@kernel
def _add_rows(x: Sparse, rows: Integers, dense: Floats) -> None:
    """Add these rows of x to one column."""
    for row in rows:
        for at in range(x.start[row], x.start[row + 1]):
            dense[x.column[at], 0] += x.value[at]


@kernel
def _gather(x: Sparse, rows: Integers, dense: Floats, column: Integers, value: Floats) -> int:
    """Move the intercept and these rows' features out of `dense`, leaving zeros. Gives how many."""
    column[0], value[0], dense[-1, 0], found = len(dense) - 1, dense[-1, 0], 0, 1
    for row in rows:
        for feature in x.column[x.start[row] : x.start[row + 1]]:
            if dense[feature, 0]:
                column[found], value[found], dense[feature, 0] = feature, dense[feature, 0], 0
                found += 1
    return found


@kernel
def _ask_each(
    x: Sparse, weights: Sparse, start: Integers, listing: Integers, dense: Floats, margins: Floats
) -> None:
    """Set each class's margin for the rows that list it. `dense` is zero before and after."""
    margin = np.empty(1, np.float32)
    for k in range(len(start) - 1):
        if start[k] == start[k + 1]:
            continue
        for entry in range(weights.start[k], weights.start[k + 1]):
            dense[weights.column[entry], 0] = weights.value[entry]
        for row in listing[start[k] : start[k + 1]]:
            row_margins(x, row, dense, margin)
            margins[row, k] = margin[0]
        for entry in range(weights.start[k], weights.start[k + 1]):
            dense[weights.column[entry], 0] = 0
