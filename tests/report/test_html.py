import json
import re
import sys
from dataclasses import replace
from html import unescape

import numpy as np
import pytest

import enuf
from enuf.forecasting.verdict import rounded
from enuf.report.html import title_of

RUNS = "size,accuracy\n500,0.71\n1000,0.76\n2000,0.80\n4000,0.825\n"


@pytest.fixture
def page(tmp_path):
    def render(forecast, **options):
        forecast.save_report(tmp_path / "page.html", **options)
        return (tmp_path / "page.html").read_text("utf-8")

    return render


@pytest.fixture
def runs(tmp_path):
    (path := tmp_path / "runs.csv").write_text(RUNS)
    return path


def words(html):
    markup = r"(?s)<(style|svg)\b.*?</\1>|<[^>]*>"
    return " ".join(unescape(re.sub(markup, " ", html)).split())


@pytest.mark.parametrize(
    ("kind", "headline"),
    [
        ("reached", "There is already enough data"),
        ("reachable", "The target needs about"),
        ("unknown", "The target may be out of reach"),
        ("unreachable", "More data will not reach the target"),
        ("two sizes", "Too little data to forecast from"),
        ("nothing held out", "Too little data to forecast from"),
    ],
)
def test_the_headline_is_the_verdict(forecasts, page, kind, headline):
    html = page(forecasts[kind])
    assert words(re.search(r"(?s)<h1>.*?</h1>", html)[0]).startswith(headline)
    assert not re.search(r"\b(None|nan|inf)\b", words(html))


@pytest.mark.parametrize("kind", ["text", "labelled", "learner"])
def test_the_page_holds_the_whole_forecast(forecasts, page, kind):
    forecast = forecasts[kind]
    html = page(forecast)
    expected = [*forecast.verdict, *forecast.warnings, *forecast.assumptions]
    expected += [source.label for source in forecast.sources]
    for metric in forecast.metrics.values():
        expected += [metric.show(metric.now), *(metric.show(e.value) for e in metric.forecast)]
    for counted, classes in forecast.spectrum.items():
        expected.append(f"{sum(each.types for each in classes):,} different {counted}")
    text = words(html).lower()
    assert [each for each in expected if each.lower() not in text] == []
    ids = re.findall(r' id="([^"]*)"', html)
    assert len(ids) == len(set(ids))
    assert set(re.findall(r'(?:href="|url\()#(\w+)', html)) <= set(ids)


def test_the_verdict_comes_first(forecasts, page):
    sections = re.findall(r'<(?:header|section) id="(\w+)"', page(forecasts["labelled"]))
    assert " ".join(sections) == "verdict curve plan measures sources spectrum assumptions"


def test_the_plan_prices_only_the_extra_data(forecasts, page):
    forecast = forecasts["reachable"]
    plan = words(re.search(r'(?s)<section id="plan">.*?</section>', page(forecast))[0])
    assert "10× today 72,000 18,000 " in plan  # from 8,000 to 80,000, at 0.25 each
    assert f" {rounded(forecast.target.instances - 8000)} " in plan
    assert f" {rounded(forecast.plan.price)} " in plan


def test_a_huge_forecast_still_makes_a_small_page(page):
    sizes = np.arange(100, 3100)
    table = {"size": sizes} | {f"{'&' * 2000} loss {i}": 2 + i * sizes**-0.3 for i in range(1, 51)}
    forecast = enuf.forecast(curve=table, at=range(2, 60))
    html = page(replace(forecast, warnings=("<" * 5000,) * 500))
    assert len(html.encode()) < 500_000
    assert "10 more measures are left out" in html


def test_sizes_may_outgrow_a_machine_integer(page):
    curve = {10**power: 2 + 90 * 10 ** (-power / 8) for power in range(11, 16)}
    assert "1,000,000× today" in page(enuf.forecast(curve=curve, at=10**6, target="score=3"))


def test_a_page_is_the_same_each_time_whatever_the_plotting_style(forecasts, page):
    import matplotlib

    plain = page(forecasts["reachable"])
    with matplotlib.rc_context({"text.usetex": True, "font.size": 30, "savefig.bbox": "tight"}):
        assert page(forecasts["reachable"]) == plain
        assert matplotlib.rcParams["font.size"] == 30


def test_unprintable_names_are_marked(forecasts, page):
    assert "caf\ufffd \ufffd\ufffd" in page(forecasts["one line"], title="caf\udce9 \x1b\u202e")


def test_titles_name_the_data_but_not_its_folders(tmp_path):
    from sklearn.naive_bayes import MultinomialNB
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import Binarizer

    assert title_of([tmp_path / "rows.csv"], "sense") == "sense in rows.csv"
    assert title_of([f"private/{name}" for name in "abcde"]) == "a, b, c and 2 more"
    assert title_of([["some text"]]) == ""
    assert title_of([make_pipeline(Binarizer(), MultinomialNB())]) == "Binarizer + MultinomialNB"


def test_the_command_writes_the_page_and_still_prints(cli, runs, tmp_path):
    result = cli("forecast", "--curve", runs, "--report", tmp_path / "r.html", "--json")
    assert result.status == 0
    text = words((tmp_path / "r.html").read_text("utf-8"))
    assert "runs.csv" in text
    assert json.loads(result.out)["verdict"][0] in text


@pytest.mark.parametrize(
    ("name", "missing", "status", "message"),
    [
        ("r.html", "matplotlib", 2, "[report] extra"),
        ("r.html", "jinja2", 2, "[report] extra"),
        ("r.pdf", None, 2, "must end in .html"),
        ("no/r.html", None, 1, "cannot write"),
    ],
)
def test_refusals_come_before_the_work(cli, tmp_path, monkeypatch, name, missing, status, message):
    if missing:
        monkeypatch.setitem(sys.modules, missing, None)
    result = cli("forecast", tmp_path / "never-read.txt", "--report", tmp_path / name)
    assert (result.status, result.err.count("\n")) == (status, 1)
    assert message in result.err
    assert not list(tmp_path.iterdir())


def test_an_input_is_never_overwritten(cli, tmp_path):
    (text := tmp_path / "page.html").write_text("a b c\n")
    assert cli("forecast", text, "--report", text).status == 2
    assert text.read_text() == "a b c\n"


@pytest.mark.parametrize("missing", [None, "matplotlib", "jinja2"])
def test_notebooks_show_the_verdict_with_or_without_the_extra(forecasts, monkeypatch, missing):
    if missing:
        monkeypatch.setitem(sys.modules, missing, None)
    for kind in ("reachable", "nothing held out"):
        html = forecasts[kind]._repr_html_()
        assert ("<svg" in html) == (not missing and kind == "reachable")
        assert "<script" not in html
        assert "mathjax_ignore" in html
    assert forecasts["reachable"].verdict[0] in words(forecasts["reachable"]._repr_html_())
