"""Running text for the systems: reading it with or without tags, and what words have in common."""

from itertools import groupby
from typing import Any

import numpy as np

from enuf.base.arrays import Array
from enuf.base.errors import DataError
from enuf.base.files import files_of
from enuf.data.formats import format_of
from enuf.data.inputs import Reading, paths_or_texts
from enuf.data.tables.arrow import Texts, matches, pa, pc, to_texts
from enuf.data.tables.joining import join_tables
from enuf.data.tables.read import read_table
from enuf.data.tables.table import Column, Table, listed, match_names
from enuf.data.text.corpus import read_corpus
from enuf.data.text.vocabulary import BEGIN, END
from enuf.systems.readers.examples import Examples, each_source, words_of

OTHER, NOUN, NAME, NUMBER, PRONOUN, VERB, PREPOSITION, TO, MODIFIER, POSSESSIVE = range(10)

# The tags of Brown, the Penn Treebank and Universal Dependencies. The first match counts.
_KINDS = {
    POSSESSIVE: r"pos",
    MODIFIER: r".*\$|at|dt[isx]?|pdt|det|jj[rst]?|adj|ap|ab[nx]|od|ql|rb[rst]?|adv|rp",
    NOUN: r"nns?|noun",
    NAME: r"n?nps?|np|nrs?|propn",
    NUMBER: r"cd|num",
    PRONOUN: r"pp(o|ls?|ss?)|pn|prp|pron",
    VERB: r"vb.?|be.{0,2}|hv.?|do[dz]?|verb|aux",
    PREPOSITION: r"in|adp",
    TO: r"to",
}
_PLURALS = [(r"(..)ies$", r"\1y"), (r"(ss|x|ch|sh)es$", r"\1"), (r"(..[^sui])s$", r"\1")]
_ENDINGS = [(r"(..)ied$", r"\1y"), (r"(.[aeiouy].*|[aeiou].+)(ed|ing)$", r"\1"), (r"(..)e$", r"\1")]
_DOUBLED = [(f"{letter * 2}$", letter) for letter in "bdglmnprt"]


def read_tagged(source: Any, label: str | None, encoding: str) -> Examples:
    """The columns "word" and "label", from word/TAG, CoNLL-U or columns."""
    return Examples.joined([tagged_text(it, label) for it in read_tables(source, encoding)])


def read_tables(source: Any, encoding: str) -> list[Table]:
    """A table for each run of sources that have the same columns, since formats may be mixed."""
    tables = (read_table(each, encoding=encoding) for each in each_source(source))
    runs = groupby(tables, lambda table: (table.names, table.sentences is None))
    return [join_tables(list(run)) for _, run in runs]


def tagged_text(table: Table, label: str | None = None) -> Examples:
    if label is None and table.sentences is None and table.names[0] == "1":
        raise DataError(
            f"{table.name}: not tagged text; use word/TAG, CoNLL-U, or a word and its tag on each "
            "line with a blank line after each sentence"
        )
    word = column_of(table, "word", "token", "1")
    label = label or column_of(table, "tag", "upos", "pos", "2")
    return Examples.of(table.as_sequence(), {"word": word, "label": label})


def read_untagged(source: Any, reading: Reading) -> Examples:
    """The column "word", from plain text, token lists or CoNLL-U."""
    source = paths_or_texts(source)
    if any(format_of(file).name == "conllu" for file in files_of(source)):
        return Examples.of(read_table(source, encoding=reading.encoding), {"word": "word"})
    corpus = read_corpus([source], reading)
    rows = np.flatnonzero((corpus.tokens != BEGIN) & (corpus.tokens != END))
    words = Column(corpus.tokens[rows].astype(np.int32), words_of(corpus.vocabulary))
    documents = np.unique(np.searchsorted(rows, corpus.documents))
    return Examples({"word": words}, documents, corpus.tokens[rows - 1] == BEGIN)


def column_of(table: Table, *names: str) -> str:
    """The first of these names that the table has."""
    for name in names:
        if match_names(name, table.names):
            return name
    raise DataError(f"{table.name}: no column is named {names[0]!r}; it has {listed(table.names)}")


def kinds(text: Examples) -> Array:
    """Each word's coarse part of speech. Brown's marks, as in nn-tl, make no difference."""
    tags = text["label"].values
    found = [matches(tags, rf"(?i)^({pattern})(-.+)?$") for pattern in _KINDS.values()]
    return np.select(found, list(_KINDS), OTHER).astype(np.int8)[text["label"].ids]


def following(kind: Array, opens: Array) -> Array:
    """The kind of each word's neighbour to the right, within its sentence."""
    return np.where(np.roll(opens, -1), OTHER, np.roll(kind, -1))


def singular(words: Texts) -> Texts:
    """English nouns in lower case and, by rule, in the singular. Every number becomes 0."""
    return _rewritten(pc.utf8_lower(words), [(r"^[\d.,/\\:-]*\d[\d.,/\\:-]*$", "0"), *_PLURALS])


def stem(words: Texts) -> Texts:
    """What the regular forms of an English word share: serve, serves and serving give serv."""
    return _rewritten(singular(words), _ENDINGS + _DOUBLED)


def joined(first: Texts, second: Texts, gap: str) -> Texts:
    between = pa.scalar(gap, pa.large_string())
    return pc.binary_join_element_wise(to_texts(first), to_texts(second), between)


def _rewritten(words: Texts, rules: list[tuple[str, str]]) -> Texts:
    for pattern, replacement in rules:
        words = pc.replace_substring_regex(words, pattern, replacement)
    return words
