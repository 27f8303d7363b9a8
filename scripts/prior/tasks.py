"""Tasks on which our own learners make pilots. The sets of `labelled/` are left to test on."""

import gzip
import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

import enuf
from benchmarks.harness import DATA

ROWS = 24_000


def texts() -> Iterator[tuple[str, pd.DataFrame]]:
    """Each task comes with the name of its family."""
    random = np.random.default_rng(0)
    senses = pd.concat(
        pd.read_csv(DATA / "coarse-senses" / f"{it}.csv.gz") for it in ("train", "test")
    )
    senses = senses.assign(
        text=senses.text.str.replace("</?head>", "", regex=True),
        y=senses.word + senses.sense.astype(str),
    )
    yield "wikipedia", senses[["text", "y"]]
    yield from (
        ("wikipedia", it[["text", "y"]]) for _, it in senses.groupby("word") if len(it) > 2000
    )
    for path in sorted((DATA / "senseval").glob("*.gz")):
        found = re.findall(
            r'senseid="(.*?)"(.*?)</instance>',
            gzip.decompress(path.read_bytes()).decode("latin-1"),
            re.DOTALL,
        )
        rows = [(" ".join(re.sub("<.*?>", "", text).split()), sense) for sense, text in found]
        yield f"senseval {path.name}", pd.DataFrame(rows, columns=["text", "y"])

    files = sorted((DATA / "brown").glob("c[a-r][0-9][0-9]"))
    lines = [
        (re.sub(r"/\S+", "", it).strip(), path.name)
        for path in files
        for it in path.read_text().splitlines()
        if it.strip()
    ]
    brown = pd.DataFrame(lines, columns=["text", "file"])
    genre = brown.file.str[1]
    for y in genre, genre >= "k", genre == "j", genre == "h", brown.file.str[:3]:
        yield "brown", brown.assign(y=y)[["text", "y"]]

    novels = {
        path.name: gzip.decompress(path.read_bytes()).decode().split()
        for path in sorted((DATA / "lm/english-novels").glob("*.gz"))[::3]
    }
    for length, books in [
        (8, 2),
        (12, 4),
        (20, 2),
        (30, 10),
        (50, 30),
        (15, 30),
        (80, 20),
        (25, 3),
    ]:
        chosen = random.choice(list(novels), books, replace=False)
        rows = [
            (" ".join(novels[it][at : at + length]), it)
            for it in chosen
            for at in range(0, len(novels[it]), length)
        ]
        yield "novels", pd.DataFrame(rows, columns=["text", "y"])

    words = enuf.read_table(DATA / "ud-english-ewt" / "en_ewt-ud-train.conllu.gz")
    spelt = pd.DataFrame({"text": words.texts("form"), "y": words.texts("upos")}).drop_duplicates(
        "text"
    )
    yield "web", spelt
    yield "web", spelt.assign(y=spelt.y == "VERB")


def tables() -> Iterator[tuple[str, pd.DataFrame]]:
    phrases = enuf.read_table(DATA / "ppattach" / "training", columns="id,v,n,p,o,y")
    yield "ppattach", pd.DataFrame({name: phrases.texts(name) for name in "vnpoy"})
    for path, word, label in [
        ("conll2000/train.txt.gz", "2", "3"),
        ("ud-english-ewt/en_ewt-ud-train.conllu.gz", "xpos", "upos"),
    ]:
        table = enuf.read_table(DATA / path)
        tags = np.array(table.texts(word))
        offsets = (-2, -1, 0, 1, 2) if label == "3" else (-2, -1, 1, 2)
        yield (
            path,
            pd.DataFrame(
                {f"tag {at}": np.roll(tags, at) for at in offsets} | {"y": table.texts(label)}
            ),
        )
    for seed in range(14):
        yield f"simulation {seed}", simulated(np.random.default_rng(seed), is_number=seed % 2 == 0)


def simulated(random: np.random.Generator, is_number: bool) -> pd.DataFrame:
    """A random mix of lines, bends, products and categories, with noise."""
    width = int(random.choice([4, 8, 12, 20, 40]))
    x = random.normal(size=(ROWS, width)) @ (
        np.eye(width) + random.normal(0, random.random() / 3, (width, width))
    )
    outputs, reach = (
        1 if is_number else int(random.choice([2, 2, 2, 3, 6, 15])),
        random.uniform(0.5, 1.5),
    )
    strength = np.arange(1, width + 1)[:, None] ** -random.uniform(0.3, 1.5)
    hidden = np.tanh(
        x @ (random.normal(0, reach, (width, 30)) * strength * (random.random((width, 30)) < 0.4))
        + random.normal(size=30)
    )
    kinds = (random.choice([5, 30, 300]) ** random.random(ROWS)).astype(int)
    parts = [
        x * strength.T,
        hidden,
        hidden[:, :10] * hidden[:, 10:20],
        x[:, :4] > 0.5,
        np.eye(300)[kinds],
    ]
    score = 0
    for part, weight in zip(parts, random.dirichlet(np.full(len(parts), 0.6)), strict=True):
        own = part @ random.normal(size=(part.shape[1], outputs))
        score += weight**0.5 * (own - own.mean(axis=0)) / own.std()
    score += random.normal(0, np.exp(random.uniform(-3, 0.3)), score.shape)
    y = (
        np.exp(score[:, 0] * random.uniform(0.01, 0.6))
        if is_number
        else (score + random.normal(0, 0.5, outputs)).argmax(1).astype(str)
    )
    return pd.DataFrame(x).add_prefix("x").assign(kind=[f"k{it}" for it in kinds], y=y)
