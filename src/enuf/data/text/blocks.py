"""Inputs to blocks of text: files, folders, JSONL records and Python iterables."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, count, islice, repeat
from operator import contains
from pathlib import Path
from typing import Any, NamedTuple

from enuf.base.errors import DataError, UsageError
from enuf.base.files import PathName, display_name, find_files, format_suffix
from enuf.base.work import report
from enuf.data import decoding
from enuf.data.decoding import (
    DocumentError,
    NotTextError,
    in_whole_units,
    read_text,
    without_byte_order_marks,
)
from enuf.data.formats import HEAD_BYTES, format_of, looks_like_counts, without_bookkeeping
from enuf.data.inputs import Input, Origins, Reading, describe, no_origins
from enuf.data.text.characters import DOCUMENT_BYTE
from enuf.data.text.from_jsonl import read_records, text_of
from enuf.data.text.layouts import refuse_other_layouts
from enuf.data.text.marks import pieces_without_marks, without_marks
from enuf.data.text.tokenizer import Tokens
from enuf.data.text.unspaced import refuse_unspaced

_ALWAYS_TEXT = (".txt", ".md", ".rst", ".jsonl", ".ndjson")  # never left out of a folder


class Block(NamedTuple):
    content: bytes | list[Sequence[str]] | Tokens
    """Text in which DOCUMENT_BYTE ends each document, one token list a document, or ids."""
    begun: Origins


def read_blocks(inputs: Sequence[Input], reading: Reading, notices: list[str]) -> Iterator[Block]:
    """All the inputs' text, in blocks of a size that suits one task."""
    blocks = _gathered(inputs, reading, notices)
    for first in islice(blocks, 1):
        if reading.assumes_spaces and isinstance(first.content, bytes):
            refuse_unspaced(first.content, describe(inputs))
        yield first
    yield from blocks


