"""A real server, and a real browser that is touched as a phone is."""

import contextlib
import os
import shutil
import subprocess
import sys
import time

import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
expect.set_options(timeout=30_000)


class Server:
    def __init__(self, *options):
        self.options, self.port = options, 0
        self.start()

    def start(self):
        """At the same port as before."""
        command = [sys.executable, "-m", "keyfst", "serve", "--port", self.port, *self.options]
        environment = {name: value for name, value in os.environ.items() if name != "KEYFST_SECRET"}
        self.process = subprocess.Popen(
            list(map(str, command)), stdout=subprocess.PIPE, text=True, env=environment
        )
        self.address = self.process.stdout.readline().strip()
        self.port = int(self.address.split("/")[2].partition(":")[2])

    def stop(self):
        self.process.terminate()
        self.process.communicate()


class Phone:
    """Its touches carry times of their own, so that a slow machine does not change them."""

    def __init__(self, page):
        self.page, self.fingers, self.clock = page, {}, time.time()
        self.input = page.context.new_cdp_session(page)
        self.text = page.locator("#text")

    def send(self, kind, fingers, after):
        self.clock += after / 1000
        points = [{"id": finger, "x": x, "y": y} for finger, (x, y) in fingers.items()]
        event = {"type": kind, "touchPoints": points, "timestamp": self.clock}
        self.input.send("Input.dispatchTouchEvent", event)

    def down(self, point, finger=0, after=150):
        self.fingers[finger] = point
        self.send("touchStart", self.fingers, after)

    def move(self, point, finger=0, after=16):
        self.fingers[finger] = point
        self.send("touchMove", self.fingers, after)

    def up(self, finger=0, after=50):
        self.send("touchEnd", {finger: self.fingers.pop(finger)}, after)

    def tap(self, point, after=150):
        self.down(point, after=after)
        self.up()

    def key(self, label):
        return self.page.locator(f'.key[data-label="{label}"]')

    def centre(self, target):
        box = (self.key(target) if isinstance(target, str) else target).bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def type(self, labels):
        centres = self.page.evaluate(
            """Object.fromEntries([...document.querySelectorAll(".key")].map((key) => {
                const { x, y, width, height } = key.getBoundingClientRect();
                return [key.dataset.label, [x + width / 2, y + height / 2]];
            }))"""
        )
        for label in labels:
            self.tap(centres[label])

    def swipe(self, path, pace=24):
        box = self.page.locator("#keyboard").bounding_box()
        start, *rest = [
            (box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in path
        ]
        self.down(start)
        for point in rest:
            self.move(point, after=pace)
        self.up(after=1)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def press(self, name, after=600):
        button = self.button(name).first
        expect(button).to_be_enabled()
        self.tap(self.centre(button), after)

    def shows(self, text):
        """With its white space, which Playwright's own comparison would overlook."""
        try:
            self.page.wait_for_function(
                "(text) => document.getElementById('text').textContent === text", arg=text
            )
        finally:
            assert self.text.text_content() == text

    def speak(self, language):
        self.page.select_option("#language", language)
        expect(self.page.locator("body")).to_have_attribute("data-language", language)

    def download(self, name, path):
        with self.page.expect_download() as download:
            self.press(name)
        download.value.save_as(path)
        return path


@pytest.fixture(scope="module")
def browser():
    """Not for the whole session: Playwright holds the thread's event loop."""
    if not CHROMIUM:
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        # Under this name the page has no secure context, as on a local network.
        rules = "--host-resolver-rules=MAP lab.test 127.0.0.1"
        yield playwright.chromium.launch(
            executable_path=CHROMIUM, args=[rules, "--no-proxy-server"]
        )


@pytest.fixture(scope="module")
def server(browser):
    server = Server()
    yield server
    server.stop()


@pytest.fixture
def serve(browser):
    with contextlib.ExitStack() as stack:

        def serve(*options):
            server = Server(*options)
            stack.callback(server.stop)
            return server

        yield serve


@pytest.fixture
def open_page(browser):
    """Each test has a browser profile of its own, and no script may fail in it."""
    context = browser.new_context(
        viewport={"width": 360, "height": 560}, has_touch=True, is_mobile=True, locale="en"
    )
    failures = []
    context.on("weberror", lambda failure: failures.append(str(failure.error)))

    def open_page(address):
        page = context.new_page()
        page.goto(address)
        expect(page.locator(".key").first).to_be_attached()
        return Phone(page)

    yield open_page
    context.close()
    assert not failures
