"""The page in Chromium, as its readers see it."""

import shutil
from contextlib import contextmanager
from dataclasses import replace

import pytest

from enuf.forecasting.results import Frequency

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
# The visible charts' text: its height on the screen, and whether it is cut off or overprinted.
CHART_TEXT = """() => [...document.querySelectorAll("svg")].flatMap(svg => {
    const texts = [...svg.querySelectorAll("text")].map(text => text.getBoundingClientRect());
    const meet = (a, b) => a !== b && a.left < b.right - 1 && b.left < a.right - 1
        && a.top < b.bottom - 3 && b.top < a.bottom - 3;
    return texts.filter(box => box.width).map(box => ({
        height: box.height,
        clear: box.left >= 0 && box.right <= innerWidth && !texts.some(other => meet(box, other)),
    }));
})"""


@pytest.fixture(scope="module")
def browser(need, peer):
    program = need(shutil.which("chromium") or shutil.which("google-chrome"), "Chromium")
    peer("playwright")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@contextmanager
def opened(browser, path, **settings):
    """The page, which must ask for nothing but its own file and raise no complaint."""
    page = browser.new_page(offline=True, **settings)
    requests, complaints = [], []
    page.on("request", lambda request: requests.append(request.url))
    for event in ("console", "pageerror", "dialog"):
        page.on(event, complaints.append)
    page.goto(path.as_uri())
    yield page
    page.close()
    assert requests == [path.as_uri()]
    assert not complaints


def test_every_kind_opens_offline_and_reads_wide_and_narrow(browser, forecasts, tmp_path):
    path = tmp_path / "report.html"
    for kind, forecast in forecasts.items():
        forecast.save_report(path, title="a_long_file_name_" * 8)
        with opened(browser, path) as page:
            for width in (1200, 700, 360):
                page.set_viewport_size({"width": width, "height": 640})
                assert page.evaluate("document.documentElement.scrollWidth") <= width, kind
                assert page.locator("h1").bounding_box()["y"] < 250, kind
                charts = page.get_by_role("img", name="Chart of").count()
                assert page.locator("svg:visible").count() == charts, kind
                assert charts == len(forecast.metrics) or not forecast.plan, kind
                for text in page.evaluate(CHART_TEXT):
                    assert text["height"] >= 11 and text["clear"], (kind, width)


def test_a_large_corpus_fits_a_phone(browser, forecasts, tmp_path):
    classes = (Frequency(1, 1, 912_345_678, 0.6), Frequency(2**27 + 1, 2**28, 1, 0.4))
    replace(forecasts["learner"], spectrum={"words": classes}).save_report(tmp_path / "r.html")
    with opened(browser, tmp_path / "r.html", viewport={"width": 360, "height": 640}) as page:
        assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_users_words_stay_text(browser, forecasts, awkward, tmp_path):
    path = tmp_path / "report.html"
    for kind, place in (("reachable", "figcaption"), ("labelled", "dl")):
        forecasts[kind].save_report(path, title=awkward)
        with opened(browser, path) as page:
            assert page.locator("script").count() == 0
            assert awkward in page.title()
            assert awkward in page.inner_text(".subject")
            assert awkward in page.inner_text(place)
            if kind == "reachable":
                assert awkward in page.get_by_role("img").get_attribute("aria-label")


def test_charts_follow_a_dark_screen_but_print_on_white(browser, forecasts, tmp_path):
    path = tmp_path / "report.html"
    forecasts["labelled"].save_report(path)
    brightness = """([selector, property]) => {
        const paint = document.createElement("canvas").getContext("2d");
        paint.fillStyle = getComputedStyle(document.querySelector(selector))[property];
        paint.fillRect(0, 0, 1, 1);
        return paint.getImageData(0, 0, 1, 1).data[1];
    }"""
    with opened(browser, path, color_scheme="dark") as page:
        for media, dark in (("screen", True), ("print", False)):
            page.emulate_media(media=media)
            paper = page.evaluate(brightness, ["body", "backgroundColor"])
            ink = page.evaluate(brightness, ["svg text", "fill"])
            assert (ink - paper if dark else paper - ink) > 150


def test_notebook_output_leaves_its_page_alone(browser, forecasts, tmp_path):
    path = tmp_path / "notebook.html"
    outside = "<meta charset=utf-8><link rel=icon href=data:,><table><tr><td id=cell>1</table>"
    style = "() => { const s = getComputedStyle(cell); return [...s].map(k => s[k]).join() }"
    styles = []
    for output in ("", forecasts["text"]._repr_html_()):
        path.write_text(outside + output, "utf-8")
        with opened(browser, path) as page:
            styles.append(page.evaluate(style))
            assert page.locator("svg:visible").count() == bool(output)
    assert styles[0] == styles[1]
