"""Pictures of touches on a keyboard."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from keyfst import files
from keyfst.arrays import Array
from keyfst.decoder import Candidate, Decoder
from keyfst.decoder.keyboard import Keyboard
from keyfst.errors import InputError, needs_extra
from keyfst.evaluation.diagnosis import DEPTH, true_candidate
from keyfst.logs import Utterance
from keyfst.spatial.layout import Layout

with needs_extra("plot"):
    from matplotlib import colormaps
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.patches import Rectangle

TOUCH, BEST, TRUE = "#30343b", "#d1495b", "#00798c"
MAX_PANELS, COLUMNS = 24, 4


def save(figure: Figure, path: files.StrPath) -> None:
    if Path(path).suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InputError("name a .png, .svg or .pdf file", path)
    with files.replacing(path) as temporary:
        figure.savefig(temporary, dpi=110)


def utterance_figure(decoder: Decoder, utterance: Utterance, only_errors: bool = False) -> Figure:
    """A panel for each decoded word: its touches, its ideal path, and the true word's."""
    keyboard = decoder.keyboard_for(utterance)
    best, true = true_candidate(decoder, utterance)
    strokes = [
        s for stroke in utterance.strokes for s in (stroke if isinstance(stroke, str) else [stroke])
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
    _draw_keys(axes, layout, font_size=13)
    for number, offsets in misses.items():
        key = layout.keys[number]
        x, y = (offsets / layout.to_key_widths + (key.x, key.y)).T
        axes.scatter(x, y, s=4, alpha=0.45, linewidths=0, color=colormaps["tab10"](number * 3 % 10))
    return figure


def _costs(candidate: Candidate) -> str:
    parts = f"spatial {candidate.spatial:.1f} + language {candidate.language:.1f}"
    return f"{candidate.text[:100]}  ({parts} = {candidate.cost:.1f})"


def _draw_keys(axes: Axes, layout: Layout, font_size: int = 8) -> None:
    for key in layout.keys:
        corner = key.x - key.w / 2, key.y - key.h / 2
        axes.add_patch(
            Rectangle(corner, key.w, key.h, facecolor="#f1f2f4", edgecolor="white", zorder=0)
        )
        axes.text(
            key.x,
            key.y,
            key.label,
            ha="center",
            va="center",
            color="#70757d",
            size=font_size,
            parse_math=False,
        )
    axes.set(xlim=(-0.03, 1.03), ylim=(1.05, -0.1), aspect=1 / layout.aspect)
    axes.set_axis_off()


def _draw_ideal(axes: Axes, keyboard: Keyboard, word: str, colour: str) -> None:
    x, y = keyboard.ideal_path(word).T
    axes.plot(x, y, color=colour, linewidth=1.6, alpha=0.75)
