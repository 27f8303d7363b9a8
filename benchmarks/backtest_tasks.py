"""The labelled tasks of the back-test: tables with chains of bins, and scikit-learn learners."""

import re
from functools import partial

import numpy as np
import pandas as pd

from benchmarks import backtest_corpora as corpora

MOST_ROWS = 1_200_000


def sequences(documents, names):
    """A row for each token, with its neighbours and the endings of its word."""
    rows = [
        (number, place, *row)
        for number, document in enumerate(documents)
        for sentence in document
        for place, row in enumerate(sentence)
    ]
    table = pd.DataFrame(rows, columns=["document", "place", *names])
    for name in names:
        for back in (1, 2, 3):
            table[f"{name}{back}"] = table[name].shift(back).where(table.place >= back, "^")
        table[f"next_{name}"] = table[name].shift(-1).where(table.place.shift(-1) > 0, "$")
    return table.assign(end3=table.word.str[-3:], end2=table.word.str[-2:])


def running_text(name, pattern):
    """Words or letters in a row, from random documents up to the most rows."""
    texts = (corpora.CHOICE | corpora.REPORT)[name]()
    order = np.random.default_rng(0).permutation(len(texts))
    documents, rows = {}, 0
    for number in order:
        tokens = [
            each.strip() or "_" for each in re.findall(pattern, texts[number][:30_000].lower())
        ]
        documents[number], rows = [list(zip(tokens))], rows + len(tokens)
        if rows > MOST_ROWS:
            break
    return sequences([documents[number] for number in sorted(documents)], ["word"])


def senses(word):
    rows = [
        (sense, *["^", "^", *before][-2:], [*after, "$"][0], " ".join(before + after))
        for sense, before, after in corpora.senses(word)
    ]
    return pd.DataFrame(rows, columns=["label", "word2", "word1", "next_word", "text"])


def attachments():
    table = pd.DataFrame(corpora.attachments(), columns=["verb", "noun", "prep", "object", "label"])
    marked = [name + "_" + table[name] + "_" + table.prep for name in ("verb", "noun", "object")]
    return table.assign(text=table.prep.str.cat(marked, sep=" "))


def glosses():
    table = pd.DataFrame(corpora.synsets(), columns=["label", "word", "text"])
    words = table.text.str.extract(r"^(\S*) ?(\S*)")
    return table.assign(
        first=words[0], second=words[1], end3=table.word.str[-3:], end5=table.word.str[-5:]
    )


def headwords():
    found = (re.match(r"(\w+) \\.*\\.*?, (n|a|v|adv)\.", each) for each in corpora.entries("gcide"))
    table = pd.DataFrame([each.groups() for each in found if each], columns=["word", "label"])
    return table.assign(end3=table.word.str[-3:], end5=table.word.str[-5:])


def passages(texts, labels, length=60, most=40):
    """A few passages of each text, to be classified."""
    rows = [
        (number, label, " ".join(run))
        for number, (text, label) in enumerate(zip(texts, labels, strict=True))
        for run in corpora.runs(text.split()[: length * most], length)
    ]
    return pd.DataFrame(rows, columns=["document", "label", "text"])


def genres():
    names = sorted((corpora.SHARED / "brown").glob("c[a-r][0-9][0-9]*"))
    return passages(corpora.CHOICE["brown"](), [name.name[1] in "klmnpr" for name in names])


