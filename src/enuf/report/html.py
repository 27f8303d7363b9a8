"""A forecast as one offline page, and as a notebook's output."""

import math
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from html import escape
from pathlib import Path
from typing import Any

import numpy as np

from enuf import __version__
from enuf.base.errors import UsageError, import_extra
from enuf.base.files import (
    STANDARD_STREAM,
    PathName,
    check_output,
    display_name,
    format_suffix,
    open_output,
)
from enuf.forecasting.results import Answer, Estimate
from enuf.forecasting.verdict import money, rounded
from enuf.report.charts import inline_svg, main_metric, target_on_chart
from enuf.report.forecast import describe, interval, show_fact, slice_rows, suspect_rows

_MOST_CHARACTERS = 600  # in one piece of text
# Controls, marks that reorder the text after them, and the undecodable bytes of file names.
_UNPRINTABLE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# Keeps MathJax from reading $...$ as a formula.
_NO_MATH = "tex2jax_ignore mathjax_ignore"


@dataclass(frozen=True)
class Step:
    """A size that the reader may choose to collect up to."""

    names: list[str]
    instances: int
    expected: Estimate | None
    """None beyond the end of the forecast."""


def check_report(path: PathName, inputs: Iterable[object] = ()) -> None:
    """Refuse, before any work, a report that could not be written."""
    if str(path) == STANDARD_STREAM or format_suffix(path) not in (".html", ".htm"):
        raise UsageError(f"{path}: the report's name must end in .html")
    for module in ("jinja2", "matplotlib"):
        import_extra(module, "report")
    check_output(path, inputs)


def save_report(forecast: Answer, path: PathName, title: str = "") -> None:
    check_report(path)
    page = _render("page.html", forecast, title)
    with open_output(path) as file:
        file.write(page.encode())


def for_notebook(forecast: Answer) -> str:
    """The verdict, the main chart and the table; without the extra, what the terminal shows."""
    try:
        return _render("notebook.html", forecast, "")
    except UsageError as missing:
        notes = [*forecast.warnings, f"For a chart, {missing}."]
        text = _plain("\n\n".join([describe(forecast), *notes]))
        return f'<pre class="{_NO_MATH}">{escape(text)}</pre>'


def title_of(data: Sequence[Any], label: str | None = None) -> str:
    """What a forecast is about: its files, without their folders, or its learner."""
    first = data[0]
    paths = [each for each in data if isinstance(each, str | os.PathLike)]
    names = [Path(display_name(path)).absolute().name for path in paths[:3]]
    if hasattr(first, "fit") or callable(first):
        parts = [step for _, step in getattr(first, "steps", [("", first)])]
        names = [" + ".join(getattr(part, "__name__", type(part).__name__) for part in parts)]
    title = ", ".join(names) + f" and {len(paths) - 3:,} more" * (len(paths) > 3)
    return " in ".join(filter(None, [label, title]))


def _render(template: str, forecast: Answer, title: str) -> str:
    jinja2 = import_extra("jinja2", "report")
    import_extra("matplotlib", "report")
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("enuf.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_printed,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= {
        "rounded": rounded,
        "money": partial(money, currency=getattr(forecast.plan, "currency", None)),
        "fact": show_fact,
    }
    pages.filters |= {"commas": "{:,}".format, "percent": _percent, "capital": _capital}
    pages.globals |= {
        "forecast": forecast,
        "title": title,
        "main": main_metric(forecast) if forecast.metrics else None,
        "steps": _steps(forecast),
        "svg": inline_svg,
        "interval": interval,
        "slice_rows": slice_rows,
        "suspect_rows": suspect_rows,
        "target_on_chart": target_on_chart,
        "no_math": _NO_MATH,
        "version": __version__,
    }
    return str(pages.get_template(template).render())


def _steps(forecast: Answer) -> list[Step]:
    """The plan's sizes and those asked about, smallest first."""
    plan, target, today = forecast.plan, forecast.target, forecast.instances
    if plan is None:
        return []
    metric = forecast.metrics[plan.metric]
    marks = [(today + plan.collect, "Next step"), ((target and target.instances) or 0, "Target")]
    marks += [(plan.plateau or 0, "Gains level off")]
    marks += [(each.instances, f"{each.factor:,.7g}× today") for each in metric.forecast]
    sizes, *lines = np.array([(e.instances, e.value, e.low, e.high) for e in metric.band], float).T
    asked = {each.instances: each for each in metric.forecast}

    def expected(size: int) -> Estimate | None:
        values = [float(np.interp(math.log(size), np.log(sizes), line)) for line in lines]
        return asked.get(size, Estimate(size / today, size, *values) if size <= sizes[-1] else None)

    rows: dict[str, Step] = {}  # sizes that read the same share a row
    for size, name in marks:
        if size > today:
            step = rows.setdefault(rounded(size - today), Step([], size, expected(size)))
            step.names.append(name)
    return sorted(rows.values(), key=lambda step: step.instances)


def _printed(value: object) -> object:
    """Every value on its way into a page, before it is escaped."""
    if not isinstance(value, str) or hasattr(value, "__html__"):
        return value
    return _plain(value if len(value) <= _MOST_CHARACTERS else value[:_MOST_CHARACTERS] + "…")


def _plain(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text)


def _percent(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def _capital(text: str) -> str:
    """Only a plain first word changes, so that rows.csv and mAP keep their spelling."""
    return text[0].upper() + text[1:] if re.match(r"[a-z][a-z\d-]+(\s|$)", text) else text
