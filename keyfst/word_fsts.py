"""Word lattices as OpenFst acceptors, and archives of them."""

import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from keyfst import files
from keyfst.errors import needs_extra

with needs_extra("build"):
    import pynini

if TYPE_CHECKING:
    from keyfst.results import WordArc

EPSILON = "<eps>"


def word_fst(arcs: "Sequence[WordArc]", labels: dict[str, int] | None = None) -> pynini.Fst:
    """An acceptor of words, weighted in nats. Lattices that share `labels` number words alike."""
    labels = {} if labels is None else labels
    fst, symbols = pynini.Fst(), pynini.SymbolTable("words")
    symbols.add_symbol(EPSILON, 0)
    junctions = sorted({0, *(arc.target for arc in arcs)})
    states = {junction: fst.add_state() for junction in junctions}
    for arc in arcs:
        label = 0
        if word := _symbol(arc.text):
            label = symbols.add_symbol(word, labels.setdefault(word, len(labels) + 1))
        fst.add_arc(states[arc.source], pynini.Arc(label, label, arc.cost, states[arc.target]))
    fst.set_start(0).set_final(len(states) - 1).topsort()
    return fst.set_input_symbols(symbols).set_output_symbols(symbols)


def _symbol(text: str) -> str:
    """OpenFst's text formats split at white space."""
    word = re.sub(r"\s", "␣", text.strip())
    return f"\\{word}" if word == EPSILON else word


@contextmanager
def lattice_archive(path: files.StrPath) -> "Iterator[Callable[[object, Sequence[WordArc]], None]]":
    """Yields a function that adds an utterance's lattice, given its id and its words."""
    labels: dict[str, int] = {}
    count = 0
    with files.replacing(path) as output, TemporaryDirectory() as folder:
        draft = Path(folder, "lattices.far")  # OpenFst only writes to a file that it opens itself.
        with pynini.Far(draft, "w") as archive:

            def add(name: object, arcs: "Sequence[WordArc]") -> None:
                nonlocal count
                count += 1  # An archive's keys must ascend, which ids need not.
                key = f"{count:09d}" + (
                    "" if name is None else "-" + re.sub(r"[^\w.-]", "_", str(name))
                )
                archive[key] = word_fst(arcs, labels)

            yield add
        with draft.open("rb") as written:
            shutil.copyfileobj(written, output)
