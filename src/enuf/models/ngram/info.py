"""What a model holds, and whether its probabilities add up."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from enuf.base.results import UNLISTED, Result
from enuf.base.work import report
from enuf.data.text.vocabulary import END
from enuf.models.ngram.text_model import TextModel
from enuf.models.trie.assembly import ngram_of
from enuf.models.trie.links import context_totals, probabilities
from enuf.models.trie.trie import Trie

TOLERANCE = 1e-3
"""Tools that write four decimals stay well inside it."""


@dataclass(frozen=True)
class Info(Result):
    order: int
    ngrams: tuple[int, ...]
    """How many there are of each order."""
    bytes: int
    """The memory that the n-grams take."""
    tokenizer: Mapping[str, Any]
    training: Mapping[str, Any]
    """Empty for a model read from ARPA."""
    normalised: bool
    """Whether every context sums to 1, within TOLERANCE."""
    contexts: int
    unnormalised_contexts: int
    worst_context: str
    worst_sum: float
    notices: tuple[str, ...] = field(default=(), metadata=UNLISTED)


def inspect(model: TextModel, trie: Trie, training: Mapping[str, Any]) -> Info:
    unigrams = float(probabilities(trie.log10[: trie.words]).sum())
    if training.get("vocab_size", 0) >= trie.words:
        unigrams = max(unigrams, 1.0)  # the rest is for the words that training never met
    with np.errstate(all="ignore"):
        report("summing each context")
        totals = np.append(context_totals(trie, unigrams), unigrams)
    used = np.append(trie.value[: len(trie.backoff)] != END, True)  # nothing follows </s>
    errors = np.where(used, np.nan_to_num(np.abs(totals - 1), nan=np.inf), -1)
    worst, wrong = int(errors.argmax()), int(np.count_nonzero(errors > TOLERANCE))
    words = ngram_of(trie, worst) if worst < len(trie.backoff) else []
    return Info(
        model.order,
        tuple(np.diff(trie.orders).tolist()),
        sum(array.nbytes for array in trie.arrays.values()),
        {name: value for name, value in asdict(model.tokenizer).items() if name != "definition"},
        training,
        not wrong,
        int(np.count_nonzero(used)),
        wrong,
        " ".join(model.vocabulary[word] for word in words),
        float(totals[worst]),
        model.notices,
    )
