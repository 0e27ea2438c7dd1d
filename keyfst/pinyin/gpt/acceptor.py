"""The texts that the GPT may choose among: the likely part of a lattice, spelled out."""

from collections.abc import Callable

import msgspec
import numpy as np

from keyfst.arrays import offsets
from keyfst.results import Lattice


class Arc(msgspec.Struct, gc=False):
    text: str
    target: int
    cost: float
    ahead: float  # The best cost from the target to the end.
    number: int  # In the lattice.


class Acceptor:
    """The arcs on paths within `beam` of the best. `text_of` spells an arc of the lattice.

    Of the words that leave a junction, the best `fan_out` count. A search reaches few of the
    junctions, so they are spelled on demand.
    """

    def __init__(
        self,
        lattice: Lattice,
        text_of: Callable[[int], str],
        beam: float,
        fan_out: int,
        spatial_weight: float,
    ) -> None:
        ahead = lattice.backward[lattice.target]
        through = lattice.forward[lattice.source] + lattice.spatial + lattice.language + ahead
        is_word = through <= lattice.backward[0] + beam
        costs = spatial_weight * lattice.spatial + lattice.language
        self.end, self._text_of, self._fan_out = lattice.end, text_of, fan_out
        self._targets, self._costs, self._ahead = lattice.target.data, costs.data, ahead.data

        copies = np.flatnonzero(is_word & (lattice.unit < 0)).tolist()
        blanks = [number for number in copies if not text_of(number)]
        is_word[blanks] = False
        sources = lattice.source[is_word]
        counts = np.bincount(sources, minlength=len(lattice.forward))
        self._numbers = np.flatnonzero(is_word)[np.lexsort((through[is_word], sources))].data
        self._firsts = offsets(counts).data
        self._words: dict[int, list[Arc]] = {}

        self.blanks: dict[int, list[Arc]] = {}  # The arcs that write nothing, by their source.
        self.unfinished: list[bool] = (counts > 0).tolist()  # Whether more may be written.
        for number in reversed(blanks):
            source, arc = lattice.source.item(number), self._arc(number)
            self.blanks.setdefault(source, []).append(arc)
            self.unfinished[source] |= self.unfinished[arc.target]

    def words(self, junction: int) -> list[Arc]:
        if junction not in self._words:
            numbers = self._numbers[self._firsts[junction] : self._firsts[junction + 1]]
            self._words[junction] = [*map(self._arc, numbers[: self._fan_out])]
        return self._words[junction]

    def _arc(self, at: int) -> Arc:
        return Arc(self._text_of(at), self._targets[at], self._costs[at], self._ahead[at], at)
