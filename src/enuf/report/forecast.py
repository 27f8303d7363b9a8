"""A forecast for the terminal: the verdict, then a table and the curve."""

import textwrap

import numpy as np

from enuf.base.layout import GAP, aligned, printable
from enuf.forecasting.results import Answer, MetricForecast, Suspects
from enuf.forecasting.verdict import rounded

_MOST_ROWS = 15
_CHART_ROWS, _CHART_COLUMNS = 10, 56


def describe(forecast: Answer, width: int = 100) -> str:
    """Plain ASCII but for users' own words, so that it survives any terminal or log."""
    parts = ["\n".join(textwrap.fill(line, width) for line in forecast.verdict)]
    if forecast.metrics:
        parts.append(_table(forecast, width))
    if forecast.plan:
        parts.append(_chart(forecast, forecast.plan.metric, min(_CHART_COLUMNS, width - 14)))
    if forecast.slices:
        parts.append(_first_rows(slice_rows(forecast)))
    if forecast.suspects and forecast.suspects.rows:
        parts.append(_first_rows(suspect_rows(forecast.suspects)))
    notes = [f"{source.share:4.0%} {source.label}" for source in forecast.sources]
    if notes:
        main = next(iter(forecast.metrics.values()))
        parts.append("\n".join([f"Where today's {main.label} comes from:", *notes]))
    if facts := [
        f"{name.replace('_', ' ')} {show_fact(fact)}" for name, fact in forecast.facts.items()
    ]:
        parts.append(textwrap.fill("; ".join(facts), width))
    parts.append(textwrap.fill(" ".join(forecast.assumptions), width))
    return printable("\n\n".join(part for part in parts if part))


def interval(metric: MetricForecast, low: float, high: float) -> str:
    return f"{metric.show(low).removesuffix(' bits')} to {metric.show(high).removesuffix(' bits')}"


def slice_rows(forecast: Answer) -> list[list[str]]:
    """A header, and a row for each slice."""
    main, slices = next(iter(forecast.metrics.values())), forecast.slices or ()
    rows = [["", forecast.noun, "score", "overall gain if doubled", "to buy"]]
    for each in slices:
        gain = (
            f"{100 * each.gain:.2f} points"
            if main.unit == "rate"
            else f"{each.gain:.2g}{' bits' * (main.unit == 'bits')}"
        )
        score = "" if each.score is None else main.show(each.score)
        rows.append([each.name[-40:], f"{each.instances:,}", score, gain, f"{each.buy or 0:,}"])
    return [row[: 4 + (slices[0].buy is not None)] for row in rows]


def suspect_rows(suspects: Suspects) -> list[list[str]]:
    rows = (
        [it.place[-40:], it.label[:25], it.likely[:25], f"{it.probability:.0%}"]
        for it in suspects.rows
    )
    return [["probably wrong", "label", "likely", "chance"], *rows]


def _first_rows(rows: list[list[str]]) -> str:
    more = len(rows) - 1 - _MOST_ROWS
    return aligned(rows[: _MOST_ROWS + 1]) + f"\nand {more:,} more, which --json lists" * (more > 0)


def show_fact(fact: object) -> str:
    if isinstance(fact, float):
        return f"{fact:,.3g}" if abs(fact) < 1000 else f"{fact:,.0f}"
    return f"{fact:,}" if isinstance(fact, int) else str(fact)


def _table(forecast: Answer, width: int) -> str:
    """Metrics down and sizes across, in as many tables as the width needs."""
    metrics = list(forecast.metrics.values())
    columns = [["now", f"{forecast.instances:,}"]]
    columns += [[f"{each.factor:,g}x", rounded(each.instances)] for each in metrics[0].forecast]
    labels = ["", forecast.noun]
    for metric in metrics:
        labels += [metric.label, "  90% interval"][: 1 + bool(metric.forecast)]
        stop = (
            f"at {metric.stops_at:,}"
            if metric.stops_at
            else interval(metric, metric.now_low, metric.now_high)
        )
        columns[0] += [metric.show(metric.now), stop][: 1 + bool(metric.forecast)]
        for column, each in zip(columns[1:], metric.forecast, strict=True):
            column += [metric.show(each.value), interval(metric, each.low, each.high)]
    tables = [[labels]]
    for column in columns:
        needed = sum(max(map(len, each)) + len(GAP) for each in (*tables[-1], column))
        if needed > width + len(GAP) and len(tables[-1]) > 1:
            tables.append([labels])
        tables[-1].append(column)
    return "\n\n".join(aligned(list(map(list, zip(*table, strict=True)))) for table in tables)


def _chart(forecast: Answer, name: str, columns: int) -> str:
    metric = forecast.metrics[name]
    measured = np.array([(np.log(point.instances), point.value) for point in metric.curve])
    ahead = np.array([(np.log(e.instances), e.value, e.low, e.high) for e in metric.band])
    levels = {}
    if forecast.floor and name == "error":
        levels["_", "floor"] = forecast.floor.estimate
    if forecast.target:
        levels["-", "target"] = forecast.target.plotted_at
    values = [*measured[:, 1], *ahead[:, 1:].ravel(), *levels.values()]
    top, bottom, left, right = max(values), min(values), measured[0, 0], ahead[-1, 0]
    if top == bottom:
        return ""

    def row(value: float) -> int:
        return round(float((top - value) / (top - bottom)) * (_CHART_ROWS - 1))

    def column(size: float) -> int:
        return round(float((size - left) / (right - left)) * (columns - 1))

    grid = np.full((_CHART_ROWS, columns), " ")
    for (mark, _), level in levels.items():
        grid[row(level)] = mark
    today = column(ahead[0, 0])
    for place, size in list(enumerate(np.linspace(left, right, columns)))[today:]:
        value, low, high = (np.interp(size, ahead[:, 0], line) for line in ahead.T[1:])
        grid[row(high) : row(low) + 1, place] = "."
        grid[row(value), place] = "*"
    for size, value in measured:
        grid[row(value), column(size)] = "o"

    ticks = [metric.show(top), *[""] * (_CHART_ROWS - 2), metric.show(bottom)]
    margin = max(map(len, ticks))
    axis = " " * max(today - 1, 0) + "now"
    axis += f"{metric.band[-1].factor:,.0f}x".rjust(columns - len(axis))
    key = ["o measured", "* forecast", ". 90% interval", *map(" ".join, levels)]
    lines = [f"{tick:>{margin}} |{''.join(line)}" for tick, line in zip(ticks, grid, strict=True)]
    lines += [" " * margin + text for text in (" +" + "-" * columns, "  " + axis)]
    return "\n".join([f"{metric.label}: {', '.join(key)}", *map(str.rstrip, lines)])
