"""What `enuf predict` prints."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from enuf.base.arrays import Array
from enuf.data.text.spans import Spans
from enuf.models.ngram.scoring import Columns
from enuf.models.trie.predict import Prediction
from enuf.report.rows import json_rows, tsv_header, tsv_rows

if TYPE_CHECKING:
    from enuf.labelled.evaluation import Decisions

_BATCH = 1 << 16


def word_lines(predictions: Sequence[Prediction]) -> str | None:
    values = Spans.of(value.encode() for value, _ in predictions)
    shares = np.array([probability for _, probability in predictions], np.float32)
    return tsv_rows({"value": values, "probability": shares}).tobytes().decode()[:-1] or None


def decision_lines(decisions: "Decisions", as_json: bool) -> Iterator[bytes | memoryview]:
    """A line for each row of the table, as TSV or JSON."""
    for first in range(0, len(decisions.labels), _BATCH):
        rows = slice(first, first + _BATCH)
        columns: Columns = {
            "label": _spans(decisions.labels[rows]),
            "probability": decisions.probabilities[rows].round(6),
            "level": _spans(decisions.levels[rows]),
        }
        if np.isnan(decisions.probabilities[0]):
            columns = {"label": decisions.labels[rows]}
        if first == 0 and not as_json:
            yield tsv_header(columns)
        yield (json_rows if as_json else tsv_rows)(columns).data


def _spans(cells: Array) -> Spans:
    from enuf.data.tables.arrow import pa, pc, to_cells, to_numpy, to_texts

    texts = to_cells(cells)
    if isinstance(cells[0], list):
        texts = pc.binary_join(texts.cast(pa.list_(pa.string())), "|")
    encoded = pc.dictionary_encode(to_texts(texts).combine_chunks())
    distinct = Spans.of(text.encode() for text in encoded.dictionary.to_pylist())
    return distinct.take(to_numpy(encoded.indices))
