"""Estimators and orders side by side, on the same counts and the same test documents."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import product

import numpy as np

from enuf.base.arrays import MISSING, Floats, Integers, offsets_of
from enuf.base.results import Result
from enuf.base.work import report
from enuf.counting.counts import Located
from enuf.counting.ngrams.count import NgramInstances
from enuf.data.folds import BLOCKS, too_few
from enuf.data.text.vocabulary import UNKNOWN
from enuf.estimators.estimator import Estimator
from enuf.estimators.evaluate import probabilities
from enuf.estimators.tuning import Trial, make_trials
from enuf.forecasting.crossover import Advice
from enuf.models.trie.build import by_order

_FAIR_BITS, _BITS, _KNOWN_BITS, _ZEROS = range(4)
_TAIL = 0.05  # of a 90% interval


@dataclass(frozen=True)
class EstimatorScore:
    """One estimator at one order. A perplexity is infinite where a token got no probability."""

    estimator: str
    order: int
    perplexity: float
    perplexity_known: float
    """With unknown words left out."""
    perplexity_fair: float
    """With every estimator giving new words the same share. The ranking and spread are of this."""
    cross_entropy: float
    zeros: float
    """The share of tokens with no probability."""
    spread: tuple[float, float]
    """The 10th and 90th percentiles of the documents' perplexities."""
    behind: float
    """How much higher the perplexity is than the best, as a fraction."""
    low: float
    high: float
    """`low` to `high` is a 90% interval for `behind`, paired by document."""


@dataclass(frozen=True)
class Comparison(Result):
    results: tuple[EstimatorScore, ...]
    """From the best down."""
    tokens: int
    oov: int
    documents: int
    """Test documents, or the blocks that too few were cut into."""
    folds: int | None
    """None with a test set."""
    notices: tuple[str, ...] = ()
    advice: Advice | None = None
    """Which order is best as the data grows, for the best estimator."""

    @property
    def best(self) -> EstimatorScore:
        return self.results[0]


def compare_estimators(
    splits: Iterable[tuple[NgramInstances, NgramInstances]],
    folds: int | None,
    estimators: Sequence[Estimator],
    orders: Sequence[int],
    held_out: NgramInstances | None,
    seed: int,
    *,
    open_vocabulary: bool,
) -> Comparison:
    """Each training text is counted once, at its own order, which serves the lower ones too."""
    candidates = list(product(estimators, orders))
    sums: list[Floats] = []
    sizes, oov, notices = [], 0, []
    fallbacks: defaultdict[str, dict[int, str]] = defaultdict(dict)
    for fold, (training, test) in enumerate(splits):
        trial = Trial.of(training, test)
        tuning = cache(partial(make_trials, training, held_out, seed))
        words = trial.located.entries[0]
        known = (words != UNKNOWN) & (trial.counts.levels[0].count[words] > 0)
        edges = offsets_of(test.sizes)
        if folds is None and too_few(test.sizes):
            edges = np.unique(np.linspace(0, len(words), BLOCKS + 1).astype(np.int64))
            notices.append(f"the test text has few documents, so {len(edges) - 1} blocks stand in")
        rows: list[list[Floats]] = []
        for estimator, order in candidates:
            report("comparing", (fold + len(rows) / len(candidates)) / (folds or 1))
            if estimator.needs_held_out and (trials := tuning(two_way=estimator.two_way)):
                estimator = estimator.fitted(*(each.coarsest(order) for each in trials))
            said = fallbacks[estimator.name]
            p, fair = _probabilities(trial.coarsest(order), estimator, said, open_vocabulary)
            with np.errstate(divide="ignore"):
                bits = -np.log2(p)
                columns = -np.log2(fair), bits, np.where(known, bits, 0), p == 0
            rows.append([np.add.reduceat(each, edges[:-1], dtype=float) for each in columns])
        sums.append(np.array(rows))
        sizes.append(np.diff(edges))
        oov += int(np.count_nonzero(~known))
    by_document, tokens = np.concatenate(sums, axis=2), np.concatenate(sizes)
    ranking = np.argsort(by_document[:, _FAIR_BITS].sum(axis=1), kind="stable")
    best = by_document[ranking[0], _FAIR_BITS]
    results = [
        _estimator_score(*candidates[i], by_document[i], best, tokens, oov)
        for i in map(int, ranking)
    ]
    for name, said in fallbacks.items():
        notices += [f"{name}, {each}" for each in by_order([*map(said.get, range(max(orders)))])]
    return Comparison(tuple(results), int(tokens.sum()), oov, len(tokens), folds, tuple(notices))


def _probabilities(
    trial: Trial, estimator: Estimator, notices: dict[int, str], open_vocabulary: bool
) -> tuple[Floats, Floats]:
    """Each token's probability, and the same once new words have their true share in every bin.

    With no size for the vocabulary, what an estimator gives to <unk> is a convention: the share of
    one word, however many new words there are.
    """
    counts, (bins, entries) = trial.counts, (trial.located.bins, trial.located.entries)
    seen = counts.levels[0].count > 0
    if not open_vocabulary or seen.sum() == counts.values:
        p = probabilities(counts, estimator, trial.located, notices)
        return p, p
    with_a_new_word = Located(
        [np.tile(each, 2) for each in bins],
        [np.append(each, np.full(len(each), MISSING)) for each in entries],
    )
    p, one_new = probabilities(counts, estimator, with_a_new_word, notices).reshape(2, -1)
    new = ~seen[entries[0]]
    among_seen = p / (1 - one_new * (counts.values - seen.sum()))
    return p, np.where(new, new.mean() * (p > 0), among_seen * (1 - new.mean()))


def _estimator_score(
    estimator: Estimator, order: int, sums: Floats, best: Floats, tokens: Integers, oov: int
) -> EstimatorScore:
    from scipy.special import stdtrit

    total, documents = tokens.sum(), len(tokens)
    bits = sums[_BITS].sum() / total
    gap, margin = np.inf, 0.0
    fair = sums[_FAIR_BITS]
    if np.isfinite(bits):  # a ratio of sums, whose error comes from the documents' residuals
        gap = (fair - best).sum() / total
        error = np.std(fair - best - gap * tokens, ddof=1) * np.sqrt(documents) / total
        margin = stdtrit(documents - 1, 1 - _TAIL) * error
    least, most = np.quantile(2 ** (fair / tokens), [0.1, 0.9], method="nearest").tolist()
    return EstimatorScore(
        estimator.name,
        order,
        float(2**bits),
        float(2 ** (sums[_KNOWN_BITS].sum() / (total - oov))),
        float(2 ** (fair.sum() / total)),
        float(bits),
        float(sums[_ZEROS].sum() / total),
        (least, most),
        *(2 ** (gap + np.array([0, -margin, margin])) - 1).tolist(),
    )
