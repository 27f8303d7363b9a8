"""The text in a table: a column of documents, or the words of an annotated corpus."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from enuf.base.arrays import MISSING, offsets_of
from enuf.base.errors import DataError
from enuf.data.formats import Format
from enuf.data.tables.arrow import pa
from enuf.data.tables.read import read_table
from enuf.data.tables.records import flattened
from enuf.data.tables.table import Table, match_names
from enuf.data.text.characters import DOCUMENT_BYTE
from enuf.data.text.spans import Spans
from enuf.data.text.tokenizer import BREAKS, DOCUMENT_END, LINE_END, Tokenizer, Tokens

_ROWS = 1024


def read_parts(
    path: Path, format: Format, field: str, encoding: str, *, whole_rows: bool = False
) -> Iterator[Table]:
    """The table. A plain Parquet file comes in parts, of only that column or of `whole_rows`."""
    if format.name != "parquet" or path.suffix.lower() not in format.suffixes or not path.is_file():
        wanted = () if format.holds == "sequences" else (field,)
        yield read_table(path, format=format.name, encoding=encoding, wanted=wanted)
        return
    from pyarrow.parquet import ParquetFile

    try:
        file = ParquetFile(path)
        names = flattened(file.schema_arrow.empty_table()).column_names
        name = Table(dict.fromkeys(names), np.arange(0), {0: str(path)}).find(field)
        first = 1
        for batch in file.iter_batches(_ROWS, columns=None if whole_rows else [name]):
            part, rows = flattened(pa.table(batch)), np.arange(first, first + len(batch))
            yield Table(
                dict(zip(part.column_names, part.columns, strict=True)), rows, {0: str(path)}
            )
            first += len(batch)
    except (pa.ArrowException, OSError) as error:
        raise DataError(f"{path}: not a readable Parquet file ({error})") from None


def texts_of(table: Table, field: str) -> Iterator[tuple[list[str], list[int]]]:
    """Each row's text and its number, some rows at a time."""
    texts = table.texts(field)
    for first, last in pairwise([*range(0, table.rows, _ROWS), table.rows]):
        yield texts[first:last], table.lines[first:last].tolist()


def tokens_of(table: Table, field: str, lower: bool) -> tuple[Tokens, list[int]]:
    """A sequence format's column as tokens, and each document's line: 0 for a whole file."""
    assert table.sentences is not None and table.documents is not None
    if field == "text" and not match_names(field, table.names):
        field = (match_names("form", table.names) or table.names)[0]
    column = table.column(field)
    words = Spans.of((w.lower() if lower else w).encode() for w in column.values.to_pylist())
    # As many line ends as the file has go before each sentence, so that scores name its line.
    line_ends = np.diff(table.lines[table.sentences], prepend=1).astype(int)
    places = np.concatenate(
        [table.documents[1:], np.repeat(table.sentences, line_ends), [table.rows]]
    )
    breaks = np.repeat(
        [DOCUMENT_END, LINE_END, DOCUMENT_END], [len(table.documents) - 1, line_ends.sum(), 1]
    )
    filled = column.ids != MISSING
    ids = np.insert(column.ids[filled] + BREAKS, offsets_of(filled)[places], breaks)
    lines = table.lines[table.documents].tolist() if len(table.documents) > 1 else [0]
    return Tokens(ids.astype(np.uint32), words), lines


def for_tokenizer(tokens: Tokens, tokenizer: Tokenizer) -> Tokens | bytes:
    """These words; or for a tokenizer that cuts inside words, the text that they make."""
    if tokenizer.tokenize in ("whitespace", "words"):
        return tokens
    ids, (text, begin, end) = tokens
    spelt = np.empty(BREAKS + len(begin), object)
    spelt[[LINE_END, DOCUMENT_END]] = b"\n", DOCUMENT_BYTE
    spelt[BREAKS:] = list(map(text.tobytes().__getitem__, map(slice, begin, end)))
    ids = ids[ids != LINE_END] if tokenizer.sentences == "none" else ids
    return re.sub(rb" ?([\n\xff]) ?", rb"\1", b" ".join(spelt[ids]))
