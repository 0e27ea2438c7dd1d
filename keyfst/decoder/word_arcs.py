"""Writing out the words of a lattice."""

from collections.abc import Callable, Iterable

from keyfst._native import Path
from keyfst.decoder.writing import Writer
from keyfst.results import WordArc
from keyfst.text.place import Place


def written_arcs(
    arcs: Iterable[tuple[int, int, Path]],
    place: Place,
    writer: Writer,
    unblocked: Callable[[Path], Path],
) -> list[WordArc]:
    """Each word with the capital and the space that it has after the best way to it."""
    reached, written = {0: (0.0, place)}, []
    for source, target, path in arcs:
        cost, before = reached[source]
        cost += path.spatial + path.language
        written.append(WordArc.of(source, target, writer.candidate(unblocked(path), before)))
        if target not in reached or cost < reached[target][0]:
            reached[target] = cost, writer.place_after(path.pieces, before)
    return written
