"""A classifier's results, and advice on which bins to use, for the terminal."""

import textwrap
from typing import TYPE_CHECKING

from enuf.base.arrays import Array
from enuf.data.text.spans import Spans
from enuf.forecasting.crossover import Advice
from enuf.forecasting.verdict import rounded
from enuf.report.forecast import aligned

if TYPE_CHECKING:
    from enuf.labelled.classifier import Decisions, Evaluation


def describe_evaluation(evaluation: "Evaluation") -> str:
    total = evaluation.instances
    lines = [
        f"error     {evaluation.error:.2%} ({evaluation.wrong:,} of {total:,} instances)",
        f"accuracy  {evaluation.accuracy:.2%}",
    ]
    if evaluation.unknown_labels:
        lines.append(f"{evaluation.unknown_labels:,} have a label that training never saw")
    levels = [
        [each.level, f"{each.instances:,}", f"{each.instances / total:.1%}", f"{each.error:.1%}"]
        for each in evaluation.levels
        if each.instances
    ]
    table = aligned([["decided by", "instances", "share", "error"], *levels])
    return _printable("\n".join([*lines, "", table]))


def describe_advice(advice: Advice, width: int = 100) -> str:
    show = "{:.2%}".format if advice.unit == "rate" else "{:.3f}".format
    ahead = advice.candidates[0].forecast
    rows = [
        [advice.metric.replace("_", " "), "now", *(f"{each.factor:,g}x" for each in ahead)],
        ["", f"{advice.instances:,}", *(rounded(each.instances) for each in ahead)],
        *(
            [each.name, show(each.now), *(show(later.value) for later in each.forecast)]
            for each in advice.candidates
        ),
    ]
    verdict = [textwrap.fill(sentence, width) for sentence in advice.verdict]
    return _printable("\n".join([*verdict, "", aligned(rows)]))


def decision_columns(decisions: "Decisions", rows: slice) -> dict[str, Array | Spans]:
    return {
        "label": _spans(decisions.labels[rows]),
        "probability": decisions.probabilities[rows].round(6),
        "level": _spans(decisions.levels[rows]),
    }


def _spans(cells: Array) -> Spans:
    from enuf.data.tables.arrow import pc, to_cells, to_numpy, to_texts

    encoded = pc.dictionary_encode(to_texts(to_cells(cells)).combine_chunks())
    distinct = Spans.of(text.encode() for text in encoded.dictionary.to_pylist())
    return distinct.take(to_numpy(encoded.indices))


def _printable(text: str) -> str:
    return "".join(each if each.isprintable() or each == "\n" else "?" for each in text)
