"""The page in a real browser, with real pointer events."""

import json
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on the PATH")
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def open_page():
    with subprocess.Popen(
        [sys.executable, "-m", "keyfst", "serve", "--port", "0"], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            address = server.stdout.readline().strip()
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=CHROMIUM)

                def open_page(language, **device):
                    page = browser.new_page(**device)
                    page.goto(address)
                    expect(page.locator("body")).to_have_attribute("data-language", "en")
                    page.select_option("#language", language)
                    expect(page.locator("body")).to_have_attribute("data-language", language)
                    return page

                yield open_page
        finally:
            server.terminate()


def on_screen(page, points):
    box = page.locator("#keyboard").bounding_box()
    return [(box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in points]


def swipe(page, decoder, words):
    for word in words.split():
        start, *rest = on_screen(page, decoder.keyboard.ideal_path(word).tolist())
        page.mouse.move(*start)
        page.mouse.down()
        for point in rest:
            page.mouse.move(*point)
        page.mouse.up()


def touch(page, decoder, text):
    for point in on_screen(page, [stroke[0][:2] for stroke in decoder.keyboard.strokes(text)]):
        page.touchscreen.tap(*point)


def test_swiping_a_compound_is_explained(open_page, bundled, tmp_path):
    page = open_page("de", viewport={"width": 960, "height": 620})
    swipe(page, bundled("de"), "wir kaufen eine gartenschaukel")
    expect(page.locator("#text")).to_have_text("Wir kaufen eine Gartenschaukel")
    expect(page.locator("#reasons td").first).to_have_text("garten + Schaukel")
    assert page.locator("polyline.ideal").get_attribute("points")
    page.screenshot(path=tmp_path / "desktop.png")


def test_tapping_and_choosing_on_a_phone(open_page, bundled, tmp_path):
    page = open_page("en", viewport={"width": 375, "height": 700}, has_touch=True, is_mobile=True)
    touch(page, bundled("en"), "see yoi tomo")
    page.get_by_role("button", name="tomorrow", exact=True).tap()
    expect(page.locator("#text")).to_have_text("See you tomorrow")
    page.select_option("#language", "zh")
    expect(page.locator("body")).to_have_attribute("data-language", "zh")
    touch(page, bundled("en"), "nihao")
    expect(page.locator("#candidates button").first).to_have_text("你好")
    page.screenshot(path=tmp_path / "phone.png")
    touch(page, bundled("en"), " ")
    expect(page.locator("#committed")).to_have_text("你好")
    assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_a_study_gives_a_log_that_eval_and_fit_read(open_page, bundled, run):
    page = open_page("da", has_touch=True)
    page.check("#study")
    prompt = page.inner_text("#prompt")
    touch(page, bundled("da"), prompt.lower())
    page.click("#next")
    with page.expect_download() as download:
        page.click("#download")
    summary = json.loads(run("eval", download.value.path(), "-m", "da", "--json").out)
    assert (summary["words"], summary["wer"]) == (len(prompt.split()), 0)
    assert "[taps.keys.da-qwerty" in run("fit", download.value.path(), "-m", "da").out
