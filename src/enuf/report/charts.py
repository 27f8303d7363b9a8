"""A metric's measured curve, forecast, target and floor, on Matplotlib axes or as SVG."""

import io
import re
from collections.abc import Callable
from hashlib import sha256
from typing import TYPE_CHECKING, Any

import numpy as np

from enuf.base.errors import DataError, check_choice, import_extra
from enuf.forecasting.results import Answer, MetricForecast, Target
from enuf.theory.floor import Floor

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Each is legible on white and on black. A page restyles them, through CSS variables of these names.
COLOURS = {"curve": "#2f7ed8", "target": "#d9661f", "floor": "#8b6fd1", "soft": "#7a828c"}
_BAR: dict[str, Any] = {"linewidth": 4, "solid_capstyle": "butt"}
_TICK_UNITS = {"rate": (100, "%"), "percent": (1, "%"), "bits": (1, " bits")}
_MOST_POINTS = 40
_MOST_SPANS_AWAY = 1.5  # a level further from the curve would squash it flat
_CJK_FONTS = ("Noto Sans CJK JP", "Hiragino Sans", "PingFang SC", "Microsoft YaHei")


def main_metric(forecast: Answer) -> str:
    return forecast.plan.metric if forecast.plan else next(iter(forecast.metrics))


def plot(forecast: Answer, name: str | None = None, ax: "Axes | None" = None) -> "Axes":
    """`Forecast.plot`: the chart with its own labels and legend, in the user's Matplotlib style."""
    pyplot = import_extra("matplotlib.pyplot", "report")
    from matplotlib.font_manager import get_font_names

    if not forecast.metrics:
        raise DataError("there is too little data to measure a curve, so nothing to plot")
    name = main_metric(forecast) if name is None else name
    check_choice("metric", name, forecast.metrics)
    axes: Axes = ax or pyplot.subplots(figsize=(7, 4), layout="constrained")[1]
    draw(axes, forecast, name)
    fonts = [*pyplot.rcParams["font.family"], *sorted({*_CJK_FONTS} & {*get_font_names()})]
    axes.set_ylabel(forecast.metrics[name].label, parse_math=False, usetex=False, fontfamily=fonts)
    axes.legend(frameon=False)
    return axes


def draw(axes: "Axes", forecast: Answer, name: str) -> None:
    metric, blue = forecast.metrics[name], COLOURS["curve"]
    shown = np.unique(np.linspace(0, len(metric.curve) - 1, _MOST_POINTS).round().astype(int))
    measured = np.array([(point.instances, point.value) for point in metric.curve])[shown]
    axes.set_xscale("log")
    axes.plot(*measured.T, "o-", color=blue, markersize=3.5, linewidth=1.2, label="measured")
    if metric.band:
        sizes, values, low, high = np.array(
            [(each.instances, each.value, each.low, each.high) for each in metric.band], float
        ).T
        line = np.vstack([measured[-1], np.column_stack([sizes, values])])
        axes.plot(*line.T, "--", color=blue, linewidth=1.8, label="forecast")
        axes.fill_between(sizes, low, high, color=blue, alpha=0.2, lw=0, label="90% interval")
    if metric.unit == "count" and measured[:, 1].min() > 0:
        axes.set_yscale("log")
    axes.margins(x=0.03, y=0.09)
    if forecast.floor and name == "error":
        _draw_floor(axes, forecast.floor)
    if target := target_on_chart(forecast, name):
        _draw_target(axes, metric, target)
    _frame(axes, metric, forecast.noun)
    _mark_factors(axes, metric, forecast.instances)


def target_on_chart(forecast: Answer, name: str) -> Target | None:
    """The target, if it belongs to this metric and is near enough to share its scale."""
    target, metric = forecast.target, forecast.metrics[name]
    if target is None or target.plotted_on != name:
        return None
    values = [point.value for point in metric.curve]
    values += [end for each in metric.band for end in (each.low, each.high)]
    values += [forecast.floor.low] if forecast.floor and name == "error" else []
    reach = _MOST_SPANS_AWAY * (max(values) - min(values))
    return target if min(values) - reach <= target.plotted_at <= max(values) + reach else None


def to_svg(paint: Callable[["Axes"], None], width: int, height: int) -> str:
    """What `paint` draws, as an SVG file. One unit is a CSS pixel, and text stays text."""
    style = import_extra("matplotlib.style", "report")
    from matplotlib.figure import Figure

    settings = {"svg.fonttype": "none", "svg.hashsalt": "enuf", "font.size": 12}
    settings |= dict.fromkeys(
        ["text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color"],
        COLOURS["soft"],
    )
    file = io.StringIO()
    with style.context(["default", settings]):
        figure = Figure((width / 72, height / 72), layout="constrained")
        paint(figure.add_subplot())
        blank: Any = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        figure.savefig(file, format="svg", transparent=True, metadata=blank)
    svg = file.getvalue()
    svg = re.sub(
        r"<style.*?</style>|<!--.*?-->|(?<=<g) id=\"[^\"]*\"", "", svg[svg.index("<svg") :]
    )
    svg = re.sub(r"font-family: [^;]*", "font-family: system-ui, sans-serif", svg)
    return re.sub(r"\s+", " ", svg)


