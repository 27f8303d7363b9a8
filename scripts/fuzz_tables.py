"""Targets for labelled data: python scripts/fuzz_tables.py TARGET... [--seconds 600] [--seed 0].

The driver, and what counts as a fault, are in fuzz.py.
"""

import io
import json
import random
import zipfile
from contextlib import suppress

from fuzz import ODD, TARGETS, main, target  # first, as it turns on Numba's bounds checks

# isort: split
import numpy as np
import openpyxl

import enuf
from enuf.base.container import read_container, write_container

TARGETS.clear()
ODD += b'; "" / _ # % [ ] { } : + > .. [-1] [1..2] null true 1e308 1e-320 1-2 1.1'.split()
ROWS = {"word": ["the", "cat", "sat", "a", "cat", ""] * 2, "tag": list("DNVDVN") * 2}
CLASSES = {"kind": {"cat": ["animal", "noun"], "sat": "verb"}}
BINS = [
    "word,tag[-1] > word:suffix2",
    "word:kind+word[-2..2]:lower",
    "word:shape:words,word[1]:step2",
]


def table(label, format=None):
    def read(path):
        rows = enuf.read_table(path, wanted=[label], format=format)
        for name in rows.names:
            with suppress(enuf.DataError):  # a nested list is not text
                assert len(rows.column(name).ids) == len(rows.texts(name)) == rows.rows
                rows.as_numbers(name), rows.as_times(name), rows.labels(name)
        with suppress(enuf.EnufError):
            enuf.Classifier(label=label).fit(rows).predict(rows)

    return read


@target(".csv")
def csv(_):
    plain = b'word,tag\ncat,N\n"a, b",D\n"two\nlines",V\n,N\n"say ""x""",\n'
    titled = b"Title\n\n" + plain.replace(b",", b";")
    return [plain, titled, plain.replace(b",", b"\t"), b"|word|tag|\n|-|-|\n|a|D|\n"], table("tag")


@target(".xlsx")
def xlsx(folder):
    """The sheet's XML is mutated, as a changed archive would only fail its checksum."""
    book, saved, sheet = openpyxl.Workbook(), io.BytesIO(), "xl/worksheets/sheet1.xml"
    for row in ["Title"], [], ["word", "tag", 3], ["cat", "N", 1.5], [7, True], [None, "V", "x"]:
        book.active.append(row)
    book.save(saved)
    whole = zipfile.ZipFile(saved)

    def read(path):
        with zipfile.ZipFile(packed := folder / f"packed-{path.name}", "w") as archive:
            for name in whole.namelist():
                archive.writestr(name, path.read_bytes() if name == sheet else whole.read(name))
        table("tag")(packed)

    return [whole.read(sheet).replace(b"><", b"> <")], read


@target(".jsonl")
def jsonl(_):
    lines = b'{"tag": "N", "n": 1 , "in": {"w": "a"} }\n{"tag": "V", "n": 2.5 , "in": null }\n'
    return [lines, b'[ {"tag": 1 , "w": [ 1 ] }, {"tag": "x", "w": "2020-01-01" } ]'], table("tag")


@target(".jsonl")
def exports(_):
    span = {"start": 0, "end": 3, "label": "X"}
    results = [{"type": "choices", "value": {"choices": ["a"]}}]
    results += [{"type": "labels", "value": span | {"labels": ["X"]}}]
    records = [
        {"text": "Ada left", "label": ["a", "b"], "Comments": []},
        {"text": "Ada left", "label": [[0, 3, "X"]]},
        {"text": "Ada left", "answer": "accept", "accept": ["a"], "meta": {"score": 1}},
        {"text": "Ada left", "answer": "accept", "spans": [span], "tokens": [span]},
        {"text": "Ada left", "topic": {"choices": ["a"]}, "annotation_id": 1, "lead_time": 2},
        {"tokens": ["Ada", "left"], "ner_tags": [1, 0], "id": 1},
    ]
    for result in results:
        done = [{"result": [result | {"from_name": "q", "to_name": "text"}]}]
        records.append({"annotations": done, "data": {"text": "Ada left"}})
    return [
        f"{json.dumps(record, separators=(' , ', ': '))}\n".encode() * 2 for record in records
    ], table("label")


@target(".txt")
def fasttext(_):
    return [b"__label__a one two\nthree __label__b __label__c\n"], table("label")


@target(".arff")
def arff(_):
    header = b"@relation r\n@attribute 'a b' string\n@attribute c {p,q}\n@data\n"
    return [header + b"x , p\n?,q\n", header + b"'it\\'s' , p\n{ 0 x , 1 q }\n"], table("label")


@target(".csv")
def cells(_):
    rows = [b"a;b;c;d;tag", b"$1,200.5;12 kg;31/01/2024 8:30 PM;Jan 5, 2024;Yes"]
    rows += [b"(3);7.5kg;1/2/24;2024-01-31T00:00Z;1.0", b"Total;19.5;;;"]
    return [b"\n".join(rows)], table("tag")


