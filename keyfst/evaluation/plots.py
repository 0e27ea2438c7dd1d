"""Pictures of touches on a keyboard."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from keyfst import files
from keyfst.arrays import Array
from keyfst.decoder import Candidate, TouchDecoder
from keyfst.decoder.keyboard import Keyboard
from keyfst.errors import InputError, needs_extra
from keyfst.evaluation.alignment import Stretch
from keyfst.evaluation.diagnosis import DEPTH, stretches_of
from keyfst.evaluation.error_rates import plain_words, without_added_stop
from keyfst.evaluation.lettering import Lettering
from keyfst.logs import Utterance
from keyfst.spatial.layout import Layout

with needs_extra("plot"):
    from matplotlib import colormaps
    from matplotlib.axes import Axes
    from matplotlib.collections import PolyCollection
    from matplotlib.figure import Figure
    from matplotlib.font_manager import FontProperties
    from matplotlib.lines import Line2D
    from matplotlib.patches import PathPatch
    from matplotlib.path import Path as Outline
    from matplotlib.textpath import TextPath
    from matplotlib.transforms import Affine2D

TOUCH, BEST, TRUE = "#30343b", "#d1495b", "#00798c"
LEGEND = {"touches": TOUCH, "result and its ideal path": BEST, "reference and its ideal path": TRUE}
MAX_PANELS, COLUMNS = 24, 4


def save(figure: Figure, path: files.StrPath) -> None:
    if Path(path).suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InputError("name a .png, .svg or .pdf file", path)
    with files.replacing(path) as file:
        figure.savefig(file, format=Path(path).suffix[1:].lower(), dpi=110)


def utterance_figure(decoder: TouchDecoder, utterance: Utterance) -> Figure:
    """A panel for each right word and each mistake. Of too many, the mistakes go first."""
    candidates = decoder.decode_utterance(utterance, DEPTH).candidates
    found = stretches_of(decoder, utterance, candidates[0])
    kept = sorted(range(len(found)), key=lambda at: not found[at].errors)[:MAX_PANELS]
    panels = [found[at] for at in sorted(kept)]
    heading = list(_heading(utterance.text, candidates))
    if len(panels) < len(found):
        heading.append(f"{len(panels)} of {len(found)} panels are drawn")
    lettering = Lettering([*heading, *(s.got + s.wanted for s in panels)])

    rows, columns = max(1, -(-len(panels) // COLUMNS)), min(max(len(panels), 3), COLUMNS)
    figure = Figure(figsize=(3.2 * columns, 2.4 * rows + 1.2), layout="constrained")
    figure.suptitle(lettering.text("\n".join(heading)), x=0.01, ha="left", **lettering.style)
    for number, stretch in enumerate(panels, 1):
        axes = figure.add_subplot(rows, columns, number)
        _draw_stretch(axes, decoder.keyboard_for(utterance), stretch)
        axes.set_title(lettering.text(stretch.got)[:22], loc="left", color=BEST, **lettering.style)
        if stretch.errors:
            true = lettering.text(stretch.wanted)[:22] or "nothing"
            axes.set_title(true, loc="right", color=TRUE, **lettering.style)
    handles = [Line2D([], [], color=colour, label=label) for label, colour in LEGEND.items()]
    figure.legend(handles=handles, loc="outside lower left", ncols=3, frameon=False, fontsize=9)
    return figure


def stretch_figure(keyboard: Keyboard, stretch: Stretch) -> Figure:
    """It has no words in it, so that a page can set those in its own fonts."""
    figure = Figure(figsize=(4.4, 4.4 / keyboard.layout.aspect * 1.09))
    _draw_stretch(figure.add_axes((0, 0, 1, 1)), keyboard, stretch)
    return figure


def layout_figure(layout: Layout) -> Figure:
    return scatter_figure(layout, {})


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


def _heading(reference: str | None, candidates: list[Candidate]) -> Iterator[str]:
    yield f"result: {_costs(candidates[0])}"
    if reference is None:
        return
    wanted = plain_words(reference)
    right = (c for c in candidates if plain_words(without_added_stop(reference, c.text)) == wanted)
    missing = f"{reference[:100]}  (not among the candidates; the search kept {len(candidates)})"
    yield f"reference: {next(map(_costs, right), missing)}"


def _costs(candidate: Candidate) -> str:
    parts = f"spatial {candidate.spatial:.1f} + language {candidate.language:.1f}"
    return f"{candidate.text[:100]}  ({parts} = {candidate.cost:.1f})"


@lru_cache(8)
def _labels(layout: Layout) -> Outline:
    """All labels as one outline. As texts, they would take most of a report's time."""
    size = 0.45 / layout.to_key_widths[0]
    outlines = [Outline(np.empty((0, 2)))]
    lettering = Lettering(key.label for key in layout.keys)
    font = FontProperties(lettering.style["family"])
    for key in layout.keys:
        if key.label.strip():
            label = lettering.text(key.label).replace("$", r"\$")
            text = TextPath((0, -0.3), label, size=1, prop=font)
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


def _draw_stretch(axes: Axes, keyboard: Keyboard, stretch: Stretch) -> None:
    """Each stroke starts at a large dot. Homophones are typed alike, so pinyin has no paths."""
    _draw_keys(axes, keyboard.layout)
    for points in filter(None, (press.points for press in stretch.presses)):
        x, y, _ = np.array(points).T
        axes.plot(x, y, ".-", color=TOUCH, linewidth=0.8, markersize=2.5, zorder=4)
        axes.plot(x[0], y[0], ".", color=TOUCH, markersize=8, zorder=4)
    if keyboard.model.language.spaced:
        _draw_ideal(axes, keyboard, stretch.got, color=BEST, linewidth=2.4)
        if stretch.errors:
            _draw_ideal(axes, keyboard, stretch.wanted, color=TRUE, linewidth=1.6, linestyle="--")


def _draw_ideal(axes: Axes, keyboard: Keyboard, text: str, **style: Any) -> None:
    for word in text.split():
        x, y = keyboard.ideal_path(word).T
        axes.plot(x, y, alpha=0.8, **style)
