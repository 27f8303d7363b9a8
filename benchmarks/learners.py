"""The default forecast of labelled data, beside scikit-learn and CRFsuite.

python -m benchmarks.learners [loss] [entities] [tenths] [seeds] [speed] [scale]
"""

import runpy
import sys

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold, learning_curve

import enuf
from benchmarks.harness import DATA, ENUF, SCRATCH, Timing, call, header, row, run
from enuf.metrics.metric import Outcome
from enuf.metrics.registry import METRICS

LABELLED = DATA / "labelled"
FOLDS = KFold(5, shuffle=True, random_state=0)
SPANISH = LABELLED / "entities" / "spanish.conll.gz"


def sets():
    """Each set's name, its file, and the reference pipelines' least loss on FOLDS."""
    best = pd.read_csv(LABELLED / "reference.tsv", sep="\t").groupby("set", sort=False).loss.min()
    return [(name, LABELLED / f"{name}.csv.gz", least) for name, least in best.items()]


def frame(path):
    return pd.read_csv(path, keep_default_na=False, na_values=[""])


def loss():
    print("\n| Set | Rows | Learner | Error or RMSE | scikit-learn's best | Ratio |")
    print("|---|--:|---|--:|--:|--:|")
    ratios = {}
    for name, path, least in sets():
        rows, losses, learners = frame(path), [], []
        for training, test in FOLDS.split(rows):
            model = enuf.train(rows.iloc[training], label="label")
            found = model.evaluate(rows.iloc[test])
            losses.append(found.metrics["rmse"] if found.error is None else found.error)
            learners.append(model.info().get("learner", "bins"))
        ratios[name], usual = np.mean(losses) / least, max(learners, key=learners.count)
        cells = f"{len(rows):,} | {usual} | {np.mean(losses):.4g} | {least:.4g}"
        print(f"| {name} | {cells} | {ratios[name]:.2f} |", flush=True)
    logs = np.log(pd.Series(ratios))
    print(f"\nGeometric mean {np.exp(logs.mean()):.3f}", end="; ")
    print(f"without nursery {np.exp(logs.drop('tables/nursery').mean()):.3f}")


def _sentences():
    table = enuf.read_table(SPANISH)
    pairs = np.array([table.texts(name) for name in table.names], object).T
    return np.split(pairs, table.sentences[1:])


def _as_file(sentences, name):
    lines = ("".join(f"{word} {tag}\n" for word, tag in each) for each in sentences)
    (path := SCRATCH / f"{name}.conll").write_text("\n".join(lines), "utf-8")
    return path


def _crfsuite(training, test):
    """With the features and settings of its tutorial, but for the part of speech."""
    import pycrfsuite

    def features(words):
        own = [[f"w={it.lower()}", f"u={it.isupper()}", f"t={it.istitle()}"] for it in words]
        edged = [["start"], *own, ["end"]]
        return [
            [*own[at], "bias", f"3={it[-3:]}", f"2={it[-2:]}", f"d={it.isdigit()}"]
            + [f"{side}:{each}" for side in (0, 2) for each in edged[at + side]]
            for at, it in enumerate(words)
        ]

    trainer, path = pycrfsuite.Trainer(verbose=False), str(SCRATCH / "spanish.crfsuite")
    for each in training:
        trainer.append(features(each[:, 0]), each[:, 1])
    trainer.set_params({"c1": 0.1, "c2": 0.1, "max_iterations": 100})
    trainer.train(path)
    (tagger := pycrfsuite.Tagger()).open(path)
    said = [tag for each in test for tag in tagger.tag(features(each[:, 0]))]
    names, ids = np.unique([np.concatenate(test)[:, 1], said], return_inverse=True)
    opens = np.concatenate([np.arange(len(each)) == 0 for each in test])
    return METRICS["entity_f1"].of(Outcome(*ids.reshape(2, -1), tuple(names), opens=opens))


def entities():
    """Five contiguous folds, so that no article is in both parts."""
    sentences, scores = np.array(_sentences(), object), []
    for training, test in KFold(5).split(sentences):
        model = enuf.train(_as_file(sentences[training], "training"), label="2")
        ours = model.evaluate(_as_file(sentences[test], "test")).metrics["entity_f1"]
        scores.append((ours, _crfsuite(sentences[training], sentences[test])))
    print("\nSpanish entity F1: enuf {:.3f}, CRFsuite {:.3f}".format(*np.mean(scores, axis=0)))


def _power_law(metric, size):
    """Bounded least squares on the forecast's own curve, as in the public curves' protocol."""
    protocol = runpy.run_path(str(DATA / "curves" / "protocol.py"))
    sizes, values = np.array([(each.instances, each.value) for each in metric.curve]).T
    given = protocol["Run"](sizes, 1 - values if metric.rising else values, None, None)
    loss = protocol["pow3"](protocol["Case"](given, None, True, ""), np.array([size / sizes[-1]]))
    return 1 - loss[0] if metric.rising else loss[0]


