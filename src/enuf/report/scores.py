"""What `enuf score` and `enuf select` print."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import orjson

from enuf.base.errors import DataError
from enuf.base.files import find_files
from enuf.data.formats import format_of
from enuf.data.inputs import Origins
from enuf.data.text.from_jsonl import parse_record
from enuf.data.text.spans import Spans
from enuf.models.ngram.scoring import Columns, Score
from enuf.report.rows import json_records, json_rows, tsv_header, tsv_rows

if TYPE_CHECKING:
    from enuf.models.ngram.selection import Kept

_ADDED = ("log10", "tokens", "oov", "perplexity")


def describe_score(score: Score) -> str:
    known, unknown = score.perplexity_known, score.oov / score.tokens
    text = (
        f"perplexity     {score.perplexity:,.4f} ({known:,.4f} without unknown words)\n"
        f"cross-entropy  {score.cross_entropy:.4f} bits a token\n"
        f"log10          {score.log10:,.2f}\n"
        f"tokens         {score.tokens:,}, of which {score.oov:,} unknown ({unknown:.2%})"
    )
    if score.zeros:
        text += (
            f"\nzeros          {score.zeros:,} of them with no probability; "
            f"without those, perplexity is {score.perplexity_nonzero:,.4f}"
        )
    if "top" not in (more := vars(score)):
        return text
    return (
        f"{text}\nnext word      wrong {more['error']:.2%}, "
        f"not in the top {more['top']:,} {more['top_k_error']:.2%}\n"
        f"floor          {more['floor'].low:.1%} to {more['floor'].high:.1%} wrong, at this order"
    )


class RowWriter:
    """Batches of scores as TSV or JSON lines; or for JSONL documents, added to their records."""

    def __init__(
        self,
        inputs: Sequence[Path],
        format: str | None,
        per: str,
        prefix: str | None,
        as_json: bool,
    ) -> None:
        files = (file for given in inputs for file in find_files(given))
        is_jsonl = all(named.name == "jsonl" for named in map(format_of, files))
        self._in_records = per == "document" and (format == "jsonl" if format else is_jsonl)
        self._prefix, self._as_json, self._needs_header = prefix, as_json, not as_json
        self.notices: list[str] = []

    def lines(self, columns: Columns, origins: Origins) -> Iterator[bytes | memoryview]:
        if self._in_records:
            yield from self._records(columns, origins)
            return
        if self._needs_header:
            self._needs_header = False
            yield tsv_header(columns)
        yield (json_rows if self._as_json else tsv_rows)(columns).data

    def _records(self, columns: Columns, origins: Origins) -> Iterator[memoryview]:
        """No field of a record's own is ever replaced."""
        if not origins.records:
            return
        if (prefix := self._prefix) is None:
            prefix, fields = "", parse_record(origins.records[0] or "")
            while any(prefix + name in fields for name in _ADDED):
                prefix += "enuf_"
            if prefix:
                self.notices.append(
                    f"the records use our names, so the scores' start with {prefix}"
                )
            self._prefix = prefix
        added: Columns = {prefix + name: columns[name] for name in _ADDED}
        yield json_records(_without_fields(origins, list(added)), added).data


def kept_lines(kept: "Kept", as_json: bool) -> bytes | memoryview:
    if not as_json or kept.records:
        return kept.lines()
    return json_rows({"text": Spans.of(map(str.encode, kept.written)), "score": kept.scores}).data


def _without_fields(documents: Origins, names: list[str]) -> list[str]:
    records = list(filter(None, documents.records))
    quoted = "|".join(re.escape(orjson.dumps(name).decode()) for name in names)
    if re.search(quoted, "".join(records)):
        for source, line, record in zip(documents.sources, documents.lines, records, strict=True):
            for name in parse_record(record).keys() & names:
                raise DataError(
                    f"{source}, line {line:,}: the record already has the field {name!r}; "
                    "name the scores differently with --prefix"
                )
    return records
