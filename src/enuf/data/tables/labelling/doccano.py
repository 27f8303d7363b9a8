"""doccano's JSON and CSV exports."""

import re
from typing import Any

from enuf.data.tables.file import TableFile
from enuf.data.tables.labelling.exports import export_reader
from enuf.data.tables.labelling.rows import Record, labelled_rows, without
from enuf.data.tables.labelling.spans import Marked, tagged_words
from enuf.data.tables.table import Table

_FIELDS = ("label", "labels", "cats", "entities")


@export_reader("doccano")
def read_doccano(file: TableFile, records: list[Record]) -> Table:
    present = [field for field in _FIELDS if any(field in record for record in records)]
    field = next((it for it in present if it in file.wanted), present[0])
    text = "text" if "text" in records[0] else "data"
    labels = [record.get(field) for record in records]
    if any(isinstance(it, list) and it and isinstance(it[0], list | dict) for it in labels):
        spans = (None if it is None else list(map(_span, it)) for it in labels)
        texts = list(map(Marked, (record[text] for record in records), spans))
        return tagged_words(file.name, texts, [field])
    own = [*present, text]
    if "Comments" in records[0]:  # the sign of doccano itself, and not of a file in its style
        own += ["id", "Comments", "relations"]
        labels = [
            re.split(r"\b#\b", it) if it and isinstance(it, str) else it or None for it in labels
        ]
    rows = [{"text": record.get(text), **without(record, own)} for record in records]
    table = labelled_rows(file.name, rows, labels, [field])
    table.aliases[text] = "text"
    return table


def _span(span: Any) -> tuple[int, int, str]:
    if isinstance(span, list):
        return span[0], span[1], span[2]
    if "start_offset" in span:
        return span["start_offset"], span["end_offset"], span["label"]
    return span["start"], span["end"], span["label"]