def eras():
    texts = corpora.speeches()
    return passages(texts, np.arange(len(texts)) * 4 // len(texts))


def testaments():
    chapters = corpora.bible()
    return passages(
        chapters, np.searchsorted([187, 436, 679, 929], np.arange(len(chapters)), "right"), 40
    )


def simulated(bins, exponent, values, purity, seed):
    """Each bin has its own distribution of labels; a lower `purity` makes them more even."""
    random = np.random.default_rng(seed)
    fine = corpora.zipf(random, bins, exponent, 300_000)
    shares = random.dirichlet(np.full(values, 1 / purity), bins).cumsum(axis=1)
    return pd.DataFrame(
        {"bin": fine, "label": (random.random(len(fine)) > shares[fine].T).sum(axis=0)}
    )


def points(features, seed):
    from sklearn.datasets import make_classification

    x, y = make_classification(
        12_000, features, n_informative=features // 4, n_classes=3, flip_y=0.05, random_state=seed
    )
    return pd.DataFrame(x).assign(label=y)


def digits():
    from sklearn.datasets import load_digits

    x, y = load_digits(return_X_y=True)
    return pd.DataFrame(x / 16).assign(label=y)


WORDS, LETTERS = r"\w+|\S", "."
NEXT_WORD = ["word: word1", "word: word2,word1 > word1"]
NEXT_LETTER = ["word: word2,word1 > word1", "word: word3,word2,word1 > word2,word1 > word1"]
SENSE = ["label: word1", "label: word1,next_word > word1+next_word", "label: word2,word1 > word1"]
BIN = ["label: bin"]

# Each table has its tasks, as "label: finest bins > coarser bins". The split follows the corpora's.
CHOICE_TABLES = {
    "brown": (
        lambda: sequences(corpora.brown(), ["word", "tag"]),
        [
            "tag: word",
            "tag: word > end3 > end2",
            "tag: word,tag1 > word > end2",
            "tag: tag2,tag1 > tag1",
            "tag: end3",
            "tag: word1,word",
        ],
    ),
    "wall-street": (
        lambda: sequences(corpora.wall_street(), ["word", "tag", "chunk"]),
        [
            "chunk: tag",
            "chunk: tag1,tag,next_tag > tag1,tag > tag",
            "chunk: word,tag > tag",
            "chunk: word",
            "tag: word > end2",
            "chunk: word1,word > word > tag",
        ],
    ),
    "senseval-hard": (partial(senses, "hard"), ["label: next_word", *SENSE[1:]]),
    "senseval-line": (partial(senses, "line"), SENSE),
    "wordnet": (glosses, ["label: first,second > first", "label: end5 > end3", "label: second"]),
    "ptb": (partial(running_text, "ptb", WORDS), NEXT_WORD),
    "austen": (partial(running_text, "austen", LETTERS), NEXT_LETTER),
    "fortunes-de": (partial(running_text, "fortunes-de", LETTERS), NEXT_LETTER),
    "foldoc": (partial(running_text, "foldoc", WORDS), NEXT_WORD),
    "boost": (partial(running_text, "boost", WORDS), NEXT_WORD),
    "simulated-zipf-a": (partial(simulated, 50_000, 1.0, 2, 3, 1), BIN),
    "simulated-mild-a": (partial(simulated, 5_000, 0.6, 5, 4, 2), BIN),
    "simulated-flat-a": (partial(simulated, 10_000, 0.0, 3, 5, 3), BIN),
}
REPORT_TABLES = {
    "web-treebank": (
        lambda: sequences(corpora.web_treebank(), ["word", "upos", "xpos", "deprel"]),
        [
            "upos: word",
            "upos: word > end3 > end2",
            "xpos: word,xpos1 > word > end2",
            "deprel: upos1,upos,next_upos > upos1,upos > upos",
            "deprel: word > xpos",
            "upos: upos2,upos1 > upos1",
        ],
    ),
    "ppattach": (
        attachments,
        [
            "label: prep",
            "label: verb,prep > prep",
            "label: noun,prep > prep",
            "label: verb,noun,prep > verb,prep+noun,prep+prep,object > prep",
        ],
    ),
    "senseval-interest": (partial(senses, "interest"), SENSE),
    "senseval-serve": (partial(senses, "serve"), ["label: next_word", *SENSE[1:]]),
    "gcide": (headwords, ["label: end5 > end3", "label: end3"]),
    "bible": (partial(running_text, "bible", WORDS), NEXT_WORD),
    "python-code": (partial(running_text, "python-code", WORDS), NEXT_WORD),
    "speeches": (partial(running_text, "speeches", WORDS), NEXT_WORD),
    "fortunes-ru": (partial(running_text, "fortunes-ru", LETTERS), NEXT_LETTER),
    "simulated-zipf-b": (partial(simulated, 100_000, 1.1, 4, 6, 4), BIN),
    "simulated-flat-b": (partial(simulated, 20_000, 0.0, 2, 4, 5), BIN),
}

CHOICE_LEARNERS = {
    "senseval-hard": partial(senses, "hard"),
    "senseval-line": partial(senses, "line"),
    "wordnet": lambda: glosses().sample(15_000, random_state=0),
    "brown": genres,
    "simulated-a": partial(points, 40, 1),
    "simulated-c": partial(points, 100, 3),
}
REPORT_LEARNERS = {
    "senseval-interest": partial(senses, "interest"),
    "senseval-serve": partial(senses, "serve"),
    "ppattach": attachments,
    "speeches": eras,
    "bible": testaments,
    "digits": digits,
    "simulated-b": partial(points, 60, 2),
}


LEARNERS = ("linear", "simple")


def learner(table, name):
    """The features of a table, and a learner that suits them."""
    from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
    from sklearn.linear_model import RidgeClassifier
    from sklearn.naive_bayes import ComplementNB
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.pipeline import make_pipeline

    if "text" not in table:
        features = table.drop(columns="label").to_numpy()
        return features, RidgeClassifier(100) if name == "linear" else KNeighborsClassifier(3)
    linear = make_pipeline(TfidfTransformer(), RidgeClassifier())
    return CountVectorizer().fit_transform(
        table.text
    ), linear if name == "linear" else ComplementNB()
