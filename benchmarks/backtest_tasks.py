"""The labelled tasks of the back-test: tables with chains of bins."""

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
        (sense, *["^", "^", *before][-2:], [*after, "$"][0])
        for sense, before, after in corpora.senses(word)
    ]
    return pd.DataFrame(rows, columns=["label", "word2", "word1", "next_word"])


def attachments():
    return pd.DataFrame(corpora.attachments(), columns=["verb", "noun", "prep", "object", "label"])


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


def simulated(bins, exponent, values, purity, seed):
    """Each bin has its own distribution of labels; a lower `purity` makes them more even."""
    random = np.random.default_rng(seed)
    fine = corpora.zipf(random, bins, exponent, 300_000)
    shares = random.dirichlet(np.full(values, 1 / purity), bins).cumsum(axis=1)
    return pd.DataFrame(
        {"bin": fine, "label": (random.random(len(fine)) > shares[fine].T).sum(axis=0)}
    )


def any_simulation(seed):
    """Bins from flat to steep and from few to endless, in groups whose labels are alike."""
    random = np.random.default_rng(seed)
    bins, rows = (10 ** random.uniform([2.3, 4.5], [6, 5.3])).astype(int)
    exponent = random.uniform(0.9, 1.6) if seed % 4 else random.uniform(0, 0.9)
    fine = np.unique(corpora.zipf(random, bins, exponent, rows), return_inverse=True)[1]
    values, groups = random.choice([2, 2, 3, 5, 12]), random.choice([1, 1, 10, 100])
    usual = random.dirichlet(np.full(values, 10 ** random.uniform(-0.3, 1.5)), groups)
    mixing = 10 ** random.uniform(-2, 0.7)
    shares = random.gamma(usual[np.arange(fine.max() + 1) % groups] * mixing) + 1e-300
    shares /= shares.sum(axis=1, keepdims=True)
    noise = random.uniform(0, 0.3) * (random.random() < 0.6)
    shares = ((1 - noise) * shares + noise / values).cumsum(axis=1)
    label = (random.random(rows) > shares[fine].T).sum(axis=0)
    return pd.DataFrame({"bin": fine, "group": fine % groups, "label": label})


def shared_table(name):
    return pd.read_csv(corpora.SHARED / f"labelled/tables/{name}.csv.gz", dtype=str)


WORDS, LETTERS = r"\w+|\S", "."
NEXT_WORD = ["word: word1", "word: word2,word1 > word1"]
NEXT_LETTER = ["word: word2,word1 > word1", "word: word3,word2,word1 > word2,word1 > word1"]
SENSE = ["label: word1", "label: word1,next_word > word1+next_word", "label: word2,word1 > word1"]
BIN, GROUPED = ["label: bin"], ["label: bin > group"]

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
    "spanish": (
        lambda: sequences(corpora.spanish(), ["word", "entity"]),
        ["entity: word", "entity: word,entity1 > word > end3", "entity: end3 > end2"],
    ),
    "adult": (
        partial(shared_table, "adult"),
        ["label: education,occupation,relationship > relationship", "label: age,education"],
    ),
    "letter": (partial(shared_table, "letter"), ["label: xegvy,y2bar,xy2br > xegvy,y2bar"]),
    "nursery": (partial(shared_table, "nursery"), ["label: parents,has_nurs,housing,health"]),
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
} | {
    f"random-bins-{seed}": (partial(any_simulation, seed), BIN if seed % 3 else GROUPED)
    for seed in range(48)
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
