"""Pruning a model until its file has a given size."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from enuf.base.errors import UsageError
from enuf.base.files import PathName
from enuf.models.ngram.model import Model
from enuf.models.ngram.packed_model import PackedModel
from enuf.models.trie.prune import keep_best, worth_of

Finished = TypeVar("Finished", bound=Model | PackedModel)

_CLOSE = 0.99
_LEAST_STEP = 0.02


def pruned_to_bytes(
    model: Model, most: int, name: PathName, finish: Callable[[Model], Finished]
) -> Finished:
    """The model that is just under `most` bytes, once it is finished and saved under this name.

    Only writing a file tells its size, so a few are tried, by the rule of false position.
    """
    worth = worth_of(model.trie)

    def trial(ngrams: int) -> tuple[Finished, int]:
        made = finish(model.pruned_to(keep_best(model.trie, worth, ngrams), {"bytes": most}))
        with TemporaryDirectory() as folder:
            made.save(path := Path(folder, Path(name).name))
            return made, path.stat().st_size

    low, high = model.trie.words, sum(model.sizes)
    best, below = trial(low)
    if below > most:
        raise UsageError(f"size must be at least the {below:,} bytes that the unigrams take")
    whole, above = trial(high)
    if above <= most:
        return whole
    del whole
    while below < _CLOSE * most and high - low > 1:
        share = ((1 + _CLOSE) / 2 * most - below) / (above - below)
        ngrams = low + max(int(min(max(share, _LEAST_STEP), 1 - _LEAST_STEP) * (high - low)), 1)
        made, size = trial(ngrams)
        if size <= most:
            best, low, below = made, ngrams, size
        else:
            high, above = ngrams, size
    return best
