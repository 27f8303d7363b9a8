"""Ambiguous words in their contexts: Senseval markup, tables, or lines with a <head>."""

import re
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from enuf.base.arrays import MISSING, offsets_of
from enuf.base.errors import DataError
from enuf.base.files import PathName, display_name, find_files
from enuf.data.decoding import read_text
from enuf.data.formats import format_of
from enuf.data.tables.arrow import pa, pc, to_numpy, to_texts
from enuf.data.tables.read import read_table
from enuf.data.tables.table import Column, Table, match_names
from enuf.systems.readers.examples import Examples, are_paths, each_source
from enuf.systems.readers.tagged import column_of, stem

REACH = 50
"""The words kept on each side of the ambiguous one."""

_MARKED = r"(?s)^(?P<left>.*?)<head>\s*(?P<head>[^<\s][^<]*?)\s*</head>(?P<right>.*)$"


def read_contexts(source: Any, labelled: bool, encoding: str) -> Examples:
    """Columns: "item", the stem of the ambiguous word; "label"; and "context".

    A context is 2 * REACH + 1 tokens in lower case, with the word in the middle.
    """
    if not are_paths(source) or _are_lines(source):
        tables = [read_table({"text": source} if _are_lines(source) else source)]
    else:
        files = [file for path in each_source(source) for file in _data_files(path)]
        tables = [_read_file(file, encoding) for file in files]
    return Examples.joined([_contexts(table, labelled) for table in tables])


def _are_lines(source: Any) -> bool:
    return isinstance(source, list | tuple) and any(
        "<head>" in it for it in source if isinstance(it, str)
    )


def _data_files(path: PathName) -> list[Path]:
    files = find_files(path)
    return [file for file in files if file.stem.upper() not in ("README", "LICENSE")] or files


def _read_file(path: Path, encoding: str) -> Table:
    if format_of(path).reader:
        return read_table(path, encoding=encoding, wanted=["text"])
    name, text = display_name(path), "".join(read_text(path, encoding))
    if re.search(r"<instance\b", text):
        rows = _senseval(text, name)
    else:
        rows = {n: {"text": line} for n, line in enumerate(text.split("\n"), 1) if line.strip()}
    if not rows:
        raise DataError(f"{name}: there are no rows of data")
    cells = read_table(list(rows.values())).cells
    return Table(cells, np.array(list(rows)), {0: name})


def _senseval(text: str, name: str) -> dict[int, dict[str, Any]]:
    try:
        corpus = ElementTree.fromstring(text.strip())
    except ElementTree.ParseError as error:
        raise DataError(f"{name}: not well-formed Senseval markup ({error})") from None
    rows = []
    for item in corpus.iter("lexelt"):
        word = re.sub(r"[-.][nvar]$", "", item.get("item", ""))
        for instance in item.iter("instance"):
            for head in instance.iter("head"):
                head.text, head.tail = f"<head>{head.text or ''}", f"</head>{head.tail or ''}"
            words = (it for context in instance.iter("context") for it in context.itertext())
            sense = next((it.get("senseid") for it in instance.iter("answer")), None)
            rows.append({"word": word, "sense": sense, "text": " ".join(words)})
    return dict(enumerate(rows, 1))


def _contexts(table: Table, labelled: bool) -> Examples:
    texts = to_texts(table.cells[table.find(column_of(table, "text"))]).combine_chunks()
    parts = pc.extract_regex(texts, _MARKED)
    if parts.null_count:
        place = table.place(int(to_numpy(parts.is_null()).argmax()))
        raise DataError(f"{place}: mark the ambiguous word, as in 'a <head>line</head> of text'")
    left, right = _tokens(parts.field("left")), _tokens(parts.field("right"))
    head = pc.utf8_lower(parts.field("head"))
    words = Column.of(pa.concat_arrays([left.flatten(), head, right.flatten()]))
    before, after = (offsets_of(to_numpy(pc.list_value_length(it))) for it in (left, right))
    after += before[-1] + table.rows
    lefts, rights = before[1:, None] + np.arange(-REACH, 0), after[:-1, None] + np.arange(REACH)
    places = [
        np.where(lefts < before[:-1, None], MISSING, lefts),
        before[-1] + np.arange(table.rows)[:, None],
        np.where(rights < after[1:, None], rights, MISSING),
    ]
    context = Column(np.append(words.ids, MISSING)[np.hstack(places)], words.values)

    if not match_names("word", table.names):
        table = table.with_column("word", head)
    names = {"item": "word"} | ({"label": column_of(table, "sense", "label")} if labelled else {})
    cases = Examples.of(table, names)
    return cases.having(item=cases["item"].rewritten(stem(cases["item"].values)), context=context)


def _tokens(texts: Any) -> Any:
    spaced = pc.replace_substring_regex(
        pc.utf8_lower(texts), r"</?head>|([^\pL\pN\pM\s]+)", r" \1 "
    )
    return pc.utf8_split_whitespace(pc.utf8_trim_whitespace(spaced))
