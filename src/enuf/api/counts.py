"""`enuf.counts` and `enuf.r_star`: what was counted, and what the estimators make of each count."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from enuf.api import options as shared
from enuf.api import verb_options as groups
from enuf.api.text import inputs_of, recipe_of
from enuf.api.verb import pick, settle, verb
from enuf.base.arrays import Array, Floats, offset_type, offsets_of
from enuf.base.errors import DataError, UsageError
from enuf.base.files import STANDARD_STREAM, PathName, check_output, open_output
from enuf.counting.counts import Counts, Instances
from enuf.counting.ngrams.count import locate_ngrams, possible_values
from enuf.counting.spectrum import Frequencies
from enuf.counting.summary import AdjustedCounts, CountSummary, OrderCounts
from enuf.data.folds import hold_out
from enuf.data.formats import format_of
from enuf.data.inputs import check_apart, paths_or_texts
from enuf.data.text.corpus import read_corpus
from enuf.data.text.vocabulary import BEGIN, END, Vocabulary
from enuf.estimators.discounting import Discounting
from enuf.estimators.estimator import Estimator
from enuf.estimators.held_out import HeldOut, Tally
from enuf.estimators.one_level import OneLevel, last_bins
from enuf.estimators.registry import ESTIMATORS, find_estimator, find_estimators
from enuf.estimators.tuning import Trial
from enuf.models.formats.arpa_writer import write_counts
from enuf.models.formats.count_files import holds_counts
from enuf.scale.count_files import counts_in_parts
from enuf.scale.job import Job, Resources
from enuf.scale.training import only_in_memory

LARGEST = 9
"""The table of r* goes up to this count."""
_DISCOUNTING = ("katz", "absolute", "kneser-ney")  # Witten-Bell's r* differs from bin to bin
_TABULATED = [name for name, kind in ESTIMATORS.items() if issubclass(kind, OneLevel)]


@verb
def counts(*texts: Any, **given: Unpack[groups.CountsOptions]) -> CountSummary:
    """Count the n-grams of text, or add up count files, and write them to any `output`.

    The table of r* is checked against `held_out` text. Without that, it describes one half of the
    documents and is checked against the other; or, with an `output`, is left out. So it is for
    input that will not fit in `memory`, which is counted in parts as `train` does.
    """
    options, inputs = settle(given, groups.CountsOptions, "counts"), inputs_of(texts)
    output, held_out, seed = options["output"], paths_or_texts(options["held_out"]), options["seed"]
    settings = pick(options, shared.CountSettings)
    estimators = find_estimators([*_TABULATED, *_DISCOUNTING], **settings)
    listed = holds_counts(inputs, options["format"])
    recipe = recipe_of(options, counts=listed)
    if output is not None and str(output) != STANDARD_STREAM:
        if (named := format_of(output).name) not in ("counts", "text", "tsv"):
            raise UsageError(
                f"{output}: counts are written as lines of text, not as {named}; "
                "end the name in .counts"
            )
        check_output(output, [*inputs, recipe.vocab, held_out])
    check_apart("held-out", held_out, inputs)
    resources = Resources(**pick(options, shared.Resumable))
    job = Job(inputs, recipe, resources, output, listed=listed, settings="counts")
    checked = held_out is not None and "r* is checked against held-out text only in memory"
    if not job.fits(
        3 if output is None else 1.5, checked or only_in_memory(None, recipe, listed=listed)
    ):
        return _in_parts(job)
    recipe = job.recipe
    text: Instances | None = None
    notices: tuple[str, ...] = ()
    if listed:
        counted, words = recipe.read_counts(inputs)
    else:
        text = ngrams = recipe.read(inputs)
        counted, words, notices = text.count(), ngrams.corpus.vocabulary, ngrams.corpus.notices
    table = None
    if held_out is not None:
        located = locate_ngrams(counted, read_corpus([held_out], recipe.reading, words).tokens)
        table = _tabulate(counted, Trial(counted, located), text, estimators, seed)
    elif output is None:
        halves = () if text is None else hold_out(text, 0.5, seed)
        if halves and all(half.sizes.any() for half in halves):
            trial = Trial.of(*halves)
            table = _tabulate(trial.counts, trial, halves[0], estimators, seed)
        else:
            table = _tabulate(counted, None, None, estimators, seed)
    tables = [Frequencies.of(level.count) for level in counted.levels]
    if output is not None:
        _write(output, counted, words)
    return _summary(tables, counted.values, table, notices)


def r_star(
    frequencies: Mapping[int, int] | Iterable[tuple[int, int]],
    estimator: str | Estimator = "simple-good-turing",
    *,
    held_out: Mapping[int, float] | None = None,
    lambda_: float | None = None,
    cutoff: int | None = None,
) -> dict[int, float]:
    """The adjusted count r* for 0 and for each r of a table {r: N_r}. The probability is r* / N.

    N_0 is the number of things never seen. If it is left out, it is 1: r* at 0 is for all of them.
    `held-out` needs T_r, how often the things seen r times turn up in other data, as `held_out`.
    """
    chosen = find_estimator(estimator, lambda_=lambda_, cutoff=cutoff)
    if not isinstance(chosen, OneLevel):
        raise UsageError(f"{chosen.name} has no r*; choose one of {', '.join(_TABULATED)}")
    r, n = _table_of(frequencies, "frequencies")
    seen = (r > 0) & (n > 0)
    if not seen.any():
        raise DataError("frequencies: no data: nothing was seen")
    table = Frequencies(r[seen], n[seen].astype(np.int64), float(n[0]) if r[0] == 0 else 1.0)
    if held_out is not None:
        if not isinstance(chosen, HeldOut):
            raise UsageError(f"{chosen.name} takes no held-out counts")
        times, totals = _table_of(held_out, "held_out")
        held = np.bincount(np.minimum(times, chosen.cutoff + 1), totals, chosen.cutoff + 2)
        tally = Tally.of(table, held * table.instances / max(held.sum(), 1))
        chosen = replace(chosen, tallies=(tally,))
    if chosen.needs_held_out:
        raise UsageError(
            f"{chosen.name} needs {'held_out' if isinstance(chosen, HeldOut) else 'lambda_'}"
        )
    r = np.append(0, table.r)
    return dict(zip(r.tolist(), chosen.adjusted(table, 0).at(r).tolist(), strict=True))


def _table_of(given: Any, name: str) -> tuple[Array, Array]:
    """The distinct r in order, and the sum of the numbers given for each."""
    try:
        r, n = np.array(list(given.items() if hasattr(given, "items") else given), float).T
        fine = np.all(np.isfinite(n) & (n >= 0) & (n == np.round(n)))
        fine &= np.all((r >= 0) & (r < 2**53) & (r == np.round(r)))
    except (TypeError, ValueError):
        fine = np.False_
    if not fine:
        raise DataError(f"{name}: expected pairs of whole numbers, such as {{1: 120, 2: 40}}")
    distinct, place = np.unique(r.astype(np.int64), return_inverse=True)
    return distinct, np.bincount(place, n)


def _in_parts(job: Job) -> CountSummary:
    with job.spilled() as spilled:
        tables = counts_in_parts(spilled, job.output)
    values = possible_values(len(spilled.vocabulary), job.recipe.vocab_size)
    left_out = ["the input was counted in parts, so there is no table of r*"] * (job.output is None)
    return _summary(tables, values, None, (*spilled.notices, *left_out))


def _summary(
    tables: list[Frequencies], values: int, table: AdjustedCounts | None, notices: tuple[str, ...]
) -> CountSummary:
    orders = []
    for order, seen in enumerate(tables, 1):
        with np.errstate(over="ignore"):
            possible = float(np.float64(values) ** order)
        n_r = dict(zip(seen.r.tolist(), seen.n.tolist(), strict=True))
        orders.append(OrderCounts(order, int(seen.instances), int(seen.n.sum()), possible, n_r))
    return CountSummary(orders[0].instances, values, tuple(orders), table, notices)


def _tabulate(
    counted: Counts,
    trial: Trial | None,
    text: Instances | None,
    estimators: list[Estimator],
    seed: int,
) -> AdjustedCounts:
    """Only `held-out` sees the held-out text. The others are tuned within the counted text."""
    top, r = len(counted.levels) - 1, np.arange(LARGEST + 1)
    frequencies = last_bins(counted, top)[2]
    n, truth = frequencies.up_to(LARGEST), np.full(len(r), np.nan)
    if trial is not None:
        np.divide(HeldOut(LARGEST).tally(trial, top).held[:-1], n, out=truth, where=n > 0)
    columns = {}
    for estimator in estimators if len(frequencies.r) else []:
        if type(estimator) is HeldOut and trial is not None:
            estimator = estimator.fitted(trial)
        elif text is not None:
            estimator = estimator.tuned(text, seed=seed)
        if isinstance(estimator, Discounting):  # what each count keeps in a bin that holds them all
            spectrum = frequencies.up_to(estimator.largest).clip(max=2**62).astype(np.int64)
            one_bin = np.array([0, len(r)], np.uint32), r.astype(np.uint32)
            own = estimator.split(*one_bin, spectrum, top, len(r) + 1).own
            columns[estimator.name] = _cells(np.where(r, own * r.sum(), np.nan))
        elif isinstance(estimator, OneLevel) and not estimator.needs_held_out:
            columns[estimator.name] = _cells(estimator.adjusted(frequencies, top).at(r))
    instances, held = int(counted.levels[0].count.sum()), trial.instances if trial else 0
    return AdjustedCounts(instances, held, n.tolist(), _cells(truth), columns)


def _cells(numbers: Floats) -> list[float | None]:
    return [None if np.isnan(number) else number for number in numbers.tolist()]


def _write(output: PathName, counted: Counts, vocabulary: Vocabulary) -> None:
    levels = counted.levels
    orders = offsets_of(np.array([level.entries for level in levels]))
    kind = offset_type(orders[-1])
    starts = [(level.start[:-1] + orders[d]).astype(kind) for d, level in enumerate(levels) if d]
    start = np.concatenate([*starts, orders[-1:].astype(kind)])
    value = np.concatenate([level.value for level in levels])
    count = np.concatenate([level.count for level in levels])
    count[BEGIN] = count[END]
    with open_output(output) as file:
        write_counts(file, orders, start, value, count, vocabulary)
