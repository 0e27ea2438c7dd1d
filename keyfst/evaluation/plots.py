"""Pictures of touches on a keyboard."""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

import numpy as np

from keyfst import files
from keyfst.arrays import Array
from keyfst.decoder import Candidate, TouchDecoder
from keyfst.decoder.keyboard import Keyboard
from keyfst.errors import InputError, needs_extra
from keyfst.evaluation.diagnosis import DEPTH, true_candidate
from keyfst.logs import Utterance
from keyfst.spatial.layout import Layout
from keyfst.text import composed

with needs_extra("plot"):
    from matplotlib import colormaps
    from matplotlib.axes import Axes
    from matplotlib.collections import PolyCollection
    from matplotlib.figure import Figure
    from matplotlib.patches import PathPatch
    from matplotlib.path import Path as Outline
    from matplotlib.textpath import TextPath
    from matplotlib.transforms import Affine2D

TOUCH, BEST, TRUE = "#30343b", "#d1495b", "#00798c"
MAX_PANELS, COLUMNS = 24, 4


def save(figure: Figure, path: files.StrPath) -> None:
    if Path(path).suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InputError("name a .png, .svg or .pdf file", path)
    with files.replacing(path) as file:
        figure.savefig(file, format=Path(path).suffix[1:].lower(), dpi=110)


def utterance_figure(
    decoder: TouchDecoder, utterance: Utterance, only_errors: bool = False
) -> Figure:
    """A panel for each decoded word: its touches, its ideal path, and the true word's."""
    keyboard = decoder.keyboard_for(utterance)
    best, true = true_candidate(decoder, utterance)
    strokes = [
        s
        for stroke in utterance.strokes
        for s in (composed(stroke) if isinstance(stroke, str) else [stroke])
    ]
    words, wanted = (
        best.words,
        [word.text for word in true.words] if true else (utterance.text or "").split(),
    )
    rivals = wanted if len(wanted) == len(words) else [""] * len(words)
    panels = list(zip(words, rivals, strict=True))
    wrong = [
        (word, rival) for word, rival in panels if rival and rival.lower() != word.text.lower()
    ]
    panels = (wrong if wrong and (only_errors or len(panels) > MAX_PANELS) else panels)[:MAX_PANELS]

    rows, columns = max(1, -(-len(panels) // COLUMNS)), min(max(len(panels), 3), COLUMNS)
    figure = Figure(figsize=(3.2 * columns, 2.4 * rows + 0.9), layout="constrained")
    heading = [f"best: {_costs(best)}"]
    if utterance.text is not None:
        heading.append(
            f"true: {_costs(true)}"
            if true
            else f"true: {utterance.text[:100]}  (not among the best {DEPTH})"
        )
    figure.suptitle("\n".join(heading), x=0.01, ha="left", fontsize=9, parse_math=False)
    for number, (word, rival) in enumerate(panels, 1):
        axes = figure.add_subplot(rows, columns, number)
        _draw_keys(axes, keyboard.layout)
        for stroke in strokes[slice(*word.span)]:
            if not isinstance(stroke, str):
                x, y, _ = np.array(stroke).T
                axes.plot(
                    x, y, ".-", color=TOUCH, linewidth=0.8, markersize=2.5 if len(x) > 1 else 7
                )
        _draw_ideal(axes, keyboard, word.text, BEST)
        axes.set_title(word.text[:30], loc="left", color=BEST, fontsize=10, parse_math=False)
        if rival and rival.lower() != word.text.lower():
            _draw_ideal(axes, keyboard, rival, TRUE)
            axes.set_title(
                f"true: {rival[:30]}", loc="right", color=TRUE, fontsize=10, parse_math=False
            )
    return figure


def scatter_figure(layout: Layout, misses: Mapping[int, Array]) -> Figure:
    """Where the taps meant for each key landed. `misses` are from its centre, in key widths."""
    figure = Figure(figsize=(9, 9 / layout.aspect * 1.1), layout="constrained")
    axes = figure.add_subplot()
    _draw_keys(axes, layout)
    for number, offsets in misses.items():
        key = layout.keys[number]
        x, y = (offsets / layout.to_key_widths + (key.x, key.y)).T
        axes.scatter(x, y, s=4, alpha=0.45, linewidths=0, color=colormaps["tab10"](number * 3 % 10))
    return figure


def _costs(candidate: Candidate) -> str:
    parts = f"spatial {candidate.spatial:.1f} + language {candidate.language:.1f}"
    return f"{candidate.text[:100]}  ({parts} = {candidate.cost:.1f})"


@lru_cache(8)
def _labels(layout: Layout) -> Outline:
    """All labels as one outline. As texts, they would take most of a report's time."""
    size = 0.45 / layout.to_key_widths[0]
    outlines = [Outline(np.empty((0, 2)))]
    for key in layout.keys:
        if key.label.strip():
            text = TextPath((0, -0.3), key.label.replace("$", r"\$"), size=1)
            width = text.get_extents().x1
            place = Affine2D().translate(-width / 2, 0).scale(min(size, key.w / (width + 0.2)))
            outlines.append(
                place.scale(1, -layout.aspect).translate(key.x, key.y).transform_path(text)
            )
    return Outline.make_compound_path(*outlines)


def _draw_keys(axes: Axes, layout: Layout) -> None:
    corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2
    boxes = [(key.x, key.y) + corners * (key.w, key.h) for key in layout.keys]
    axes.add_collection(PolyCollection(boxes, facecolor="#f1f2f4", edgecolor="white", zorder=0))
    axes.add_artist(PathPatch(_labels(layout), color="#70757d", linewidth=0, zorder=3))
    axes.set(xlim=(-0.03, 1.03), ylim=(1.05, -0.1), aspect=1 / layout.aspect)
    axes.set_axis_off()


def _draw_ideal(axes: Axes, keyboard: Keyboard, word: str, colour: str) -> None:
    x, y = keyboard.ideal_path(word).T
    axes.plot(x, y, color=colour, linewidth=1.6, alpha=0.75)
