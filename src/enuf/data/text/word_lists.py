"""Files that list words: vocabularies, lexicons and symbol tables, and words with their classes."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import chain

import orjson

from enuf.base.errors import DataError
from enuf.base.files import PathName, display_name
from enuf.data.decoding import read_lines, read_text
from enuf.data.formats import format_of
from enuf.data.inputs import Reading
from enuf.data.text.characters import WHITE_SPACE
from enuf.data.text.vocabulary import CAPITAL_UNKNOWN, MARKS, UNKNOWN, Vocabulary

Rows = list[list[str]]

_FIELD = re.compile(f"[^{WHITE_SPACE}]+")
_NUMBER = re.compile(r"[-+]?\d[\d,.]*(e[-+]?\d+)?%?")
_COUNTED = re.compile(r'"?(\S+?)"?[,;](\d+)')
_QUOTED = re.compile(r'"(.+)"')
_PHONE = re.compile(r"(?:[A-Z]{1,3}\d?|\S{1,2})(?:_[BIES])?")
_GRAPH_SYMBOL = re.compile(r"<eps>|#\d+")
_VARIANT = re.compile(r"(?<=.)\(\d\)$")
_TITLES = {"word", "words", "token", "tokens", "term", "terms", "vocab", "vocabulary"}
_HEADER_ROWS = 10
_MOST_TAGS = 400


def read_vocabulary(given: PathName | Iterable[str], reading: Reading) -> Vocabulary:
    """The words of an iterable, or those that a file lists."""
    if isinstance(given, str | os.PathLike):
        words = _listed_words(given, reading.encoding)
        if not words:
            raise DataError(f"{display_name(given)}: the vocabulary is empty")
    else:
        words = list(map(str, given))
    if "<eps>" in words:  # a symbol table, in which Kaldi also has symbols of its own
        words = [word for word in words if not _GRAPH_SYMBOL.fullmatch(word)]
    capitals = CAPITAL_UNKNOWN in words and MARKS[UNKNOWN] not in words
    if capitals:
        words = [word for word in words if word != CAPITAL_UNKNOWN]
    spelt = map(str.lower, words) if reading.tokenizer.lower else words
    space = [" "] if reading.tokenizer.tokenize == "chars" else []
    vocabulary = Vocabulary.of([*filter(None, spelt), *space]).scattered()[0]
    if capitals:
        vocabulary.unknown = CAPITAL_UNKNOWN
    return vocabulary


def read_classes(path: PathName, encoding: str) -> dict[str, str]:
    """Each word's class, from a file that has a word and its class on each line."""
    classes: dict[str, str] = {}
    for place, fields in _table_rows(path, encoding) if _is_table(path) else _lines(path, encoding):
        match [field.strip(" ") for field in fields if field.strip(" ")]:
            case []:
                continue
            case [word, name]:
                if classes.setdefault(word, name) != name:
                    raise DataError(f"{place}: {word[:40]!r} already has another class")
            case _:
                raise DataError(f"{place}: expected a word and its class")
    return classes


def _is_table(path: PathName) -> bool:
    """In any other list, quotes and commas are words like the rest."""
    return format_of(path).name in ("csv", "xlsx", "parquet")


def _table_rows(path: PathName, encoding: str) -> Iterator[tuple[str, list[str]]]:
    from enuf.data.tables.read import read_table  # PyArrow is slow to load

    table = read_table(path, encoding=encoding, columns=[])
    for row, fields in enumerate(zip(*map(table.texts, table.names), strict=True)):
        yield table.place(row), list(fields)


def _lines(path: PathName, encoding: str) -> Iterator[tuple[str, list[str]]]:
    lines = chain.from_iterable(read_lines(path, encoding))
    rows = _unquoted([line.split("\t" if "\t" in line else " ") for line in lines])
    return ((f"{display_name(path)}, line {number:,}", row) for number, row in enumerate(rows, 1))


