"""Back-tests of the advice on which data to buy.

python -m benchmarks.buying [chosen] [budget] [sources] [labels] [pool]

`labels` needs cleanlab.
"""

import re
import sys

import numpy as np

import enuf
from benchmarks.harness import DATA, ENUF, SCRATCH, header, row, run
from benchmarks.learners import LABELLED, frame, sets, simulated_texts
from enuf.buying.saving import grow
from enuf.buying.suspects import likely_wrong
from enuf.labelled.training import columns_of, dataset_of


def classified():
    """Each set with classes: its name, its rows, and the same as a dataset."""
    for name, path, _ in sets():
        if "regression" not in name:
            yield name, frame(path), dataset_of(columns_of(enuf.read_table(path), "label", {}), {})


def chosen():
    """From a tenth of the pool, labels are chosen until they match those of a random half."""
    print("\n| Set | Learner | Error to reach | Chosen labels for each random one | Forecast |")
    print("|---|---|--:|--:|--:|")
    found = []
    for name, rows, dataset in classified():
        order = np.random.default_rng(1).permutation(len(rows))
        test, pool = np.split(order, [len(rows) // 4])
        start = len(pool) // 10
        pilot = enuf.forecast(rows.iloc[pool[:start]], label="label", metric="error")
        goal = pilot.metrics["error"].forecast[0].value
        plan = enuf.forecast(rows.iloc[pool[:start]], label="label", target=("error", goal))
        told = plan.plan.chosen and plan.plan.chosen / (plan.target.instances - start)
        learner = next(each for each in dataset.learners if each.name == pilot.learner)

        def error(have, learner=learner, test=test, dataset=dataset):
            return dataset.goal.metrics["error"].of(dataset.outcome(learner, have, test, 0))

        rest, half = pool[start:], len(pool) // 2 - start
        wanted = np.mean([error(np.append(pool[:start], it)) for it in (rest[:half], rest[-half:])])
        have, errors = pool[:start], [error(pool[:start])]
        while errors[-1] > wanted and len(have) + half // 8 < len(pool):
            have = grow(dataset, learner, have, pool, half // 8, 0)
            errors.append(error(have))
        used = len(errors) - 1 - np.interp(wanted, errors[:-3:-1], [0, 1][: len(errors)])
        found.append((used / 8, told or np.nan))
        print(
            f"| {name} | {learner.name} | {wanted:.2%} | {used / 8:.2f} | {found[-1][1]:.2f} |",
            flush=True,
        )
    measured, told = np.array(found).T
    off = np.exp(np.nanmedian(np.abs(np.log(told / np.maximum(measured, 0.01)))))
    print(
        f"\nMedian {np.median(measured):.2f}, worst {measured.max():.2f}; "
        f"the forecast is off by {off:.2f}"
    )


def budget():
    """The pilot has unequal classes, and the budget doubles it."""
    print("\n| Set | Macro-F1 before | Proportional | Equal | The split |\n|---|--:|--:|--:|--:|")
    for name in "text/banking77", "text/questions", "tables/letter", "tables/splice":
        rows, scores = frame(LABELLED / f"{name}.csv.gz"), []
        rows = rows[rows.groupby("label").label.transform("size") >= 100].reset_index(drop=True)
        options = {"metric": "macro_f1"}
        dataset = dataset_of(columns_of(enuf.read_table(rows), "label", options), options)
        for seed in range(5):
            random, label = np.random.default_rng(seed), dataset.goal.labels.values
            test, pool = np.split(random.permutation(len(rows)), [len(rows) // 4])
            stock = [pool[label[pool] == each] for each in range(len(dataset.goal.names))]
            shares = random.permutation(np.geomspace(0.02, 0.25, len(stock)))
            have = np.maximum(shares * np.minimum(list(map(len, stock)), 400), 3).astype(int)

            def rows_of(counts, stock=stock):
                return np.concatenate([it[:count] for it, count in zip(stock, counts, strict=True)])

            found = enuf.forecast(
                rows.iloc[np.sort(rows_of(have))],
                label="label",
                by="label",
                budget=int(have.sum()),
                **options,
            )
            ours = np.array(
                [{it.name: it.buy for it in found.slices}[it] for it in dataset.goal.names]
            )
            learner = next(each for each in dataset.learners if each.name == found.learner)
            outcomes = (
                dataset.outcome(learner, rows_of(have + more), test, 0)
                for more in (0, have, round(have.mean()), ours)
            )
            scores.append(list(map(dataset.goal.metrics["macro_f1"].of, outcomes)))
        print(
            f"| {name} | {' | '.join(f'{it:.1%}' for it in np.mean(scores, axis=0))} |", flush=True
        )


def sources():
    """Each genre of Brown in turn is the test. The pilot has half of every other genre's files."""
    genres = {}
    for path in sorted((DATA / "brown").glob("c[a-r][0-9][0-9]")):
        genres.setdefault(path.name[1], []).append(re.sub(r"/\S+", "", path.read_text().lower()))
    hits = []
    for genre, test in genres.items():
        others = [it for name, it in genres.items() if name != genre and len(it) >= 16]
        pilot, options = [it[::2] for it in others], {"order": 2, "vocab_size": 10**6}
        first = enuf.forecast(*pilot, test=test, by="source", **options).slices[0].name
        # The truth is what eight more files of about 2,000 words gain.
        bits = [
            enuf.train(*pilot, it[1::2][:8], **options).score(test).cross_entropy for it in others
        ]
        hits.append(int(first.split()[-1]) - 1 in np.argsort(bits)[:2])
    print(f"\nThe source ranked first is among the best two for {sum(hits)} of {len(hits)} genres")


def labels():
    """A tenth of the labels are changed at random. Both lists come from the same probabilities."""
    from cleanlab.filter import find_label_issues

    print("\n| Set | Precision | cleanlab's | Recall | cleanlab's |\n|---|--:|--:|--:|--:|")
    for name, rows, _ in classified():
        random, rows, options = np.random.default_rng(0), rows[:8000], {"metric": "log_loss"}
        names, label = np.unique(rows.label.astype(str), return_inverse=True)
        changed = random.random(len(rows)) < 0.1
        rows = rows.assign(
            label=names[(label + changed * random.integers(1, len(names), len(rows))) % len(names)]
        )
        dataset = dataset_of(columns_of(enuf.read_table(rows), "label", options), options)
        tested, outcome = dataset.held_out(dataset.learners[min(len(dataset.learners) - 1, 3)], 0)
        ours = likely_wrong(outcome.probabilities, outcome.truth)
        theirs = find_label_issues(outcome.truth, outcome.probabilities.astype(float), n_jobs=1)
        hits = [changed[tested][it] for it in (ours, theirs)]
        figures = [*map(np.mean, hits), *(it.sum() / changed.sum() for it in hits)]
        print(f"| {name} | {' | '.join(f'{it:.0%}' for it in figures)} |", flush=True)


def pool():
    header("Choosing rows to label")
    texts, model = SCRATCH / "simulated_texts-1000000-20.csv", SCRATCH / "pool.enuf"
    if not texts.exists():
        simulated_texts(10**6, 20, texts)
    enuf.train(frame(texts)[:5000], label="label", output=model)
    command = f"{ENUF} select {texts} --improve {model} --keep 5000 -o {SCRATCH / 'chosen.csv'}"
    row("5,000 of a million texts of 20 words", run(command, 1))


if __name__ == "__main__":
    for name in sys.argv[1:] or ["chosen", "budget", "sources", "labels", "pool"]:
        globals()[name]()
