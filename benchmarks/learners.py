"""The default forecast of labelled data, beside scikit-learn and CRFsuite.

python -m benchmarks.learners [loss] [entities] [tenths] [speed] [scale]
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


def tenths():
    """The whole set's own result is the truth, and the target."""
    print("\n| Set | Metric | Truth | Forecasts from five tenths | Inside | Out of reach |")
    print("|---|---|--:|--:|--:|--:|")
    trials, sentences = [], np.array(_sentences(), object)
    blocks = np.arange(len(sentences)) * 250 // len(sentences)
    for name, path, _ in [*sets(), ("entities/spanish", SPANISH, None)]:
        label = "2" if path == SPANISH else "label"
        metric, whole = next(iter(enuf.forecast(path, label=label).metrics.items()))
        rows, own = None if path == SPANISH else frame(path), []
        for first in range(5):
            tenth = (
                _as_file(sentences[blocks % 10 == first], "tenth")
                if rows is None
                else rows[first::10]
            )
            ahead = enuf.forecast(tenth, label=label, at=10).metrics.get(metric)
            asked = enuf.forecast(tenth, label=label, at=10, target=(metric, whole.now))
            (ahead,) = (ahead or asked.metrics[metric]).forecast
            is_lost = asked.target.verdict in ("unknown", "unreachable") and not asked.target.low
            own.append(
                (
                    ahead.value,
                    ahead.low <= whole.now <= ahead.high,
                    is_lost,
                    asked.target.instances is None,
                )
            )
        values, inside, lost, _ = np.array(own).T
        cells = (
            f"{whole.show(whole.now)} | {whole.show(values.min())} to {whole.show(values.max())}"
        )
        print(
            f"| {name} | {metric} | {cells} | {inside.sum():.0f} | {lost.sum():.0f} |", flush=True
        )
        trials += own
    _, inside, lost, unsized = np.mean(trials, axis=0)
    print(f"\nInside {inside:.0%}; out of reach {lost:.1%}; given no size {unsized:.1%}")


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
            call(lambda path=path: enuf.forecast(path, label="label"), 2),
            peer,
            theirs,
        )
        row(f"{name}, command", run(f"{ENUF} forecast {path} --label label", 1), peer, theirs)


def _texts(rows, classes, path):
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


def _table(rows, classes, path):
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
        (_texts, 10**6, 20),
        (_table, 10**6, 3),
        (_texts, 200_000, 5000),
        (_table, 100_000, 5000),
    ]:
        path = SCRATCH / f"{make.__name__}-{rows}-{classes}.csv"
        if not path.exists():
            make(rows, classes, path)
        title = (
            f"{rows:,} rows of {'text' if make is _texts else '20 columns'}, {classes:,} classes"
        )
        row(title, run(f"{ENUF} forecast {path} --label label", 1))


if __name__ == "__main__":
    for name in sys.argv[1:] or ["loss", "entities", "tenths", "speed", "scale"]:
        globals()[name]()