def tenths():
    """The whole set's own result is the truth. Taken as a target, it must not be out of reach."""
    print(
        "\n| Set | Metric | Truth | Forecasts from five tenths | Inside | Miss over a power law's |"
    )
    print("|---|---|--:|--:|--:|--:|")
    trials, sentences = [], np.array(_sentences(), object)
    blocks = np.arange(len(sentences)) * 250 // len(sentences)
    for name, path, _ in [*sets(), ("entities/spanish", SPANISH, None)]:
        label, rows = ("2", None) if path == SPANISH else ("label", frame(path))
        metric, whole = next(iter(enuf.forecast(path, label=label).metrics.items()))
        sign, truth, own = -1 if whole.rising else 1, whole.now, []
        for first in range(5):
            tenth = (
                rows[first::10]
                if path != SPANISH
                else _as_file(sentences[blocks % 10 == first], "tenth")
            )
            found = enuf.forecast(tenth, label=label, at=(10, 1000)).metrics[metric]
            ahead, last = found.forecast
            misses = np.abs(np.array([ahead.value, _power_law(found, ahead.instances)]) - truth)
            never = (
                sign * it > sign * truth for it in ((last.low, last.high)[whole.rising], last.value)
            )
            own.append(
                (
                    ahead.value,
                    ahead.low <= truth <= ahead.high,
                    *never,
                    *misses,
                    whole.unit == "rate",
                )
            )
        values, inside, *_, ours, theirs, _ = np.array(own).T
        spread = f"{whole.show(values.min())} to {whole.show(values.max())}"
        cells = (
            f"{whole.show(truth)} | {spread} | {inside.sum():.0f} | {ours.sum() / theirs.sum():.2f}"
        )
        print(f"| {name} | {metric} | {cells} |", flush=True)
        trials += own
    _, inside, lost, unsized, ours, theirs, is_rate = np.array(trials).T
    print(
        f"\nInside {inside.mean():.0%}; out of reach {lost.mean():.1%}; "
        f"no even chance {unsized.mean():.0%}"
    )
    print(
        f"Rates miss by {ours @ is_rate / is_rate.sum():.2%}, "
        f"{ours @ is_rate / (theirs @ is_rate):.2f} of a power law's"
    )


def seeds():
    """On a tenth of each set, the size for an even chance of what four times that should give."""
    spreads = {}
    for name, path, _ in sets():
        rows = frame(path)[::10]
        metric, found = next(
            iter(enuf.forecast(rows, label="label", at=4, seed=10).metrics.items())
        )
        target = metric, found.forecast[0].value
        sizes = [
            enuf.forecast(rows, label="label", target=target, seed=it).target.instances or np.inf
            for it in range(10)
        ]
        spreads[name] = (
            max(sizes) / min(sizes),
            np.exp(np.abs(np.log(sizes / np.median(sizes))).max()),
        )
    print(
        "\n", pd.DataFrame(spreads, ["largest over least", "farthest from the median"]).T.round(2)
    )
    print("Medians:", np.median(list(spreads.values()), axis=0).round(2))


def speed():
    header("A whole forecast, beside learning_curve(n_jobs=2)")
    reference = runpy.run_path(str(LABELLED / "reference_learners.py"))["learners"]
    for name, path, _ in sets():
        X, y, pipelines = reference(path)
        chosen = [pipelines["svm"]] if "svm" in pipelines else pipelines.values()
        theirs = sum(
            (call(lambda it=it, X=X, y=y: learning_curve(it, X, y, n_jobs=2), 1) for it in chosen),
            Timing(0, 0),
        )
        peer = "The SVM" if "svm" in pipelines else "Three pipelines"
        row(
            f"{name}, call",
            call(lambda path=path: enuf.forecast(path, label="label"), 1),
            peer,
            theirs,
        )
        row(f"{name}, command", run(f"{ENUF} forecast {path} --label label", 1), peer, theirs)


def simulated_texts(rows, classes, path):
    """Twenty words from Zipf's law, of which a fifth lean to the class."""
    random = np.random.default_rng(0)
    label, words = (
        random.integers(classes, size=rows),
        (60_000 ** random.random((rows, 20))).astype(int),
    )
    words[:, ::5] = (words[:, ::5] + 37 * label[:, None]) % 60_000
    spelt = np.array(
        ["".join(random.choice(list("etaoinshrdlucmfw"), 3 + n % 6)) for n in range(60_000)], object
    )
    pd.DataFrame(
        {"text": list(map(" ".join, spelt[words])), "label": [f"c{it}" for it in label]}
    ).to_csv(path, index=False)


def simulated_table(rows, classes, path):
    random = np.random.default_rng(0)
    x, kinds = (
        random.normal(size=(rows, 14)).round(4),
        (200 ** random.random((rows, 6))).astype(int),
    )
    score = np.sin(2 * x[:, 0]) + x[:, 1] * x[:, 2] + kinds[:, 0] % 3 + random.normal(0, 0.5, rows)
    label = np.searchsorted(np.quantile(score, np.arange(1, classes) / classes), score)
    table = (
        pd.DataFrame(x)
        .add_prefix("x")
        .join(("k" + pd.DataFrame(kinds).astype(str)).add_prefix("kind"))
    )
    table.assign(label=[f"c{it}" for it in label]).to_csv(path, index=False)


def scale():
    header("Large data, simulated")
    for make, rows, classes in [
        (simulated_texts, 10**6, 20),
        (simulated_table, 10**6, 3),
        (simulated_texts, 200_000, 5000),
        (simulated_table, 100_000, 5000),
    ]:
        path = SCRATCH / f"{make.__name__}-{rows}-{classes}.csv"
        if not path.exists():
            make(rows, classes, path)
        kind = "text" if make is simulated_texts else "20 columns"
        title = f"{rows:,} rows of {kind}, {classes:,} classes"
        row(title, run(f"{ENUF} forecast {path} --label label", 1))


if __name__ == "__main__":
    for name in sys.argv[1:] or ["loss", "entities", "tenths", "seeds", "speed", "scale"]:
        globals()[name]()
