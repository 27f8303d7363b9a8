"""How far off are the forecasts? Prints the tables of docs/accuracy.md.

    python -m benchmarks.backtest [REPORT|CHOICE]

The first run measures the pilots, which takes ten minutes of one core. Later runs take a
minute. No method or constant was chosen on the REPORT corpora.
"""

import sys

import numpy as np
import pandas as pd

from benchmarks.backtest_rivals import RIVALS, fit_power_law
from benchmarks.backtest_trials import trials
from enuf.forecasting.crossover import first_crossing
from enuf.forecasting.extrapolating.error import project_error
from enuf.forecasting.extrapolating.projection import FACTORS
from enuf.forecasting.extrapolating.unseen import project_unseen
from enuf.forecasting.measuring.pilot import FEW_DOCUMENTS, TINY
from enuf.forecasting.tasks.text import project_text

# Each column's title, and what turns a miss into its unit.
COLUMNS = {
    "error": ("Error (points)", 100),
    "cross_entropy": ("Cross-entropy (bits)", 1),
    "unseen": ("Unseen rates (points)", 100),
    "word_types": ("Word types (%)", None),
}
SCALES = (10, 30, 100)
OURS, SAME_CURVE = "enuf", "Power law on enuf's curve"


def projections(trial):
    evidence = trial.evidence
    if trial.kind == "table":
        empty = project_unseen("", evidence.curves["empty_bins"], evidence.pilot)
        return {"error": project_error(evidence, trial.floor), "empty_bins": empty}
    found = project_text(evidence)
    if trial.task.startswith("letters"):  # the alphabet is soon known, which would flatter us
        del found["unseen_words"], found["word_types"]
    return found


def is_ample(trial):
    """Whether the pilot was large enough for enuf to give no warning about its size."""
    pilot = trial.evidence.pilot
    return pilot.instances >= TINY and pilot.documents >= FEW_DOCUMENTS and not pilot.was_cut


def size_miss(line, truth, instances, size):
    """The factor by which a line misjudges the size that reaches the truth. Never counts as 100."""
    needed = first_crossing(FACTORS * instances, line - truth)
    return min(np.exp(abs(np.log(needed / size))), 100) if needed else 100


def results(role):
    rows = []
    for trial in trials(role):
        size, truths = trial.truths[0]
        factor = size / trial.instances
        for metric, projection in projections(trial).items() if trial.scale in SCALES else ():
            truth, ahead = truths[metric], projection.at(factor)
            column = metric if metric in COLUMNS else "unseen"
            unit = COLUMNS[column][1] or 100 / truth
            guesses = {name: rival(trial, metric, size) for name, rival in RIVALS.items()}
            row = {"column": column, "metric": metric, "corpus": trial.corpus, "scale": trial.scale}
            if not projection.rising:
                guesses[SAME_CURVE] = fit_power_law(projection.curve, size)
                law = fit_power_law(trial.usual[metric], FACTORS * trial.instances)
                row["size"] = size_miss(projection.value, truth, trial.instances, size)
                row["power law's size"] = size_miss(law, truth, trial.instances, size)
            guesses[OURS] = ahead.value
            row |= {name: abs(it - truth) * unit for name, it in guesses.items() if it is not None}
            row["today's value"] = projection.curve.noise * np.sqrt(2 / np.pi) * unit
            row["inside"] = ahead.low - 1e-9 <= truth <= ahead.high + 1e-9
            # The truth at 2x is for other documents than the pilot's, whose own types are exact.
            if trial.scale == 10 and metric != "word_types":
                twice, truth = projection.at(2), trial.truth(metric, [2])[0]
                row["inside at 2x"] = twice.low - 1e-9 <= truth <= twice.high + 1e-9
            row["half"] = (ahead.high - ahead.low) / 2 * unit
            rows.append(row | {"contiguous": trial.contiguous, "ample": is_ample(trial)})
    return pd.DataFrame(rows)


def show(title, corner, rows):
    """A Markdown table, from each row's name to its cells by column."""
    print(f"\n### {title}\n")
    columns = list(next(iter(rows.values())))
    print(f"| {' | '.join([corner, *columns])} |\n|---|{'--:|' * len(columns)}")
    for name, cells in rows.items():
        print(f"| {' | '.join([name, *cells.values()])} |")


