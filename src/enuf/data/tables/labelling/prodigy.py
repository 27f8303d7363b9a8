"""What Prodigy's db-out writes."""

from typing import Any

from enuf.base.errors import DataError
from enuf.data.tables.file import TableFile
from enuf.data.tables.labelling.exports import export_reader
from enuf.data.tables.labelling.rows import Record, labelled_rows, without
from enuf.data.tables.labelling.spans import Marked, tagged_words
from enuf.data.tables.table import Table

_OWN = ("answer", "accept", "label", "options", "config", "spans", "tokens", "flagged")
_OPINIONS = ("score", "priority", "pattern", "versions", "sessions")  # of a model, or in a review


@export_reader("Prodigy")
def read_prodigy(file: TableFile, records: list[Record]) -> Table:
    """Only an accepted answer gives a label, except where the question was yes or no."""
    for row, record in enumerate(records, 1):
        if record.get("answer", "accept") not in ("accept", "reject", "ignore"):
            raise DataError(f"{file.name}, row {row}: the answer is not accept, reject or ignore")
    fields = {field for record in records for field in record}
    accepted = [record.get("answer", "accept") == "accept" for record in records]
    if "spans" in file.wanted or ("spans" in fields and not fields & {"accept", "label"}):
        if any(record.get("_view_id") == "ner" for record in records):
            raise DataError(
                f"{file.name}: each answer is about one span, so the other words have no tags; "
                "merge and correct them in Prodigy first"
            )
        return tagged_words(file.name, list(map(_marked, records, accepted)), ["spans"])
    labels: list[Any]
    if "accept" in fields:
        labels = [
            it.get("accept") if ok else None for it, ok in zip(records, accepted, strict=True)
        ]
    elif "answer" in file.wanted or len({record.get("label") for record in records}) == 1:
        labels = [None if it["answer"] == "ignore" else it["answer"] for it in records]
    else:
        records, labels = _by_text(records)
    return labelled_rows(file.name, list(map(_fields, records)), labels, ["accept", "answer"])


def _by_text(records: list[Record]) -> tuple[list[Record], list[Any]]:
    """One row for each text, with the labels whose last answer was to accept."""
    texts: dict[Any, Record] = {}
    answers: dict[Any, dict[str, str]] = {}
    for record in records:
        key = record.get("_input_hash") or record["text"]
        texts.setdefault(key, record)
        answers.setdefault(key, {})[record["label"]] = record["answer"]
    labels = [[it for it in asked if asked[it] == "accept"] or None for asked in answers.values()]
    return list(texts.values()), labels


def _marked(record: Record, accepted: bool) -> Marked:
    spans = [(it["start"], it["end"], it["label"]) for it in record.get("spans") or ()]
    words = [(it["start"], it["end"]) for it in record.get("tokens") or ()]
    return Marked(record["text"], spans if accepted else None, words)


def _fields(record: Record) -> Record:
    fields = without(record, [*_OWN, *_OPINIONS, *(it for it in record if it.startswith("_"))])
    if isinstance(fields.get("meta"), dict):
        fields["meta"] = without(fields["meta"], _OPINIONS)
    return fields
