import io
import re
import sys
from xml.etree import ElementTree

import matplotlib
import pytest
from matplotlib.figure import Figure

import enuf
from enuf.report.charts import draw, inline_svg, to_svg


def lines(forecast, metric=None):
    axes = forecast.plot(metric, ax=Figure().add_subplot())
    return axes, {line.get_label(): line.get_xydata().tolist() for line in axes.lines}


def test_the_plot_shows_the_forecasts_own_numbers(forecasts):
    forecast = forecasts["unreachable"]
    error, (axes, drawn) = forecast.metrics["error"], lines(forecast)
    assert drawn["measured"] == [[point.instances, point.value] for point in error.curve]
    assert drawn["forecast"][1:] == [[each.instances, each.value] for each in error.band]
    band = axes.collections[0].get_paths()[0].vertices.tolist()
    assert all(
        [each.instances, end] in band for each in error.band for end in (each.low, each.high)
    )
    assert drawn["floor"][0][1] == forecast.floor.low
    assert drawn["target"][0][1] == 0.01
    bottom, top = axes.get_ylim()
    assert bottom < 0.01 < forecast.floor.high < top


def test_the_target_and_floor_stay_on_their_own_metric(forecasts):
    assert not {"target", "floor"} & lines(forecasts["unreachable"], "empty_bins")[1].keys()


def test_a_rates_ticks_stay_from_0_to_100_percent(forecasts):
    for name in ("unseen_words", "unseen_ngrams"):
        ticks = lines(forecasts["text"], name)[0].get_yticks()
        assert 0 <= ticks.min() < ticks.max() <= 1


def test_a_far_target_does_not_flatten_the_curve(forecasts):
    axes, drawn = lines(forecasts["unknown"])
    assert "target" not in drawn
    assert axes.get_ylim()[1] < 2
    assert "far off the chart" in forecasts["unknown"]._repr_html_()


@pytest.mark.filterwarnings("ignore:Glyph")  # the machine may have no Chinese font
def test_a_metrics_name_is_not_read_as_mathematics(forecasts, awkward):
    from matplotlib import pyplot

    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure, file = forecasts["reachable"].plot().figure, io.BytesIO()
        figure.savefig(file, format="svg")
    pyplot.close(figure)
    assert awkward in ElementTree.fromstring(file.getvalue()).itertext()


@pytest.mark.parametrize(("offset", "scale"), [(0, 1e-3), (0, 1e9), (1e6, 10), (-5, 1)])
def test_ticks_stay_distinct_at_any_scale(offset, scale):
    curve = {size: offset + scale * size**-0.3 for size in (100, 200, 400, 800)}
    svg = inline_svg(enuf.forecast(curve=curve), "score", 680, 330)
    ticks = re.findall(r"text-anchor: end[^>]*>([^<]*)", svg)
    assert len(set(ticks)) == len(ticks) >= 3


@pytest.mark.filterwarnings("error")
def test_a_flat_curve_makes_a_valid_file():
    forecast = enuf.forecast(curve=dict.fromkeys([100, 200, 400, 800], 0.0), target="score=0")
    svg = ElementTree.fromstring(to_svg(lambda axes: draw(axes, forecast, "score"), 400, 300))
    assert "today" in svg.itertext()


def test_refusals(forecasts, monkeypatch):
    with pytest.raises(enuf.UsageError, match="one of error, empty_bins"):
        forecasts["labelled"].plot("loss")
    with pytest.raises(enuf.DataError, match="too little data"):
        forecasts["nothing held out"].plot()
    monkeypatch.setitem(sys.modules, "matplotlib.pyplot", None)
    with pytest.raises(enuf.UsageError, match=r"\[report\] extra"):
        forecasts["labelled"].plot()
