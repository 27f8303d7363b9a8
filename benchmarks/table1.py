"""Table 1 of Lauer's "How much is enough?", rebuilt by measurement: python -m benchmarks.table1

It needs Debian's dict-foldoc, dict-gcide and wordnet-base. Set ENUF_WORDNET to use another WordNet.
"""

import os
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.backtest_corpora import SYSTEM, entries, runs
from benchmarks.harness import DATA, SCRATCH
from enuf.api.system import train_system
from enuf.systems.readers.examples import texts_of

WORDNET = Path(os.environ.get("ENUF_WORDNET", SYSTEM / "wordnet"))
ROGET = DATA / "roget" / "22.txt"
CATEGORIES = Path(__file__).with_name("senseval-categories.csv")
NOVELS = DATA / "lm" / "english-novels"
BROWN = sorted((DATA / "brown").glob("c[a-r][0-9][0-9]"))
BROWN_MARKS = "-(tl|hl|nc)|fw-"
TAGGED = [DATA / "brown", DATA / "conll2000" / "train.txt.gz", DATA / "conll2000" / "test.txt"]
PHRASES, TEST_PHRASES = DATA / "ppattach" / "training", DATA / "ppattach" / "test"
TEST_COMPOUNDS = [DATA / "compounds" / "gum.tsv", DATA / "compounds" / "wsj.tsv"]
WORDS = ("line", "interest", "hard", "serve")


def written(name, texts):
    """A scratch folder with a file for each of texts(), made once."""
    folder = SCRATCH / "table1" / name
    if not folder.exists():
        partial = folder.with_suffix(".partial")
        partial.mkdir(parents=True, exist_ok=True)
        for number, text in enumerate(texts()):
            (partial / f"{number:04}.txt").write_text(text, "utf-8")
        partial.rename(folder)
    return folder


def dictionary(name):
    return written(name, lambda: map("\n\n".join, runs(entries(name), 2000)))


def plain_brown():
    def words(path):
        return " ".join(token.rpartition("/")[0] for token in path.read_text().split())

    return written("brown", lambda: map(words, BROWN))


@cache
def text_tagger():
    return train_system("tagger", BROWN, strip=BROWN_MARKS, tokenize="words", sentences="split")


def tagged(folder):
    """A folder of plain text, as our tagger tags it."""
    files = sorted(folder.iterdir())
    return written(
        f"{folder.name}-tagged", lambda: ("\n".join(text_tagger().apply(it)) for it in files)
    )


def brown_tagger():
    training = [path for number, path in enumerate(BROWN) if number % 10]
    return train_system("tagger", training, strip=BROWN_MARKS), BROWN[::10]


def web_tagger(label):
    folder = DATA / "ud-english-ewt"
    tagger = train_system("tagger", folder / "en_ewt-ud-train.conllu.gz", label=label)
    return tagger, folder / "en_ewt-ud-test.conllu"


@cache
def roget_senses():
    text = [NOVELS, plain_brown(), dictionary("gcide")]
    return train_system("senses", text, roget=ROGET, categories=CATEGORIES), DATA / "senseval"


def compounds(more_text=True, **options):
    text = list(TAGGED)
    if more_text:
        text += map(
            tagged, [NOVELS, dictionary("gcide"), dictionary("foldoc"), DATA / "lm" / "wikitext-2"]
        )
    return train_system("compounds", text, roget=ROGET, **options), TEST_COMPOUNDS


# The paper's m, L, m:L and accuracy, and our runs.
SYSTEMS = {
    ("Weischedel et al.", "4M", "100k", "40", "97%"): {
        "`tagger`, Brown": brown_tagger,
        "`tagger`, EWT xpos": lambda: web_tagger("xpos"),
        "`tagger`, EWT upos": lambda: web_tagger("upos"),
    },
    ("Yarowsky", "1G", "100M", "10", "92%"): {
        "`senses`, no labels": roget_senses,
        "`senses`, labelled": lambda: (train_system("senses", DATA / "senseval"), None),
    },
    ("Hindle and Rooth", "1.2M", "1M", "1", "80%"): {
        "`attachment`, tagged text": lambda: (train_system("attachment", TAGGED), TEST_PHRASES),
        "`attachment`, labelled": lambda: (train_system("attachment", PHRASES), TEST_PHRASES),
    },
    ("Lauer", "35k", "1M", "0.035", "75%"): {
        "`compounds`, Roget only": lambda: compounds(False, model="dependency", words=False),
        "`compounds`, all evidence": lambda: compounds(wordnet=WORDNET),
    },
    ("Resnik and Hearst", "100k", "20M", "0.005", "78%"): {
        "`class-attachment`": lambda: (
            train_system("class-attachment", PHRASES, wordnet=WORDNET),
            TEST_PHRASES,
        ),
    },
}


def short(number):
    power = min(int(np.log10(number)) // 3, 3)
    return f"{number / 1000**power:.3g}{' kMG'[power]}".strip()


def between(value, low, high):
    return f"{value:.1%} ({100 * low:.1f} to {100 * high:.1f})"


def line(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def main():
    line("System", "m", "L", "m:L", "Accuracy", "Baseline", "Forecast at 10x")
    print("|---|--:|--:|--:|---|--:|---|")
    notes = []
    for (authors, *figures), ours in SYSTEMS.items():
        line(f"**{authors}**", *figures, "", "")
        for name, make in ours.items():
            system, test = make()
            is_open = system.name == "compounds"
            now = system.evaluate(test)
            forecast = system.forecast(test, at=10, target="accuracy=75%" if is_open else None)
            (error,) = forecast.metrics["error"].forecast
            line(
                name,
                short(now.m),
                short(now.L),
                np.format_float_positional(now.m_to_L, 2, fractional=False, trim="-"),
                between(now.accuracy, now.low, now.high),
                f"{now.baseline:.1%}",
                between(1 - error.value, 1 - error.high, 1 - error.low),
            )
            notes += [f"{name}: {it}" for it in now.notices + forecast.verdict[:2] * is_open]

    print()
    line(
        "Word",
        "Commonest sense",
        "No labels",
        "No labels, outside the development fifth",
        "Labelled",
    )
    print("|---|--:|--:|--:|--:|")
    system, _ = roget_senses()
    cases = system.read(DATA / "senseval", labelled=True)
    right = texts_of(system.decide(cases)) == texts_of(cases["label"])
    untouched = np.arange(len(cases)) % 5 > 0
    for word in WORDS:
        path = DATA / "senseval" / f"{word}.pos.gz"
        labelled = train_system("senses", path).evaluate()
        own = cases["item"].ids == system.read(path, labelled=True)["item"].ids[0]
        rates = labelled.baseline, right[own].mean(), right[own & untouched].mean()
        line(word, *(f"{rate:.1%}" for rate in (*rates, labelled.accuracy)))
    print("", *notes, sep="\n")


if __name__ == "__main__":
    main()
