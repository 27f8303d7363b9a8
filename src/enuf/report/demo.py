"""What `enuf demo` prints."""

from collections.abc import Sequence

from enuf.base.layout import aligned, printable
from enuf.forecasting.results import Answer
from enuf.report.forecast import interval

_DIGITS = (
    "The digits are Alpaydin and Kaynak's, from the UCI repository, as scikit-learn ships them."
)
_SPEECHES = "The State of the Union texts are from the American Presidency Project."
_NEXT = (
    "Now try your own labels: enuf forecast TABLE --label COLUMN\n"
    "Or your own text:        enuf forecast FOLDER --tokenize words --lower"
)


def describe_demo(pairs: Sequence[tuple[Answer, Answer]], *, is_ours: bool) -> str:
    """Each pair is the forecast from a tenth, and that from the whole."""
    parts = []
    for pilot, whole in pairs:
        if pilot.learner:
            rows = "handwritten digits" if is_ours else "rows"
            parts.append(
                f"A forecast from {pilot.instances:,} random {rows}, "
                f"beside the truth on all {whole.instances:,}:"
            )
        else:
            documents = "speeches" if is_ours else "documents"
            parts.append(
                f"A trigram model's forecast from {pilot.documents:,} random {documents} "
                f"({pilot.instances:,} tokens),\nbeside the truth on all {whole.documents:,} "
                f"({whole.instances:,} tokens):"
            )
        parts += [_table(pilot, whole), *[_DIGITS if pilot.learner else _SPEECHES] * is_ours]
    return printable("\n\n".join([*parts, _NEXT]))


def _table(pilot: Answer, whole: Answer) -> str:
    rows = [["", "the tenth", "forecast for all", "90% interval", "measured on all", ""]]
    for name, metric in pilot.metrics.items():
        if measured := whole.metrics.get(name):
            (ahead,), truth = metric.forecast, measured.now
            values = (
                metric.show(metric.now),
                metric.show(ahead.value),
                interval(metric, ahead.low, ahead.high),
            )
            inside = "inside" if ahead.low <= truth <= ahead.high else "outside"
            rows.append([metric.label, *values, measured.show(truth), inside])
    return aligned(rows)
