"""Prepositional phrases that may attach to a verb or a noun: labelled, or found in tagged text."""

from typing import Any

import numpy as np

from enuf.base.arrays import MISSING
from enuf.base.errors import DataError
from enuf.data.tables.arrow import matches, pa, pc
from enuf.data.tables.read import read_table
from enuf.data.tables.table import Column, Table, match_names
from enuf.systems.readers import tagged as kind_of
from enuf.systems.readers.examples import Examples, labels_in
from enuf.systems.readers.tagged import column_of, following, kinds, singular, stem

ATTACHMENTS = pa.array(["N", "V"], pa.large_string())
TO_NOUN, TO_VERB = range(2)
WORDS = ("verb", "noun", "preposition", "object")

_NAMES = {
    "verb": ("verb", "v"),
    "noun": ("noun", "noun1", "n1"),
    "preposition": ("preposition", "prep", "p"),
    "object": ("object", "noun2", "n2"),
    "label": ("attachment", "label"),
}
_FORMS = {"verb": stem, "noun": singular, "preposition": pc.utf8_lower, "object": singular}


def is_phrases(table: Table) -> bool:
    """Whether the table holds cases, and not running text."""
    if table.names[0] == "1":
        return len(table.names) >= 4 and table.sentences is None
    return any(match_names(name, table.names) for name in _NAMES["verb"])


def read_phrases(source: Any, labelled: bool, encoding: str = "utf-8") -> Examples:
    """The columns verb, noun, preposition, object and, if `labelled`, label.

    With no header, they stand in that order, perhaps after the id of the sentence.
    """
    table = read_table(source, encoding=encoding)
    wanted = list(_NAMES)[: 4 + labelled]
    if table.names[0] != "1":
        names = {name: column_of(table, *_NAMES[name]) for name in wanted}
    else:
        last = table.column(table.names[-1]).values
        ends_labelled = labelled or bool(matches(last, "(?i)^(n|v|noun|verb)$").all())
        if len(table.names) - ends_labelled not in (4, 5):
            raise DataError(f"{table.name}: with no header, give the columns {', '.join(wanted)}")
        names = dict(zip(wanted, table.names[-4 - ends_labelled :], strict=False))
    cases = _normalised(Examples.of(table, names))
    if not labelled:
        return cases
    return cases.having(label=labels_in(table, names["label"], ATTACHMENTS, ("noun", "verb")))


def find_phrases(text: Examples) -> Examples:
    """A row for each verb with no object and each head noun, with the preposition after it.

    Words that are not there are MISSING. So is the label, where the attachment is ambiguous.
    """
    kind = kinds(text)
    after = following(kind, text.opens)
    kind[(kind == kind_of.TO) & (after != kind_of.VERB)] = kind_of.PREPOSITION
    nouns = kind_of.NOUN, kind_of.NAME, kind_of.NUMBER
    modifies = np.isin(kind, nouns) & np.isin(after, (*nouns, kind_of.POSSESSIVE))
    kind[np.isin(kind, nouns)] = kind_of.NOUN
    heads = np.flatnonzero(~modifies & ~np.isin(kind, (kind_of.MODIFIER, kind_of.POSSESSIVE)))
    sentence = np.cumsum(text.opens)[heads]
    word, kind = text["word"].ids[heads], kind[heads]

    def near(offset: int, wanted: int) -> Any:
        """The head this far away, if it is of that kind and in the same sentence."""
        found = (np.roll(kind, -offset) == wanted) & (np.roll(sentence, -offset) == sentence)
        return np.where(found, np.roll(word, -offset), MISSING)

    noun, preposition = near(0, kind_of.NOUN), near(1, kind_of.PREPOSITION)
    governed = (noun >= 0) | (kind == kind_of.PRONOUN)
    verb = np.where(governed, near(-1, kind_of.VERB), near(0, kind_of.VERB))
    has_object = (near(1, kind_of.NOUN) >= 0) | (near(1, kind_of.PRONOUN) >= 0)
    verb[~governed & (has_object | (near(1, kind_of.VERB) >= 0))] = MISSING
    # After another phrase, a preposition may belong to any earlier verb or noun.
    buried = near(-1, kind_of.PREPOSITION) >= 0
    label = np.select([noun < 0, verb < 0], [TO_VERB, TO_NOUN], MISSING)
    rows = np.flatnonzero(((noun >= 0) & ~buried) | (verb >= 0))
    words = {
        "verb": verb,
        "noun": noun,
        "preposition": preposition,
        "object": near(2, kind_of.NOUN),
    }
    columns = {name: Column(ids[rows], text["word"].values) for name, ids in words.items()}
    return _normalised(text.rows(heads[rows], **columns, label=Column(label[rows], ATTACHMENTS)))


def _normalised(cases: Examples) -> Examples:
    return cases.having(
        **{name: cases[name].rewritten(form(cases[name].values)) for name, form in _FORMS.items()}
    )
