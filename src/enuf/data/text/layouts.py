"""Files that are named like plain text, but whose lines hold ids, labels, counts or markup too."""

import re

from enuf.base.errors import DataError
from enuf.data.formats import HEAD_BYTES, looks_conllu, refuse_documents, refuse_records

_LEAST_LINES = 5
_BY_START = {
    "XML; take the text out of it": re.compile(r"\s*<\?xml\s"),
    "subtitles; take out their numbers and times": re.compile(
        r"\s*(WEBVTT\b|\d+\s*\n[\d:,.]+ --> )"
    ),
}
_BY_EVERY_LINE = {
    "each line starts with a fastText label; say --format fasttext": re.compile(r"__label__\S"),
    "a word and its tags on each line; say --format columns": re.compile(
        r"\S+( \S+)* (O|[BIESLU]-\S+)\s*$"
    ),
    "each line starts with a count; put it last, after a tab, for --format counts": re.compile(
        r" +\d+ \S"
    ),
}
_UTTERANCE_ID = re.compile(
    r"((?=\S{8,99}(?!\S))\S*\d[^\s_-]*[_-]\S*\d\S*|\S*[A-Za-z_]0\d{3,})(?= |$)"
)
_COUNTED = re.compile(r"((?:\d*[^\s\d]\S* ){1,5})([1-9]\d*)\s*")


def refuse_other_layouts(start: str, field: str, name: str) -> None:
    """Refuse a file that starts like this, unless it is plain text."""
    head = start[:HEAD_BYTES]
    refuse_documents(name, head.encode())
    refuse_records(head, field, name)
    if cause := _layout(head, field):
        raise DataError(f"{name}: {cause}, or say --format text to read every field as words")


def _layout(head: str, field: str) -> str | None:
    lines = [line for line in head.split("\n")[:-1] if line.strip()]
    for cause, pattern in _BY_START.items():
        if pattern.match(head):
            return cause
    if looks_conllu(head):
        return "CoNLL-U; say --format conllu"
    for format, delimiter in ("tsv", "\t"), ("csv", ","), ("csv", ";"):
        titles = [title.strip('"').lower() for line in lines[:1] for title in line.split(delimiter)]
        are_titles = len(titles) > 1 and all(title == title.strip() for title in titles)
        if are_titles and field.lower() in titles and lines[1:] and delimiter in lines[1]:
            return f"a table with a column {field!r}; say --format {format}"
    if len(set(lines)) < _LEAST_LINES:
        return None
    tabs = {line.strip().count("\t") for line in lines}
    if len(tabs) == 1 and tabs != {0}:
        return "columns parted by tabs; say --format tsv and name the text's column with --field"
    for cause, pattern in _BY_EVERY_LINE.items():
        if all(map(pattern.match, lines)):
            return cause
    if _are_counted(lines):
        return "each line ends with a count; say --format counts"
    ids = {found[0] for found in map(_UTTERANCE_ID.match, lines) if found}
    return "each line starts with an id; take the ids off" if len(ids) == len(lines) else None


def _are_counted(lines: list[str]) -> bool:
    """Whether these are distinct n-grams of one length, each with a space and then a count."""
    found = [each.groups() for each in map(_COUNTED.fullmatch, lines) if each]
    ngrams, counts = {ngram for ngram, _ in found}, {count for _, count in found}
    lengths = {ngram.count(" ") for ngram in ngrams}
    return len(ngrams) == len(lines) and len(lengths) == 1 and 2 * len(counts) <= len(lines)
