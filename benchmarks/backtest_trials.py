"""Pilots of each task, measured once and cached beside the truth.

The cache holds what the product measured, not what it forecast, so a new way to extrapolate is
tried in seconds. Delete it after changing how curves are measured.
"""

import pickle
import sys
import zlib
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
from scipy.interpolate import PchipInterpolator

from benchmarks import backtest_corpora as corpora
from benchmarks import backtest_tasks as tasks
from benchmarks.harness import SCRATCH
from enuf.api.text import recipe_of
from enuf.base.defaults import FORECAST_VOCABULARY
from enuf.base.work import working
from enuf.data.folds import deal
from enuf.data.tables.read import read_table
from enuf.data.text.vocabulary import MARKS
from enuf.estimators.registry import find_estimator
from enuf.forecasting.measuring.designs import Effort
from enuf.forecasting.measuring.measurement import Curve
from enuf.forecasting.study import run_study
from enuf.forecasting.tasks.text import TextTask, text_losses
from enuf.labelled.bins_setup import BinsSetup
from enuf.labelled.bins_task import BinsTask
from enuf.labelled.columns import Columns
from enuf.labelled.count_rule import CountRule

CACHE = SCRATCH / "backtest"
RANDOM_PILOTS = {10: 4, 30: 2, 100: 2, 400: 1}  # by scale; tables, being quick, get more
# Less than the product's effort, to save time, so the curves are a little rougher than a user's.
EFFORT = Effort(training=2_000_000, deals=1)
LEAST_PILOT = 150
NEAR = 0.25  # log steps
# Each model's options, and the most characters of a corpus that it reads.
MODELS = {
    "words-2": ({"order": 2}, 10e6),
    "words-3": ({"order": 3, "tokenize": "words", "lower": True}, 25e6),
    "words-5": ({"order": 5, "tokenize": "words"}, 6e6),
    "letters-4": ({"order": 4, "tokenize": "chars"}, 4e6),
}


class Problem(NamedTuple):
    """Some documents of a task."""

    data: Any
    score: Callable
    study: Callable
    frequencies: Callable = dict


@dataclass(frozen=True)
class Trial:
    kind: str
    corpus: str
    task: str
    scale: int
    contiguous: bool
    instances: int
    evidence: Any
    floor: Any
    usual: dict[str, Curve]
    """Today's practice: five sizes, each in five folds."""
    frequencies: dict[str, np.ndarray] = field(repr=False)
    """How many types were seen 0, 1, 2... times."""
    truths: list[tuple[float, dict[str, float]]]
    """Sizes and values: ten-fold cross-validation on everything, then ever smaller parts."""

    @property
    def source(self) -> str:
        """The corpus, which its variants share."""
        return self.corpus.partition("/")[0]

    @property
    def is_simulated(self) -> bool:
        return self.corpus.startswith(("random", "simulated"))

    def truth(self, metric, factors):
        """At these multiples of the pilot. NaN where no size near that was measured."""
        sizes, values = np.array([(size, each[metric]) for size, each in self.truths[::-1]]).T
        steps, wanted = np.log(sizes / self.instances), np.log(factors)
        near = (steps[0] - NEAR < wanted) & (wanted < steps[-1] + NEAR)
        return np.where(near, PchipInterpolator(steps, values)(wanted).clip(0), np.nan)


def trials(role: str) -> list[Trial]:
    """All the trials of "CHOICE" or "REPORT"."""
    found = []
    CACHE.mkdir(exist_ok=True)
    for kind, corpus, task, build in tasks_of(role):
        name = f"{kind}.{corpus}.{task}"
        path = CACHE / f"{kind}.{corpus.replace('/', '-')}.{zlib.crc32(task.encode())}.pickle"
        if not path.exists():
            print("measuring", name, file=sys.stderr, flush=True)
            with working(threads=1):
                random = np.random.default_rng(zlib.crc32(name.encode()))
                measured = list(_run(kind, corpus, task, *build(random), random))
            path.write_bytes(pickle.dumps([vars(trial) for trial in measured]))
        found += [Trial(**trial) for trial in pickle.loads(path.read_bytes())]
    return found


def tasks_of(role):
    for corpus, (load, chains) in getattr(tasks, f"{role}_TABLES").items():
        load = cache(load)
        yield from (("table", corpus, each, partial(_table, load, each)) for each in chains)
    for corpus, load in getattr(corpora, role).items():
        load = cache(load)
        yield from (("text", corpus, each, partial(_text, load, *MODELS[each])) for each in MODELS)
    variants = corpora.CHOICE_VARIANTS if role == "CHOICE" else {}
    for number, (corpus, load) in enumerate(variants.items()):
        model = "words-3" if number % 3 else "words-2"
        yield "text", corpus, model, partial(_text, load, *MODELS[model])


def _run(kind, corpus, task, lengths, problem_of, random):
    truths = _truths(problem_of(np.arange(len(lengths))), random)
    is_extra = corpus.startswith("random")  # there are many, so each has few pilots
    for scale, pilots in RANDOM_PILOTS.items():
        pilots = 1 if is_extra else pilots * (1 + (kind == "table" and scale <= 100))
        orders = [random.permutation(len(lengths)) for _ in range(pilots)]
        stretch = np.arange(random.integers(len(lengths) * 0.85), len(lengths))
        for order in orders + [stretch] * (scale <= 100 and not is_extra):
            taken = np.abs(np.cumsum(lengths[order]) - 0.9 * lengths.sum() / scale).argmin() + 1
            pilot = problem_of(np.sort(order[:taken]))
            if (
                pilot.data.sizes.sum() >= LEAST_PILOT
                and not (study := pilot.study(0, EFFORT)).too_little
            ):
                yield Trial(
                    kind, corpus, task, scale, order is stretch,
                    study.instances, study.evidence, study.floor,
                    _usual_curves(pilot, random) if scale <= 100 else {},
                    pilot.frequencies(), truths,
                )  # fmt: skip


