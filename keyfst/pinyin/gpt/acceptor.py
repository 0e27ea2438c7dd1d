"""The texts that the GPT may choose among, as a graph with one character on each arc."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from keyfst.arrays import Array, offsets, ranges
from keyfst.results import Lattice

NOTHING = 0  # The character of an arc that writes none.


@dataclass
class Acceptor:
    """Arcs are sorted by their source. State 0 is the start."""

    first_arc: Array  # For each state, and one more.
    target: Array
    character: Array  # A code point.
    cost: Array
    ahead: Array  # The best cost from the arc's target to the end.
    origin: Array  # The lattice's arc that this one opens, or -1.
    end: int

    @classmethod
    def of_lattice(
        cls, lattice: Lattice, text_of: Callable[[int], str], beam: float, spatial_weight: float
    ) -> "Acceptor":
        """The arcs on paths within `beam` of the best. `text_of` spells an arc of the lattice."""
        costs, ahead = lattice.spatial + lattice.language, lattice.backward[lattice.target]
        kept = np.flatnonzero(
            lattice.forward[lattice.source] + costs + ahead <= lattice.backward[0] + beam
        )
        costs = spatial_weight * lattice.spatial + lattice.language
        texts = [text_of(arc) or chr(NOTHING) for arc in kept.tolist()]
        sizes = np.fromiter(map(len, texts), int)
        starts, junctions = offsets(sizes), len(lattice.forward)
        # Within a word, the state after its nth character in all is `junctions + n`.
        target = junctions + np.arange(starts[-1])
        source = target - 1
        source[starts[:-1]], target[starts[1:] - 1] = lattice.source[kept], lattice.target[kept]
        cost, origin = np.zeros(len(target), np.float32), np.full(len(target), -1)
        cost[starts[:-1]], origin[starts[:-1]] = costs[kept], kept
        characters = np.frombuffer("".join(texts).encode("utf-32-le"), "<i4")
        order = np.argsort(source, kind="stable")
        first_arc = offsets(np.bincount(source, minlength=junctions + len(target)))
        ahead = np.repeat(ahead[kept], sizes)
        columns = target[order], characters[order], cost[order], ahead[order], origin[order]
        return cls(first_arc, *columns, end=lattice.end)

    @classmethod
    def of_choices(cls, choices: Sequence[str]) -> "Acceptor":
        """Any one character of each string, at no cost."""
        sizes = np.array([*map(len, choices), 0])
        characters = np.frombuffer("".join(choices).encode("utf-32-le"), "<i4")
        free = np.zeros(len(characters), np.float32)
        target = np.repeat(np.arange(1, len(sizes) + 1), sizes)
        return cls(
            offsets(sizes), target, characters, free, free, np.full(len(free), -1), len(choices)
        )

    @cached_property
    def continues(self) -> Array:
        """For each state, whether a character leaves it."""
        return np.diff(offsets(self.character != NOTHING)[self.first_arc]) > 0

    def leaving(self, states: Array) -> tuple[Array, Array]:
        """The arcs that leave these states, and for each the index of its state."""
        first = self.first_arc[states]
        sizes = self.first_arc[states + 1] - first
        return ranges(first, sizes), np.repeat(np.arange(len(states)), sizes)