def _gathered(inputs: Sequence[Input], reading: Reading, notices: list[str]) -> Iterator[Block]:
    texts: list[bytes] = []
    begun, size = no_origins(), 0
    names = chain(["<input>"], map("<input {}>".format, count(2)))
    each = map(_read_input, inputs, names, repeat(reading), repeat(notices))
    for block in chain.from_iterable(each):
        if isinstance(block.content, bytes):
            texts.append(block.content)
            begun.extend(block.begun)
            size += len(block.content)
        if texts and (size >= decoding.CHUNK_BYTES // 2 or not isinstance(block.content, bytes)):
            yield Block(b"".join(texts), begun)
            texts, begun, size = [], no_origins(), 0
        if not isinstance(block.content, bytes):
            yield block
    if texts:
        yield Block(b"".join(texts), begun)


def _read_input(given: Any, name: str, reading: Reading, notices: list[str]) -> Iterator[Block]:
    if isinstance(given, str | os.PathLike):
        yield from _read_path(given, reading, notices)
        return
    if (
        isinstance(given, bytes | Mapping)
        or hasattr(given, "columns")
        or not isinstance(given, Iterable)
    ):
        raise UsageError(
            f"text is a path, or an iterable of strings or token lists, not {type(given).__name__}"
        )
    items: Iterator[Any] = iter(given)
    number, wanted = 1, 16
    while batch := list(islice(items, wanted)):
        if all(isinstance(item, os.PathLike) for item in batch):
            for path in batch:
                yield from _read_path(path, reading, notices)
            continue
        lines = list(range(number, number + len(batch)))
        block = _of_items(batch, Origins([name] * len(batch), lines, [None] * len(batch)), reading)
        yield block
        number += len(batch)
        wanted = max(
            1, min(4 * wanted, len(batch) * decoding.CHUNK_BYTES // (sum(map(len, batch)) + 1) // 2)
        )


def _of_items(items: list[Any], begun: Origins, reading: Reading) -> Block:
    kinds = set(map(type, items))
    if all(issubclass(kind, str) for kind in kinds):
        return _of_texts(items, begun, reading)
    for line, item in zip(begun.lines, items, strict=True):
        listed = hasattr(item, "__len__") and not isinstance(item, str | bytes | Mapping)
        if not listed and not (isinstance(item, str) and isinstance(items[0], str)):
            raise DataError(
                f"item {line:,} of the input is {type(item).__name__}: "
                "give only strings, or only lists of tokens"
            )
        if listed and isinstance(items[0], str):
            raise DataError(f"item {line:,} of the input is a list of tokens among strings")
    return Block(items, begun)


def _of_texts(texts: list[str], begun: Origins, reading: Reading) -> Block:
    if any(map(contains, texts, repeat("\ufeff"))):
        texts = list(map(without_byte_order_marks, texts))
    if any(map(contains, texts, repeat(">"))):
        texts = list(map(without_marks, texts, repeat(reading.tokenizer.tokenize)))
    encode = reading.tokenizer.encode if reading.tokenizer.sentences == "split" else str.encode
    try:
        content = DOCUMENT_BYTE.join(chain(map(encode, texts), [b""]))
    except UnicodeEncodeError as error:
        at = next(i for i, text in enumerate(texts) if error.object in text)
        source, line = begun.sources[at], begun.lines[at]
        place = f"{source}, line {line:,}" if begun.records[at] else f"item {line:,} of the input"
        raise DataError(f"{place} holds a lone surrogate") from None
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return Block(content, begun)


def _read_path(path: PathName, reading: Reading, notices: list[str]) -> Iterator[Block]:
    """A file, or a folder without its pictures, models and tables of other things.

    A few PDF or Word files beside the text are papers about it. If they are the most, they are it.
    """
    files = without_bookkeeping(path, find_files(path))
    skipped: list[NotTextError] = []
    for done, file in enumerate(files):
        format = format_of(file, reading.format)
        read = {"text": _read_file, "jsonl": _read_records}.get(format.name, _read_table)
        try:
            if format.holds in ("counts", "model"):  # often saved beside their text
                raise NotTextError(f"{file}: a model or counts, not text; or say --format text")
            for block in read(file, reading):
                report("reading", done / len(files) if len(files) > 1 else None)
                yield block
        except NotTextError as error:
            skipped.append(error)
            if len(skipped) == len(files) or format_suffix(file) in _ALWAYS_TEXT:
                raise
    documents = [error for error in skipped if isinstance(error, DocumentError)]
    if len(documents) > len(files) - len(skipped):
        raise documents[0]
    if skipped:
        example = str((documents or skipped)[0]).partition(";")[0]
        notices.append(f"{path}: left out {len(skipped):,} with no plain text, such as {example}")


def _read_file(path: Path, reading: Reading) -> Iterator[Block]:
    tokenizer, name = reading.tokenizer, display_name(path)
    begun = Origins([name], [0], [None])
    pieces = pieces_without_marks(read_text(path, reading.encoding), tokenizer.tokenize)
    for text in in_whole_units(pieces, name, tokenizer.safe_cut, "token", decoding.MAX_TOKEN):
        if begun.sources and reading.format is None:
            if looks_like_counts(text[:HEAD_BYTES].encode()):
                raise NotTextError(f"{name}: n-gram counts, not text; say --format counts or text")
            refuse_other_layouts(text, reading.field, name)
        content = tokenizer.encode(text, opens=bool(begun.sources))
        yield Block(content, begun)
        begun = no_origins()
    yield Block(DOCUMENT_BYTE, begun)


def _read_table(path: Path, reading: Reading) -> Iterator[Block]:
    from enuf.data.text import from_tables  # needs PyArrow

    def begun(lines: list[int]) -> Origins:
        return Origins([display_name(path)] * len(lines), lines, [None] * len(lines))

    field = reading.field
    try:
        for table in from_tables.read_parts(
            path, format_of(path, reading.format), field, reading.encoding
        ):
            if table.sentences is not None:
                tokens, lines = from_tables.tokens_of(table, field, reading.tokenizer.lower)
                yield Block(from_tables.for_tokenizer(tokens, reading.tokenizer), begun(lines))
                continue
            for texts, lines in from_tables.texts_of(table, field):
                yield _of_texts(texts, begun(lines), reading)
    except UsageError as error:
        advice = (
            "name a column of text with --field or one of labels with --label, "
            "or say --format text if each line is a sentence"
        )
        raise NotTextError(f"{error}; {advice}") from None


def _read_records(path: Path, reading: Reading) -> Iterator[Block]:
    name = display_name(path)
    for records, lines in read_records(path, reading.encoding):
        texts = list(map(text_of, records, repeat(reading.field), repeat(name), lines))
        yield _of_texts(texts, Origins([name] * len(texts), list(lines), list(records)), reading)
