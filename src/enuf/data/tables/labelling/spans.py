"""Texts with marked spans, as a row for each word with its BIO tag."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from enuf.base.arrays import offsets_of
from enuf.base.errors import DataError
from enuf.data.tables.arrow import to_cells
from enuf.data.tables.table import Table

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # Thai, Lao, kana and Han
_MARKS = "\u0300-\u036f\u0900-\u0963\u0966-\u0dff"  # accents, and Indic vowels, which \w lacks
_WORD = re.compile(rf"(?:[^\W{_UNSPACED}]|[{_MARKS}])+|\S")


class Marked(NamedTuple):
    text: str
    spans: Sequence[tuple[int, int, str]] | None
    """The start, end and kind of each. None where nobody has vouched for the text."""
    words: Sequence[tuple[int, int]] = ()
    """Where the words are, if the tool has cut them."""


def tagged_words(name: str, texts: Sequence[Marked], aliases: Iterable[str] = ()) -> Table:
    """Each text is a sentence and a document. Of spans that overlap, the longest is kept."""
    words: list[str] = []
    tags: list[str] = []
    lengths, lost = np.zeros(len(texts), np.int64), 0
    for row, (text, spans, cut) in enumerate(texts):
        if spans is None:
            continue
        for start, end, _ in spans:
            if not 0 <= start < end <= len(text):
                raise DataError(
                    f"{name}, row {row + 1}: the span from {start} to {end} is not in the text"
                )
        places = [it for it in cut if text[slice(*it)].strip()] or _words(text, spans)
        own, overlaps = _tags(places, spans)
        words += [text[start:end] for start, end in places]
        tags += own
        lengths[row], lost = len(places), lost + overlaps
    counts = {
        "texts that were not accepted or not labelled": sum(it.spans is None for it in texts),
        "spans that overlap a longer one": lost,
    }
    firsts = offsets_of(lengths[lengths > 0])[:-1]
    return Table(
        {"word": to_cells(words), "tag": to_cells(tags)},
        np.repeat(np.arange(1, len(texts) + 1, dtype=np.uint32), lengths),
        {0: name},
        firsts,
        firsts,
        tuple(f"{name}: {what} were left out: {it:,}" for what, it in counts.items() if it),
        aliases={"text": "word"} | dict.fromkeys(["label", *aliases], "tag"),
    )


def _words(text: str, spans: Sequence[tuple[int, int, str]]) -> list[tuple[int, int]]:
    """Words and marks, cut again where a span starts or ends inside one."""
    edges = sorted({0, len(text), *(edge for span in spans for edge in span[:2])})
    pieces = map(_WORD.finditer, [text] * len(edges), edges, edges[1:])
    return [word.span() for piece in pieces for word in piece]


def _tags(
    places: list[tuple[int, int]], spans: Sequence[tuple[int, int, str]]
) -> tuple[list[str], int]:
    """Each word's tag, and how many spans found their words taken."""
    starts, ends = [start for start, _ in places], [end for _, end in places]
    tags, lost = ["O"] * len(places), 0
    for start, end, kind in sorted(set(spans), key=lambda span: (span[0] - span[1], span)):
        first, last = bisect_right(ends, start), bisect_left(starts, end)
        if set(tags[first:last]) == {"O"}:
            tags[first:last] = [f"B-{kind}", *[f"I-{kind}"] * (last - first - 1)]
        else:
            lost += first < last
    return tags, lost
