"""Redraws the docs' pictures: python recipes/pictures.py [BENCH_WORK_FOLDER]

The keyboard needs Chromium, and the FSTs Graphviz. The speed curves are drawn if the folder is
given, from a run of the `taps`, `swipes`, `pinyin` and `gpt` benchmarks.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import NamedTemporaryFile

from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator
from playwright.sync_api import expect, sync_playwright

from keyfst.lexicon import fsts
from keyfst.lexicon.spelling import Spelling
from keyfst.lexicon.units import Unit
from keyfst.spatial.layout import Layout
from keyfst.spatial.parameters import Parameters
from keyfst.spatial.simulate import Simulator

DOCS = Path(__file__).parents[1] / "docs"


def draw_fsts() -> None:
    units = [Unit.parse(name) for name in ("ice", "ice|1", "1|cap", "un|2", "2|cut")]
    letters = "aceinptu"
    spellings = [Spelling(unit.text, number, 0) for number, unit in enumerate(units)]
    subwords, words = (
        fsts.subword_lexicon(spellings, letters, len(units)),
        fsts.word_acceptor(units),
    )
    keys, names = fsts.symbol_table(letters), fsts.symbol_table(map(str, units))
    for name, fst in {"Ls": subwords, "W": words, "Lw": fsts.word_lexicon(subwords, words)}.items():
        with NamedTemporaryFile() as dot:
            fst.draw(
                dot.name,
                names if fst is words else keys,
                names,
                acceptor=fst is words,
                portrait=True,
            )
            source = Path(dot.name).read_text().replace("<eps>", "ε").encode()
        subprocess.run(["dot", "-Tsvg", "-o", DOCS / f"{name}.svg"], input=source, check=True)


def draw_curves(work: Path) -> None:
    figure = Figure(figsize=(12, 8.6), layout="constrained")
    for axes, name in zip(
        figure.subplots(2, 2).flat, ("tap", "swipe", "pinyin", "gpt"), strict=True
    ):
        results = json.loads((work / f"curves-{name}.json").read_text())
        for label, points in results["curves"].items():
            axes.plot(*zip(*points, strict=True), "o-", label=label)
        axes.set(title=results["title"], xlabel=results["x"], ylabel=results["y"], xscale="log")
        axes.set_ylim(0, 1.1 * axes.get_ylim()[1])
        axes.xaxis.set(
            major_locator=LogLocator(subs=(1, 2, 5)), major_formatter="{x:g}", minor_formatter=""
        )
        axes.legend(
            frameon=False, fontsize=9, loc="upper center", bbox_to_anchor=(0.5, -0.16), ncols=2
        )
    figure.savefig(DOCS / "speed.png", dpi=100)


def draw_keyboard() -> None:
    """The page on a desktop, after a simulated finger has swiped a sentence."""
    simulator = Simulator(Layout.load("de-qwertz"), Parameters.load(), seed=2)
    command = [sys.executable, "-m", "keyfst", "serve", "--port", "0"]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server,
        sync_playwright() as playwright,
    ):
        try:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 920, "height": 570}, locale="de")
            page.goto(server.stdout.readline().strip())
            page.wait_for_selector(".key")
            box = page.locator("#keyboard").bounding_box()
            for stroke in simulator.strokes("wir kaufen eine gartenschaukel", "swipe"):
                for at, (x, y, _) in enumerate(stroke):
                    page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"])
                    if at == 0:
                        page.mouse.down()
                page.mouse.up()
            expect(page.locator("#text")).to_have_text("Wir kaufen eine Gartenschaukel")
            page.screenshot(path=DOCS / "keyboard.png", animations="disabled")
        finally:
            server.terminate()


if __name__ == "__main__":
    draw_keyboard()
    draw_fsts()
    if len(sys.argv) > 1:
        draw_curves(Path(sys.argv[1]))