def _truths(whole, random):
    sizes = whole.data.sizes
    deals = [random.permutation(len(sizes)) for _ in range(1 if sizes.sum() > 10_000 else 3)]

    def splits(folds):
        return ((it % folds, fold) for it in deals for fold in range(folds))

    return [_mean_score(whole, ((it != k, it == k) for it, k in splits(10)))] + [
        _mean_score(whole, ((it == k, it == (k + 1) % folds) for it, k in splits(folds)))
        for folds in (3, 10, 30, 90)
        if folds <= len(sizes)
    ]


def _study(task_of, seed, effort=None):
    task = task_of(seed)
    task.effort = effort or task.effort
    return run_study(task, seed)


def _mean_score(problem, splits):
    """The training size and each loss, over (training, test) masks of the documents."""
    sizes, sums = problem.data.sizes, defaultdict(float)
    for training, test in splits:
        if not (training.any() and test.any()):  # there are fewer documents than folds
            continue
        losses = problem.score(*(problem.data.take(np.flatnonzero(m)) for m in (training, test)))
        for name, loss in (losses | {"tested": 1, "size": np.log(sizes[training].sum())}).items():
            sums[name] += np.mean(loss) * sizes[test].sum()
    means = {name: float(total / sums["tested"]) for name, total in sums.items()}
    return float(np.exp(means["size"])), means


def _usual_curves(problem, random):
    """What scikit-learn's `learning_curve` measures by default, but keeping documents whole."""
    problem = problem._replace(data=deal(problem.data).data)
    rank = random.permutation(len(problem.data.sizes))
    tests = [rank % 5 == fold for fold in range(5)]
    shuffled = [random.permutation(np.flatnonzero(~test)) for test in tests]
    points = []
    for share in np.linspace(0.1, 1, 5):
        firsts = [each[: max(round(share * len(each)), 1)] for each in shuffled]
        masks = [np.bincount(first, minlength=len(rank)) > 0 for first in firsts]
        points.append(_mean_score(problem, zip(masks, tests, strict=True)))
    sizes = np.array([size for size, _ in points])
    return {
        name: Curve(sizes, np.array([it[name] for _, it in points]), 0) for name in points[0][1]
    }


def _text(load, options, most, random):
    texts = [text for text in load() if text.strip()]
    if len(texts) < 100:  # each of a few long documents is needed
        most = np.inf if options.get("lower") else 5 * most
    order = random.permutation(len(texts))
    kept = np.sort(order[np.cumsum([len(texts[each]) for each in order]) <= most])
    texts, estimator = [texts[each] for each in kept], find_estimator("kneser-ney")
    recipe = recipe_of(options | {"vocab_size": FORECAST_VOCABULARY})

    def score(training, test):
        losses = text_losses(estimator, None, training, test)
        return {f"unseen {depth}": losses[f"unseen {depth}"] for depth in range(test.order)} | {
            "cross_entropy": losses["cross_entropy"],
            "unseen_words": losses["unseen 0"],
            "unseen_ngrams": losses[f"unseen {options['order'] - 1}"],
            "word_types": np.count_nonzero(np.bincount(training.corpus.tokens)[len(MARKS) :]),
        }

    def problem_of(documents):
        text = recipe.read([[texts[each] for each in documents]])

        def frequencies():
            levels = text.count().levels
            words, ngrams = (_frequencies(level.count) for level in (levels[0], levels[-1]))
            return {"unseen_words": words, "word_types": words, "unseen_ngrams": ngrams}

        return Problem(
            text, score, partial(_study, partial(TextTask, text, estimator)), frequencies
        )

    return np.array([len(text) for text in texts]), problem_of


def _documents(table):
    return np.unique(table.get("document", np.arange(len(table))), return_inverse=True)[1]


def _table(load, task, _):
    frame, learner = load(), CountRule()
    label, chain = task.split(": ")
    group = "document" if "document" in frame else None
    documents = _documents(frame)
    frame = frame[[name for name in frame if name in f"{task} {group}"]]

    def problem_of(kept):
        table = read_table(frame[np.isin(documents, kept)])
        columns = Columns.of(table, label, group=group)
        setup = BinsSetup.of(columns, chain.split(" > "))

        def task_of(seed):
            return BinsTask(columns, setup, CountRule(seed=seed))

        task = task_of(0)
        placed = task.data.placed

        def score(training, test):
            choices = learner.decider(task.binning.chain, training.count()).decide(
                placed, test.rows
            )
            empty = choices.deepest < placed.finest[test.rows]
            return {"error": choices.value != test.value, "empty_bins": empty}

        return Problem(task.data, score, partial(_study, task_of))

    return np.bincount(documents), problem_of


def _frequencies(counts):
    return np.bincount(np.minimum(counts, 64).astype(np.int64), minlength=65)
