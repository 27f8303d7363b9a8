"""Every command's JSON, on small seeded inputs, against the stored answer and the Python verb.

After a change that is meant to move an answer, store it with `ENUF_PIN=1 pytest tests/pinned`.
"""

import inspect
import json
import os
import shlex
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import enuf
from enuf.cli import commands, main

STORED = Path(__file__).with_name("answers")
BINS = "--label y --bins word,kind --bins kind"
COMMANDS = {
    "bounds": "bounds --bins 500 --instances 2000 --target error=12%",
    "compare-text": "compare text --estimators katz,kneser-ney --orders 1,2",
    "compare-test": "compare text --test test.txt --estimators lidstone --lambda 0.1 --orders 2",
    "compare-chains": "compare rows.csv --label y --chain kind --chain 'word > kind'",
    "convert": "convert words.enuf -o out.arpa",
    "counts": "counts text --order 2",
    "demo": "demo many.jsonl",
    "forecast-text": "forecast text --target perplexity=2000 --cost 0.01",
    "forecast-lidstone": "forecast text --estimator lidstone --lambda 0.1 --order 2 --at 5",
    "forecast-one-file": "forecast test.txt --order 2 --top 3",
    "forecast-copies": "forecast text text/0.txt --order 2",
    "forecast-in-parts": "forecast many.jsonl --order 2 --memory 1M --threads 1",
    "forecast-bins": f"forecast rows.csv {BINS} --target error=15%",
    "forecast-grouped": f"forecast rows.csv {BINS} --group author --estimator witten-bell",
    "forecast-noise": f"forecast rows.csv {BINS} --noise 10% --floor 9%",
    "forecast-chosen-bins": "forecast rows.csv --label y --estimator mode",
    "forecast-sequence": "forecast tagged.txt --label tag --bins word,tag[-1] --bins word",
    "forecast-curve": "forecast --curve runs.csv --target accuracy=85%",
    "generate": "generate words.enuf -n 3 --max-tokens 8 --seed 2",
    "info": "info words.enuf",
    "info-classes": "info classes.enuf",
    "info-classifier": "info rows.enuf",
    "mix": "mix words.enuf other.enuf --tune test.txt -o out.enuf",
    "predict": "predict words.enuf '1 2' --top 3",
    "predict-rows": "predict rows.enuf new.csv",
    "prune": "prune words.enuf --size 3000 -o out.enuf",
    "score": "score words.enuf test.txt",
    "score-top": "score words.enuf test.txt --top 5",
    "score-sentences": "score words.enuf new.txt --per sentence",
    "score-rows": "score rows.enuf rows.csv",
    "select": "select test.txt --like text --keep 10 -o out.txt",
    "system": "system tagger --train tagged --forecast",
    "system-test": "system tagger --train tagged --test tagged.txt --forecast",
    "testsize": "testsize --score 90% --detect 2%",
    "train": "train text --order 2 --estimator katz --cutoff 3 -o out.enuf",
    "train-rows": f"train rows.csv {BINS} -o out.enuf",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("pinned"), np.random.RandomState(0)

    def lines(count, spell=str):
        words = (3000 ** random.random_sample((count, 10)) ** 2).astype(int)
        return "".join(" ".join(map(spell, line)) + "\n" for line in words)

    def tagged(word):
        return f"w{word}/t{(word + (random.random_sample() < 0.1)) % 4}"

    files = {"test.txt": lines(300), "new.txt": lines(3), "tagged.txt": lines(200, tagged)}
    for number in range(30):
        files |= {f"text/{number}.txt": lines(20), f"tagged/{number}.txt": lines(15, tagged)}
    files["many.jsonl"] = "".join(json.dumps({"text": lines(12)}) + "\n" for _ in range(240))
    files["classes.txt"] = "".join(f"{word} c{word % 7}\n" for word in range(3000))
    words = (2000 ** random.random_sample(3000)).astype(int)
    labels = (words % 2) ^ (words % 8 < 2) ^ (random.random_sample(3000) < 0.1)
    rows = [f"w{w},k{w % 2},a{i % 70},{labels[i]}\n" for i, w in enumerate(words)]
    files["rows.csv"] = "".join(["word,kind,author,y\n", *rows])
    files["new.csv"] = "word,kind\nw1,k1\nw8,k0\nnew,k0\n"
    files["runs.csv"] = "examples,accuracy\n500,61.2\n1000,68.0\n2000,72.9\n4000,77.1\n"
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for command in (
            "train text -o words.enuf",
            "train many.jsonl -o other.enuf",
            "train text --classes classes.txt -o classes.enuf",
            f"train rows.csv {BINS} -o rows.enuf",
        ):
            assert main(shlex.split(command)) == 0
        yield folder


def printed(cli, name):
    run = cli(*shlex.split(COMMANDS[name]), "--json")
    assert run.status == 0, run.err
    found = [json.loads(line) for line in run.out.splitlines()]
    return found[0] if len(found) == 1 else found


def leaves(value, path=""):
    """Each number and text under its path. Two vary with the machine."""
    if isinstance(value, dict | list | tuple):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return {k: v for key, item in items for k, v in leaves(item, f"{path}/{key}").items()}
    return {} if "memory budget" in str(value) or path == "/worst_context" else {path: value}


def roughly(answer):
    """Rounding differs a little between machines."""
    return {
        path: pytest.approx(value, rel=1e-4, abs=1e-6) if type(value) in (int, float) else value
        for path, value in answer.items()
    }


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_gives_its_stored_answer(name, cli, folder):
    answer, path = leaves(printed(cli, name)), STORED / f"{name}.json"
    if os.environ.get("ENUF_PIN"):
        short = {k: float(f"{v:.7g}") if isinstance(v, float) else v for k, v in answer.items()}
        path.write_text(json.dumps(short) + "\n")
    assert answer == roughly(json.loads(path.read_text()))


ROWS = {"label": "y", "bins": ["word,kind", "kind"]}


def summary_of(model):
    return {"order": model.order, "ngrams": list(model.sizes)}


def as_lines(**columns):
    cells = zip(*(column.tolist() for column in columns.values()), strict=True)
    return [dict(zip(columns, row, strict=True)) for row in cells]


def predicted_rows():
    made = enuf.predict("rows.enuf", "new.csv")
    return as_lines(label=made.labels, probability=made.probabilities, level=made.levels)


def mixed():
    mixture = enuf.mix("words.enuf", "other.enuf", tune="test.txt")
    return {"order": mixture.order, "words": len(mixture.vocabulary), "weights": mixture.weights}


def pruned():
    model = enuf.prune("words.enuf", size=3000)
    return summary_of(model) | model.training["entropy_pruning"]


def trained():
    model = enuf.train("text", order=2, estimator="katz", cutoff=3)
    return summary_of(model) | model.training


VERBS = {
    "testsize": lambda: enuf.testsize(score=0.9, detect="2%"),
    "bounds": lambda: enuf.bounds(bins=500, instances="2k", target="error=12%"),
    "compare-test": lambda: enuf.compare(
        "text", test="test.txt", estimator="lidstone", lambda_=0.1, order=2
    ),
    "compare-chains": lambda: enuf.compare("rows.csv", label="y", chains=["kind", "word > kind"]),
    "convert": lambda: summary_of(enuf.convert("words.enuf", output="out.arpa")),
    "counts": lambda: enuf.counts("text", order=2),
    "demo": lambda: enuf.demo("many.jsonl"),
    "forecast-lidstone": lambda: enuf.forecast(
        "text", estimator="lidstone", lambda_=0.1, order=2, at=5
    ),
    "forecast-noise": lambda: enuf.forecast("rows.csv", **ROWS, noise=0.1, floor=0.09),
    "forecast-curve": lambda: enuf.forecast(curve="runs.csv", target="accuracy=85%"),
    "generate": lambda: enuf.generate("words.enuf", 3, max_tokens=8, seed=2),
    "info": lambda: enuf.info("words.enuf"),
    "info-classes": lambda: enuf.info("classes.enuf"),
    "info-classifier": lambda: enuf.info("rows.enuf"),
    "mix": mixed,
    "predict": lambda: [each._asdict() for each in enuf.predict("words.enuf", "1 2", top=3)],
    "predict-rows": predicted_rows,
    "prune": pruned,
    "score-top": lambda: enuf.score("words.enuf", "test.txt", top=5),
    "score-sentences": lambda: as_lines(**enuf.score("words.enuf", "new.txt", per="sentence").rows),
    "score-rows": lambda: enuf.score("rows.enuf", "rows.csv"),
    "select": lambda: enuf.select("test.txt", like="text", keep=10),
    "system-test": lambda: enuf.system("tagger", train="tagged", test="tagged.txt", forecast=True),
    "train": trained,
    "train-rows": lambda: enuf.train("rows.csv", **ROWS).info(),
}


@pytest.mark.parametrize("name", VERBS)
def test_a_command_prints_what_its_verb_returns(name, cli, folder):
    result = VERBS[name]()
    answer = leaves(result.to_dict() if hasattr(result, "to_dict") else result)
    assert answer == roughly(leaves(printed(cli, name)))


def test_every_command_is_compared_with_its_verb():
    assert {COMMANDS[name].split()[0] for name in VERBS} == set(commands.enuf.commands)


@pytest.mark.parametrize(
    ("command", "call"),
    [
        ("train rows.csv --label y --order 5 -o m.enuf", partial(enuf.train, label="y", order=5)),
        ("train text --bins a -o m.enuf", partial(enuf.train, bins="a")),
        ("forecast rows.csv --label y --top 5", partial(enuf.forecast, label="y", top=5)),
        ("score rows.enuf rows.csv --lower", lambda _: enuf.score("rows.enuf", "x", lower=True)),
        ("mix a b --field x -o m.enuf", partial(enuf.mix, "a", field="x")),
    ],
)
def test_both_refuse_an_option_that_does_not_apply(command, call, cli, folder):
    with pytest.raises(enuf.UsageError, match="is not an option for") as refused:
        call("rows.csv")
    run = cli(*command.split())
    assert (run.status, run.err) == (2, f"enuf: --{refused.value}\n")


def test_a_misspelt_option_is_refused_and_editors_see_the_real_ones():
    with pytest.raises(enuf.UsageError, match="did you mean weights"):
        enuf.mix("a", "b", wieghts=[0.9, 0.1])
    assert {"label", "lambda_", "curve"} < set(inspect.signature(enuf.forecast).parameters)