@target(".conllu")
def conllu(_):
    words = (f"{id}\tNew York\t_\tX\t_\t_\t0\troot\t_\t_\n" for id in ("1-2", 1, 2, 2.1))
    return [f"# newdoc\n# text = a\n{''.join(words)}\n".encode() * 2], table("upos")


@target(".txt")
def tagged(_):
    return [b"The/at cat/nn 1/2/cd ./.\n\n\tA/at dog/nn\n"], table("tag", "tagged")


@target(".txt")
def columns(_):
    """With no format given, so that guessing it is tried too."""
    return [b"-DOCSTART- O\n\nthe D\ncat N\n\na D\n", b"1 join board V\n2 is of N\n"], table("2")


@target(".csv")
def numbers(_):
    def read(path):
        rows = enuf.read_table(path)
        for name in rows.names:
            for whole in True, False:
                with suppress(enuf.DataError):
                    assert not np.isinf(rows.numbers(name, whole=whole)).any()

    return [b"a;b;c\n1.234,5;12,5 %;1 000\n-2;7%;1e3\n", b'a,b\n"1,000.5",.5\n+3,1e-3\n'], read


@target(".csv")
def curves(_):
    runs = b"size,accuracy,loss\n100,0.7,2\n200,0.76,1.5\n400,0.8,1.2\n400,0.81,\n800,0.83,1.1\n"
    return [
        runs,
        b"model,seed,n,f1\n"
        + b"".join(
            b"%s,%d,%dk,0.%d%d\n" % (model, seed, size, base + size, seed)
            for model, base in ((b"a", 50), (b"b", 70))
            for seed in (1, 2)
            for size in (1, 2, 4)
        ),
        b"model,100,200,400\na,0.5,0.6,0.65\nb,0.4,0.6,0.7\n",
        b"Runs\n\nn;error\n1.000;30,5%\n2.000;25%\n4.000;22%\n8.000;20%\n",
    ], lambda path: enuf.forecast(curve=path)


@target(".txt")
def bins(_):
    def read(path):
        with suppress(enuf.UsageError):
            model = enuf.Classifier(
                path.read_text("utf-8", "replace"), label="tag", classes=CLASSES
            )
            model.fit(ROWS).predict(ROWS)

    return [text.encode() for text in BINS], read


@target(".enuf")
def classifier(folder):
    """A case's bytes seed changes to a model's facts and arrays, under a true checksum."""
    models = []
    for number, chain in enumerate(BINS * 2):
        estimator = "mode" if number < len(BINS) else "witten-bell"
        model = enuf.Classifier(chain, label="tag", classes=CLASSES, estimator=estimator)
        model.fit(ROWS).save(folder / f"{number}.enuf")
        models.append(read_container(folder / f"{number}.enuf"))

    def read(path):
        rng = random.Random(path.read_bytes())
        model = rng.choice(models)
        facts, arrays = model.facts, dict(model.arrays)
        for _ in range(rng.choice([1, 1, 2, 4]) * (path.read_bytes() not in samples)):
            if rng.random() < 0.3:
                facts = forged_fact(facts, rng)
            else:
                name = rng.choice(list(arrays))
                arrays[name] = forged_array(arrays[name], rng)
        write_container(forged := folder / f"forged-{path.name}", model.kind, facts, arrays)
        loaded = enuf.load(forged)
        with suppress(enuf.EnufError):  # it may ask for other columns
            loaded.info(), loaded.predict_proba(ROWS), loaded.evaluate(ROWS)

    samples = [b"seed 1 2 3 4 5 6 7 8 9 " * 3 + bytes([number]) for number in range(20)]
    return samples, read


def forged_fact(fact, rng):
    if fact and isinstance(fact, dict | list) and (isinstance(fact, dict) or rng.random() < 0.85):
        keys = list(fact) if isinstance(fact, dict) else list(range(len(fact)))
        key = rng.choice(keys + ["levels"] * 5 * ("levels" in keys))
        fact = fact.copy()
        fact[key] = forged_fact(fact[key], rng)
        return fact
    others = [None, True, 0, -1, 1, -0.5, 0.9, 2**62, "", "tag", "word", "int8", "V0", [], [[]]]
    return rng.choice([*others, [fact], fact * 2 if isinstance(fact, list) else fact])


@np.errstate(all="ignore")
def forged_array(array, rng):
    match rng.randrange(5):
        case 0:
            return np.resize(array, rng.randrange(2 * len(array) + 2))
        case 1:
            return array.astype(rng.choice(["f8", "f4", "i8", "u8", "i4", "u4", "u1"]))
    array = array.copy()
    if len(array):
        odd = [0, 1, 2, 3, -1, 2**31, 2**62, 1e308, -1e308, 1e-320, np.nan, rng.choice(array)]
        array[rng.randrange(len(array))] = np.array(rng.choice(odd)).astype(array.dtype)
    return array


if __name__ == "__main__":
    main(__doc__)
