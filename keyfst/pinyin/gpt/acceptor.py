"""The texts that the GPT may choose among: the likely part of a lattice, spelled out."""

from collections import defaultdict
from collections.abc import Callable

import msgspec
import numpy as np

from keyfst.results import Lattice


class Arc(msgspec.Struct, gc=False):
    text: str
    target: int
    cost: float
    ahead: float  # The best cost from the target to the end.
    number: int  # In the lattice.


class Acceptor:
    """The arcs on paths within `beam` of the best, by the junction that they leave."""

    def __init__(
        self,
        lattice: Lattice,
        texts_of: Callable[[list[int]], list[str]],
        beam: float,
        spatial_weight: float,
    ) -> None:
        ahead = lattice.backward[lattice.target]
        through = lattice.forward[lattice.source] + lattice.spatial + lattice.language + ahead
        kept = np.flatnonzero(through <= lattice.backward[0] + beam)[::-1]
        costs = spatial_weight * lattice.spatial[kept] + lattice.language[kept]
        numbers = kept.tolist()
        columns = texts_of(numbers), lattice.target[kept].tolist(), costs.tolist()
        arcs = map(Arc, *columns, ahead[kept].tolist(), numbers)

        self.end = lattice.end
        self.words: defaultdict[int, list[Arc]] = defaultdict(list)
        self.blanks: defaultdict[int, list[Arc]] = defaultdict(list)  # They write nothing.
        self.unfinished: set[int] = set()  # The junctions after which more may be written.
        for source, arc in zip(lattice.source[kept].tolist(), arcs, strict=True):
            (self.words if arc.text else self.blanks)[source].append(arc)
            if arc.text or arc.target in self.unfinished:  # Later arcs have come first.
                self.unfinished.add(source)