def inline_svg(forecast: Answer, name: str, width: int, height: int) -> str:
    """A chart for a page. It holds none of the user's words: the page puts them around it."""
    svg = to_svg(lambda axes: draw(axes, forecast, name), width, height)
    for variable, colour in COLOURS.items():
        svg = svg.replace(colour, f"var(--{variable})")
    # Charts share a page, so each needs ids of its own.
    salt = sha256((name + svg).encode(errors="replace")).hexdigest()[:8]
    svg = re.sub(r'( id="|href="#|url\(#)', rf"\1e{salt}", svg)
    return f'<svg viewBox="0 0 {width} {height}" aria-hidden="true"{svg[svg.index(">") :]}'


def _draw_floor(axes: "Axes", floor: Floor) -> None:
    """A line at its lower end, and its whole range at the right edge, where data is endless."""
    purple, edge = COLOURS["floor"], axes.get_yaxis_transform()
    axes.axhline(floor.low, color=purple, linewidth=1.2, label="floor")
    axes.plot([1, 1], [floor.low, floor.high], color=purple, transform=edge, clip_on=False, **_BAR)
    axes.margins(y=0.13)  # room for its name
    _name_level(axes, "floor", floor.low, above=False, right=True)


def _draw_target(axes: "Axes", metric: MetricForecast, target: Target) -> None:
    level, orange = target.plotted_at, COLOURS["target"]
    axes.axhline(level, color=orange, linewidth=1.2, label="target")
    axes.update_datalim([(metric.curve[0].instances, level)])
    # The name goes at the end of the line that the curve is far from, on the side away from it.
    reached = target.verdict == "reached"
    _name_level(axes, "target", level, above=reached != metric.rising, right=reached)
    if target.instances and target.low and not reached:
        last = metric.band[-1].instances
        span = np.array([target.low, min(target.high or last, last)], float)
        axes.plot(span, [level, level], color=orange, **_BAR)
        axes.plot(float(target.instances), level, "D", color=orange, markersize=7)


def _name_level(axes: "Axes", text: str, level: float, *, above: bool, right: bool) -> None:
    axes.annotate(
        text,
        (float(right), level),
        xycoords=("axes fraction", "data"),
        xytext=(-4 if right else 4, 2 if above else -3),
        textcoords="offset points",
        ha="right" if right else "left",
        va="bottom" if above else "top",
        color=COLOURS[text],
    )


def _frame(axes: "Axes", metric: MetricForecast, noun: str) -> None:
    from matplotlib import ticker

    axes.autoscale_view()
    for axis in (axes.xaxis, axes.yaxis):
        least, most = axis.get_view_interval()
        steps = (1,) if most > 200 * least else (1, 3) if most > 20 * least else (1, 2, 5)
        axis.set_major_locator(
            ticker.LogLocator(subs=steps, numticks=9)
            if axis.get_scale() == "log"
            else ticker.MaxNLocator(6, steps=[1, 2, 5, 10])
        )
        axis.set_minor_locator(ticker.NullLocator())
    scale, unit = _TICK_UNITS.get(metric.unit, (1, ""))
    if unit == "%":  # the margins may pass 0% or 100%, and the ticks must not
        bottom, top = axes.get_ylim()
        axes.set_yticks(
            [at for at in axes.get_yticks() if max(bottom, 0) <= at <= min(top, 100 / scale)]
        )
    axes.xaxis.set_major_formatter(lambda size, _: _short(size))
    axes.yaxis.set_major_formatter(lambda value, _: _short(scale * value) + unit)
    axes.set_xlabel(f"training {noun} (log scale)")
    axes.spines[["left", "right", "top"]].set_visible(False)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="y", color=COLOURS["soft"], alpha=0.22, linewidth=0.7)
    axes.set_axisbelow(True)


def _mark_factors(axes: "Axes", metric: MetricForecast, today: int) -> None:
    """Name today's size and the sizes asked about along the top, as many as have room."""
    left, right = np.log(axes.get_xlim())
    points_wide = 72 * axes.bbox.width / axes.figure.dpi
    marks = [(float(today), "today")] if metric.band else []
    for each in sorted(metric.forecast, key=lambda each: each.factor):
        label = f"{_short(float(f'{each.factor:.3g}'))}×"
        gap = np.log(each.instances / marks[-1][0]) / (right - left) * points_wide
        if gap > 4 * (len(label) + len(marks[-1][1])) + 4:
            marks.append((float(each.instances), label))
    for size, label in marks:
        axes.axvline(size, color=COLOURS["soft"], alpha=0.6, linewidth=0.7, linestyle=":")
        axes.annotate(
            label,
            (size, 1),
            xycoords=("data", "axes fraction"),
            xytext=(0, 3),
            textcoords="offset points",
            ha="center",
            va="bottom",
        )


def _short(number: float) -> str:
    """A tick: 0.25, 300, 30k, 3M."""
    for size, letter in ((1e15, ""), (1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")):
        if abs(number) >= size:
            return f"{number / size:.9g}{letter}" if letter else f"{number:g}"
    return f"{number + 0.0:.9g}"
