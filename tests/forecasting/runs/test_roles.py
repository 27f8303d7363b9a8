"""Sizes, scores, settings, repeats and separate curves, as tools and people write them."""

import json

import numpy as np
import pytest

import enuf
from enuf.forecasting.runs.runs import read_runs

SIZES = [500, 1000, 2000, 4000]
GOOD = [0.612, 0.681, 0.729, 0.771]
POOR = [0.512, 0.553, 0.581, 0.602]
LOSS = [1.31, 1.07, 0.91, 0.79]
RUNS = list(zip(SIZES, GOOD, POOR, LOSS, strict=True))


def lines(header, *forms):
    """A row of each form for each size: {n} is the size, {a} and {b} scores, {loss} and {i}."""
    rows = [
        form.format(n=n, a=a, b=b, loss=loss, i=i, part=n / 4000, few=n // 50, k=n / 1000)
        for form in forms
        for i, (n, a, b, loss) in enumerate(RUNS)
    ]
    return "\n".join([header, *rows, ""])


@pytest.fixture
def read(tmp_path):
    def curves(text, name="runs.csv", **options):
        if isinstance(text, str):
            (tmp_path / name).write_text(text, "utf-8")
            text = tmp_path / name
        return {
            each.name: (each.curve.instances.tolist(), each.curve.values.round(9).tolist())
            for each in read_runs(text, **options).series
        }

    return curves


def at_sizes(curves, sizes=SIZES):
    return {name: (sizes, values) for name, values in curves.items()}


ONE, TWO = {"acc": GOOD}, {"acc[bert]": GOOD, "acc[cnn]": POOR}
TABLES = {
    "a model's width": (lines("hidden_size,n_train,acc", "{few}8,{n},{a}"), ONE),
    "settings": (lines("dropout,decay,mix,n,acc", "0.3,0.0{i},0.{i},{n},{a}"), ONE),
    "parts of the data": (lines("fraction,fraud,rows,acc", "{part},{few},{n},{a}"), ONE),
    "sizes in thousands": (lines("acc,examples", "{a},{k}k"), ONE),
    "thousands in the title": (lines("examples (k),acc", "{k},{a}"), ONE),
    "a version": (lines("n,acc,sklearn", "{n},{a},1.4.{i}"), ONE),
    "the test set's size": (lines("n_test,n_train,acc", "{few},{n},{a}"), ONE),
    "a frame's index": (lines(",patients,acc", "{i},{n},{a}"), ONE),
    "costs": (lines("n,acc,minutes,kWh", "{n},{a},{few}.37,{k}31"), ONE),
    "spreads": (lines("n,acc,acc_std,acc_min", "{n},{a},0.0{few}1,{b}"), ONE),
    "models": (lines("model,n,acc", "bert,{n},{a}", "cnn,{n},{b}"), TWO),
    "models and their sizes": (lines("params,arch,n,acc", "9,bert,{n},{a}", "2,cnn,{n},{b}"), TWO),
    "models in the runs' names": (lines("Name,n,acc", "bert-{n},{n},{a}", "cnn-{n},{n},{b}"), TWO),
    "models typed in two ways": (
        lines("model,n,acc", "bert,{n},{a}", "cnn,{n},{b}").replace("cnn,2", "CNN.,2"),
        TWO,
    ),
    "models in merged cells": (
        lines("model,n,acc", ",{n},{a}", ",{n},{b}")
        .replace(",500,0.6", "bert,500,0.6")
        .replace(",500,0.5", "cnn,500,0.5"),
        TWO,
    ),
    "a long table with two columns of values": (
        lines("metric,n,val_score,test_score", "f1,{n},{a},{b}"),
        {"val_score": GOOD, "test_score": POOR},
    ),
    "a score of unknown name": (
        lines("n,minutes,seed,quality", "{n},3.{few}1,1,{a}"),
        {"quality": GOOD},
    ),
    "a model that does not learn": (
        "n,bert,chance\n500,.612,.51\n1000,.681,.49\n2000,.729,.52\n4000,.771,.5\n",
        {"bert": GOOD, "chance": [0.51, 0.49, 0.52, 0.5]},
    ),
    "models whose names sound like settings": (
        lines("n,SVM,Random Forest (depth 3)", "{n},{a},{b}"),
        {"SVM": GOOD, "Random Forest (depth 3)": POOR},
    ),
    "a rank": (lines("n,acc,rank_acc", "{n},{a},{i}"), ONE),
    "models called runs": (lines("run,n,acc", "bert,{n},{a}", "cnn,{n},{b}"), TWO),
    "a setting that was crossed with size": (
        lines("params,tokens,acc", "9000,{n},{a}", "200,{n},{b}"),
        {"acc[params=9000]": GOOD, "acc[params=200]": POOR},
    ),
    "a long table of scores": (
        lines("metric,n,value", "f1,{n},{a}", "log_loss,{n},{loss}"),
        {"f1": GOOD, "log_loss": LOSS},
    ),
    "a long table of splits": (
        lines("split,n,acc", "train,{n},0.9{i}", "test,{n},{a}"),
        {"test acc": GOOD},
    ),
    "Keras": (lines("n,acc,val_acc", "{n},0.9{i},{a}"), {"val_acc": GOOD}),
    "a column for each fold": (lines("n,fold1,fold2", "{n},{a},{a}"), {"score": GOOD}),
    "a column for each model": (lines("n,bert,cnn", "{n},{a},{b}"), {"bert": GOOD, "cnn": POOR}),
    "checkpoints": (
        lines("n,epoch,acc", "{n},1,0.3{i}", "{n},2,{b}", "{n},3,{a}"),
        ONE,
    ),
    "MLflow's search_runs": (
        lines(
            "run_id,status,start_time,metrics.training_loss,metrics.val_f1,params.max_depth,"
            "params.n_estimators,params.train_size,params.model,tags.mlflow.runName",
            "a{i}f9c,FINISHED,2024-05-0{i} 10:00,0.1{i},{a},8,100,{n},forest,calm-ape-{few}",
            "e{i}77b,FINISHED,2024-06-0{i} 10:00,0.2{i},{b},,,{n},linear,bold-owl-{few}",
        ),
        {"metrics.val_f1[forest]": GOOD, "metrics.val_f1[linear]": POOR},
    ),
    "a chart from Weights & Biases": (
        lines(
            '"n_train","bert - acc","bert - acc__MIN","bert - acc__MAX","cnn - acc"',
            '"{n}","{a}","{a}","{a}","{b}"',
        ),
        {"bert - acc": GOOD, "cnn - acc": POOR},
    ),
    "Lightning's metrics.csv": (
        lines(
            "epoch,step,samples_seen,lr-Adam,train_loss_step,val_acc_epoch",
            "0,{few},{n},0.00{i}1,{loss},",
            "0,{few},{n},,,{a}",
        ),
        {"val_acc_epoch": GOOD},
    ),
    "a spreadsheet typed by hand": (
        "Labelled examples,Accuracy,Notes\n500,0.612 ± 0.02,first try\n1k,0.681 (0.01),\n"
        '"2,000",**0.729**,\nall (4000),0.771,best so far\n8k,TBD,\n',
        {"Accuracy": GOOD},
    ),
    "sizes across, as in a paper": (
        "Model,500,1k,2k,4k\nbert,{},{},{},{}\ncnn,{},{},{},{}\n".format(*GOOD, *POOR),
        {"score[bert]": GOOD, "score[cnn]": POOR},
    ),
}


@pytest.mark.parametrize("case", TABLES)
def test_each_column_finds_its_role(case, read):
    text, expected = TABLES[case]
    assert read(text) == at_sizes(expected)


PRINTED = {
    "Markdown": "# Results\n\n" + lines("| n | acc |\n|--:|:--|", "| {n} | {a} |") + "\nGood.\n",
    "Prodigy": "Training 4 times with 25%, 50%\n\n" + lines("n   acc\n--  ---", "{n}  {a} ▲"),
    "tabs": lines("n\tacc", "{n}\t{a}"),
    "commas": lines("n, acc", "{n}, {a}"),
    "titles with spaces": lines("train size   acc", "{n}    {a}"),
}


@pytest.mark.parametrize("case", PRINTED)
def test_printed_tables(case, read):
    assert read(PRINTED[case], "runs.txt") == at_sizes(ONE)


def test_a_printed_row_that_does_not_fit_is_not_lost(read):
    with pytest.raises(enuf.DataError, match="line 4: 3 columns, not 2"):
        read("n acc\n1 0.1\n2 0.2\n4 0.3 best\n8 0.4\n", "runs.txt")


def records(scores):
    return [{"n": n, "acc": score} for n, score in zip(SIZES, scores, strict=True)]


def by_size(scores):
    return dict(zip(SIZES, scores, strict=True))


FOLDS = np.array(GOOD)[:, None] + [-0.01, 0, 0.01]
NESTED = {
    "a trainer's state": ({"step": 9, "log_history": records(GOOD), "args": {"lr": 1}}, ONE),
    "runs by name": ({f"A_{it['n']}": it for it in records(GOOD)}, ONE),
    "runs by size": (by_size([{"acc": each} for each in GOOD]), ONE),
    "runs by model": ({"bert": records(GOOD), "cnn": records(POOR)}, TWO),
    "scores by model and size": (
        {"bert": by_size(GOOD), "cnn": by_size(POOR)},
        {"score[bert]": GOOD, "score[cnn]": POOR},
    ),
    "columns": ({"model": "cnn", "n": SIZES, "acc": GOOD}, ONE),
    "folds by size": (by_size(FOLDS.tolist()), {"score": GOOD}),
    "columns of folds": (
        {"train_sizes": SIZES, "train_scores": [[1, 1]] * 4, "test_scores": FOLDS.tolist()},
        {"test_scores": GOOD},
    ),
}


@pytest.mark.parametrize("case", NESTED)
def test_nested_runs_in_python_and_in_json(case, read):
    source, expected = NESTED[case]
    assert read(source) == read(json.dumps(source, indent=1), "runs.json") == at_sizes(expected)


def test_columns_may_be_any_iterables(read):
    scores = by_size(GOOD)
    assert read({"x": scores.keys(), "acc": iter(scores.values())}) == at_sizes(ONE)


def test_what_learning_curve_gives(read):
    sizes, training = np.array(SIZES), np.full((4, 3), 0.95)
    for source in (sizes, FOLDS), list(zip(sizes, FOLDS, strict=True)), (sizes, training, FOLDS):
        assert read(source) == at_sizes({"score": GOOD})
    (series,) = read_runs((sizes, training, FOLDS)).series
    assert series.training.values == pytest.approx([0.95] * 4)
    assert series.curve.noise == pytest.approx(0.01 / 3**0.5)


@pytest.mark.parametrize("name", ["seed", "fold", "run", "rs", "random_state"])
def test_repeats_are_averaged_within_each_model(name):
    random = np.random.default_rng(0)
    rows = [
        {"model": model, name: repeat, "n": n, "acc": score + random.normal(0, 0.004)}
        for model, scores in (("bert", GOOD), ("cnn", POOR))
        for repeat in (41, 42, 43)
        for n, score in by_size(scores).items()
    ]
    bert, cnn = read_runs(rows).series
    assert (bert.model, cnn.model) == ("bert", "cnn")
    assert [*bert.curve.values, *cnn.curve.values] == pytest.approx(GOOD + POOR, abs=0.008)


def test_who_ran_it_does_not_make_a_curve():
    random = np.random.default_rng(0)
    rows = [
        {"n": n, "user": str(random.choice(["ann", "bob"])), "acc": acc + random.normal(0, 0.004)}
        for n, acc in [*by_size(GOOD).items()] * 4
    ]
    assert [each.name for each in read_runs(rows).series] == ["acc"]


def test_sizes_may_be_the_index_of_a_frame(read, peer):
    frame = peer("pandas").DataFrame(records(GOOD))
    assert read(frame.set_index("n")) == read(frame.groupby("n")["acc"].mean()) == at_sizes(ONE)


def test_by_names_the_curves(read):
    text = lines("seed,n,acc", "1,{n},{a}", "2,{n},{b}")
    assert read(text, by="seed") == at_sizes({"acc[seed=1]": GOOD, "acc[seed=2]": POOR})


@pytest.mark.parametrize(
    ("title", "cells", "sizes", "noun"),
    [
        ("data", "25% 50% 100%", [25, 50, 100], "percent of the data"),
        ("train_size", "0.025 0.250 1.000", [2.5, 25, 100], "percent of the data"),
        ("tokens", "500k 1.5M 2B", [5e5, 1.5e6, 2e9], "tokens"),
        ("hours", "0.5 10 80", [0.5, 10, 80], "hours"),
        ("audio", "1h 10h 100h", [1, 10, 100], "h"),
    ],
)
def test_sizes_as_people_write_them(title, cells, sizes, noun):
    found = enuf.forecast(curve={title: cells.split(), "wer": [38.8, 27.1, 12.9]})
    assert [point.instances for point in found.metrics["wer"].curve] == sizes
    assert (found.instances, found.noun) == (sizes[-1], noun)


REFUSED = {
    "epoch, .* --size|epoch does, .* --size": lines("epoch,train_MAE,val_MAE", "{few},{a},{b}"),
    "could be sites, patients; choose with --size": lines("sites,patients,acc", "{few},{n},{a}"),
    "one of dropout is, name it with --score": lines("n,dropout", "{n},0.{i}"),
    "one of train_acc is, name it with --score": lines("n,train_acc", "{n},{a}"),
    "differ in lr, .* --by": lines("n,lr,acc", "{n},0.0{i}1,{a}", "{n},0.0{i}2,{b}"),
    "could be N, D": lines("N,D,loss", *(f"{{n}},{d}000,{d}.{{i}}" for d in (1, 4, 16))),
    "row 2, column 'acc': a fraction among": "n,acc\n1,0.61\n2,68\n4,73\n",
    "add a column that names the model": lines("n,acc", "{n},{a}", "{n},0.2{i}"),
    "one of trees, wins is, name it": "n,trees,wins\n1,100,5\n4,150,7\n16,300,8\n",
    "row 3, column 'loss': a score must be finite": "n,loss\n1,.5\n2,inf\n4,.3\n",
    "row 4, column 'n': 'full' is not a number": "n,acc\n1,.5\n2,.6\nfull,.7\n",
    "row 3, column 'acc': '0.6x' is not a number": "n,acc\n1,.5\n2,0.6x\n4,.7\n",
    "row 3, column 'data': '1 h' is not in min": "data,wer\n10 min,50\n1 h,30\n10 h,20\n",
}


@pytest.mark.parametrize("message", REFUSED)
def test_what_is_unclear_is_refused(message, read):
    with pytest.raises(enuf.EnufError, match=message):
        read(REFUSED[message])