def _listed_words(path: PathName, encoding: str) -> list[str]:
    if format_of(path).name == "jsonl":
        return _json_words(path, encoding)
    if _is_table(path):
        cells = ([cell.strip() for cell in row] for _, row in _table_rows(path, encoding))
        return _table_words([row for row in cells if any(row)], display_name(path))
    lines = chain.from_iterable(read_lines(path, encoding))
    rows = [row for line in lines if not line.startswith(";;; ") and (row := _FIELD.findall(line))]
    rows = _unquoted(rows)
    if len(rows) > 2 and all(len(row) == 1 and _COUNTED.fullmatch(row[0]) for row in rows[1:]):
        counted = [found[1] for row in rows if (found := _COUNTED.fullmatch(row[0]))]
        if not all(map(_NUMBER.fullmatch, counted)):
            return counted
    if words := _beside_numbers(rows):
        return words
    if _is_lexicon(rows):
        return [_VARIANT.sub("", row[0]) for row in rows]
    return list(chain.from_iterable(rows))


def _json_words(path: PathName, encoding: str) -> list[str]:
    try:
        listed = orjson.loads("".join(read_text(path, encoding)))
    except orjson.JSONDecodeError:
        listed = None
    if isinstance(listed, dict) and all(isinstance(it, int | float) for it in listed.values()):
        return list(listed)
    if isinstance(listed, list) and all(isinstance(word, str) for word in listed):
        return listed
    raise DataError(
        f"{display_name(path)}: a vocabulary in JSON is a list of words, "
        "or an object that gives each word a number"
    )


def _table_words(rows: Rows, name: str) -> list[str]:
    for first, titles in enumerate(rows[:_HEADER_ROWS], 1):
        for column, title in enumerate(titles):
            if title.lower() in _TITLES and not any(map(_NUMBER.fullmatch, titles)):
                return [row[column] for row in rows[first:]]
        if len(titles) == 1 or all(titles):  # only notes about a table lie above its header
            break
    if words := _beside_numbers(rows):
        return words
    if len(rows) < 2 or len(rows[0]) == 1:
        return list(chain.from_iterable(rows))
    raise DataError(f"{name}: several columns could hold the words; title the right one 'word'")


def _beside_numbers(rows: Rows) -> list[str]:
    """The words, where each row is a word and its counts, ids or scores, under any titles."""
    for body in rows, rows[1:]:
        widths = set(map(len, body))
        if len(widths) != 1 or widths == {1}:
            continue
        columns = list(zip(*body, strict=True))
        worded = [column for column in columns if not all(map(_NUMBER.fullmatch, column))]
        if len(worded) == 1 or (not worded and len(columns) == 2):
            return list((worded or columns)[0])
    counted = [row[:-1] for row in rows if len(row) > 1 and _NUMBER.fullmatch(row[-1])]
    is_most = len(counted) >= 0.9 * len(rows) and sum(map(len, counted)) < 1.5 * len(counted)
    return list(chain.from_iterable(counted)) if is_most else []  # a few entries may hold spaces


def _unquoted(rows: Rows) -> Rows:
    """R and spreadsheets may put every word in quotation marks."""
    fields = (field for row in rows for field in row if field and not _NUMBER.fullmatch(field))
    if not all(map(_QUOTED.fullmatch, fields)):
        return rows
    return [[_QUOTED.sub(r"\1", field) for field in row] for row in rows]


def _is_lexicon(rows: Rows) -> bool:
    """Whether each row is a word and then its phones or tags: a few symbols, used many times."""
    if not rows or min(map(len, rows)) < 2:
        return False
    used = [field for row in rows for field in row[1:] if not _NUMBER.fullmatch(field)]
    words, symbols = {row[0] for row in rows}, set(used)
    if 2 * len(words & symbols) >= len(words) or len(symbols) > _MOST_TAGS:
        return False
    are_phones = (
        bool(used) and all(map(_PHONE.fullmatch, symbols)) and not all(map(_PHONE.fullmatch, words))
    )
    return are_phones or (len(rows) >= 20 and len(used) >= 3 * len(symbols) > 0)
