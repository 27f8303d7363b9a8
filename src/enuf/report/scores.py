"""What `enuf score` prints."""

import re
from collections.abc import Iterator

import orjson

from enuf.base.errors import DataError
from enuf.data.inputs import Documents
from enuf.models.ngram.scoring import Columns, Score, Scoring
from enuf.report.rows import json_records, json_rows, tsv_header, tsv_rows

_ADDED = ("log10", "tokens", "oov", "perplexity")


def describe_score(score: Score) -> str:
    known, unknown = score.perplexity_known, score.oov / score.tokens
    return (
        f"perplexity     {score.perplexity:,.4f} ({known:,.4f} without unknown words)\n"
        f"cross-entropy  {score.cross_entropy:.4f} bits a token\n"
        f"log10          {score.log10:,.2f}\n"
        f"tokens         {score.tokens:,}, of which {score.oov:,} unknown ({unknown:.2%})"
    )


def score_lines(scoring: Scoring, as_json: bool) -> Iterator[bytes | memoryview]:
    """The rows as TSV or JSON lines."""
    for batch, (columns, _) in enumerate(scoring):
        if batch == 0 and not as_json:
            yield tsv_header(columns)
        yield (json_rows if as_json else tsv_rows)(columns).data


def scored_records(
    scoring: Scoring, prefix: str | None, notices: list[str]
) -> Iterator[memoryview]:
    """Each JSONL record with its scores added. No field of its own is ever replaced."""
    for columns, documents in scoring:
        if not documents.records:
            continue
        if prefix is None:
            prefix, fields = "", orjson.loads(documents.records[0] or "")
            while any(prefix + name in fields for name in _ADDED):
                prefix += "enuf_"
            if prefix:
                notices.append(f"the records use our names, so the scores' start with {prefix}")
        added: Columns = {prefix + name: columns[name] for name in _ADDED}
        yield json_records(_without_fields(documents, list(added)), added).data


def _without_fields(documents: Documents, names: list[str]) -> list[str]:
    records = list(filter(None, documents.records))
    quoted = "|".join(re.escape(orjson.dumps(name).decode()) for name in names)
    if re.search(quoted, "".join(records)):
        for source, line, record in zip(documents.sources, documents.lines, records, strict=True):
            for name in orjson.loads(record).keys() & names:
                raise DataError(
                    f"{source}, line {line:,}: the record already has the field {name!r}; "
                    "name the scores differently with --prefix"
                )
    return records
