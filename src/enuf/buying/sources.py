"""What more text from each source would gain, measured by taking half of it away."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from enuf.base.arrays import Array, Floats, offsets_of
from enuf.base.work import report
from enuf.buying.budget import slices_of
from enuf.counting.ngrams.count import NgramInstances
from enuf.data.folds import BLOCKS, in_blocks
from enuf.estimators.estimator import Estimator
from enuf.forecasting.extrapolating.projection import Projection
from enuf.forecasting.measuring.curves import on_threads
from enuf.forecasting.results import Slice
from enuf.forecasting.tasks.text import text_losses

MOST_SOURCES = 50
_HELD_OUT = 5  # with no test text, one document in so many is tested on


def source_slices(
    text: NgramInstances,
    sources: dict[str, NgramInstances],
    test: NgramInstances | None,
    estimator: Estimator,
    overall: Projection,
    budget: int | None,
) -> tuple[Slice, ...]:
    """The sources have the vocabulary of `text`. A source's score is on its own held-out text."""
    parts = [
        it if len(it.sizes) >= 2 * _HELD_OUT else in_blocks(it, BLOCKS) for it in sources.values()
    ]
    text, counts = _joined(text, parts), [len(each.sizes) for each in parts]
    source, turn = (
        np.repeat(np.arange(len(parts)), counts),
        np.concatenate(list(map(np.arange, counts))),
    )
    is_held = (turn % _HELD_OUT == _HELD_OUT - 1) & (test is None)
    tested = text.take(np.flatnonzero(is_held)) if test is None else test

    def bits(left_out: Array) -> Floats:
        training = text.take(np.flatnonzero(~is_held & ~left_out))
        return np.asarray(text_losses(estimator, None, training, tested)["cross_entropy"])

    # Each half in turn, so that the luck of which one went cancels out.
    halves = [
        (source == each) & (turn % 2 == side) for each in range(len(parts)) for side in (0, 1)
    ]
    whole, losses = bits(is_held), list[float]()
    for found in on_threads(lambda half: bits(half).mean(), halves):
        losses.append(found)
        report("weighing each source", len(losses) / len(halves))
    gains = np.maximum(np.reshape(losses, (-1, 2)).mean(axis=1) - whole.mean(), 0)
    scores: list[float | None] = [None] * len(parts)
    if test is None:
        own = np.repeat(source[is_held], text.sizes[is_held])
        scores = [float(whole[own == it].mean()) if it in own else None for it in range(len(parts))]
    sizes = np.array([each.sizes.sum() for each in sources.values()])
    return slices_of(list(sources), sizes, scores, gains, overall, budget)


def _joined(text: NgramInstances, parts: Sequence[NgramInstances]) -> NgramInstances:
    tokens = np.concatenate([each.corpus.tokens for each in parts])
    documents = offsets_of(np.concatenate([np.diff(each.corpus.documents) for each in parts]))
    return replace(text, corpus=replace(text.corpus, tokens=tokens, documents=documents))