def by_scale(table, summary, scales=SCALES):
    """For each column, a summary of its rows at each scale."""
    cells = {}
    for column, (title, _) in COLUMNS.items():
        parts = (table[(table.column == column) & (table.scale == scale)] for scale in scales)
        cells[title] = " / ".join(
            it for part in parts if len(part) and "nan" not in (it := summary(part))
        )
    return cells


def figure(value):
    return f"{value:.2f}" if value < 1 else f"{value:.1f}" if value < 20 else f"{value:.0f}"


def uncertainty(pilots):
    """The 90% interval of our miss over the power law's, by resampling whole corpora."""
    ours, theirs = pilots.groupby("corpus")[[OURS, "Power law"]].sum().to_numpy().T
    drawn = np.random.default_rng(0).integers(len(ours), size=(2000, len(ours)))
    low, high = np.quantile(ours[drawn].sum(axis=1) / theirs[drawn].sum(axis=1), [0.05, 0.95])
    return f"{low:.2f} to {high:.2f}"


def main(role="REPORT"):
    table = results(role)
    random, contiguous = table[~table.contiguous], table[table.contiguous]
    methods = [*RIVALS, SAME_CURVE, OURS]

    def misses(pilots, names):
        return {
            name: by_scale(pilots, lambda part, name=name: figure(part[name].mean(skipna=True)))
            for name in names
        }

    def ratio(pilots):
        return by_scale(pilots, lambda it: f"{it[OURS].mean() / it['Power law'].mean():.2f}")

    def intervals(pilots):
        return {
            "Inside the interval": by_scale(pilots, lambda it: f"{it.inside.mean():.0%}"),
            "Median half-width": by_scale(pilots, lambda it: figure(it.half.median())),
        }

    share = "enuf's miss over the power law's"
    show(
        "Random pilots",
        "10x / 30x / 100x",
        misses(random, methods) | {share: ratio(random)} | intervals(random),
    )
    for title, pilots in (("Ample random", random[random.ample]), ("Contiguous", contiguous)):
        rows = misses(pilots, ["Power law", OURS]) | {share: ratio(pilots)}
        show(f"{title} pilots", "10x / 30x / 100x", rows | intervals(pilots))
    closer = {
        "The ratio's 90% interval at 10x": by_scale(
            random.dropna(subset="Power law"), uncertainty, [10]
        ),
        "Inside the interval at 2x": by_scale(
            random, lambda it: f"{it['inside at 2x'].astype(float).mean():.0%}", [10]
        ),
    }
    show("Random tenths", "", closer)
    sizes = {
        name: by_scale(random, lambda it, key=key: f"{it[key].median():.2f}", [10])
        for name, key in (("Power law", "power law's size"), (OURS, "size"))
    }
    noise = by_scale(random, lambda it: figure(it["today's value"].mean()), [10])
    show("The size for a target 10x away", "Median factor off", sizes)
    show("Sampling noise in today's value", "10x", {"Mean miss": noise})

    corpora = {}
    for corpus, part in random.groupby("corpus"):
        pairs = by_scale(
            part, lambda it: f"{figure(it[OURS].mean())} ({figure(it['Power law'].mean())})", [10]
        )
        corpora[corpus] = {
            "Forecasts": f"{len(part):,}",
            "Inside": f"{part.inside.mean():.0%}",
            "Inside at 10x": f"{part[part.scale == 10].inside.mean():.0%}",
        } | {title: cell for title, cell in pairs.items() if "types" not in title}
    show("By corpus: coverage, and our miss (the power law's) at 10x", "Corpus", corpora)
    ten = random[random.scale == 10]
    print(
        f"\nOf {len(random):,} intervals from random pilots, {random.inside.mean():.1%} hold the "
        f"truth: {ten['inside at 2x'].mean():.1%} at 2x, {ten.inside.mean():.1%} at 10x and "
        f"{random[random.scale == 100].inside.mean():.1%} at 100x. Over all metrics, the size "
        f"for a target 10x away is off by a median factor of {ten['size'].median():.2f}."
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
