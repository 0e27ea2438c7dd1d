"""L_w as plain arrays, which need no OpenFst to read."""

from array import array
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise, takewhile
from operator import eq
from typing import Any

import numpy as np

from keyfst.arrays import Array, offsets, owners_of, ranges, run_starts


@dataclass
class LexiconTree:
    """A prefix tree for each left binding class, one after the other, in depth-first order.

    An exit emits a unit and leads to the root of the unit's right class.
    """

    depth: Array  # For each state; 0 for a root.
    symbol: Array  # For each state, on the arc into it.
    exit_count: Array  # For each state.
    exit_unit: Array
    exit_cost: Array

    @classmethod
    def of_spellings(
        cls, entries: Iterable[tuple[int, tuple[int, ...], int, float]], class_count: int
    ) -> "LexiconTree":
        """A tree made without OpenFst, from each spelling's left class, symbols, unit and cost."""
        depths, labels, exit_counts, units = (array("i") for _ in range(4))
        costs = array("d")
        previous: tuple[int, ...] = ()
        for left, symbols, unit, cost in sorted(
            [*((c, (), -1, 0.0) for c in range(class_count)), *entries]
        ):
            path = (left, *symbols)
            shared = sum(takewhile(bool, map(eq, previous, path)))
            depths.extend(range(shared, len(path)))
            labels.extend(path[shared:] if shared else (0, *symbols))
            exit_counts.extend([0] * (len(path) - shared))
            if symbols:
                exit_counts[-1] += 1
                units.append(unit)
                costs.append(cost)
            previous = path
        return cls(*map(np.array, (depths, labels, exit_counts, units, costs)))

    def levels(self) -> list[Array]:
        """The states of each depth."""
        by_depth = np.argsort(self.depth, kind="stable").astype(np.int32)
        return np.split(by_depth, run_starts(self.depth[by_depth])[1:])

    def parents(self) -> Array:
        """Each state's parent; -1 for a root."""
        parents = np.full(len(self.depth), -1, np.int32)
        levels = self.levels()
        for above, level in pairwise(levels):
            parents[level] = above[np.searchsorted(above, level) - 1]
        return parents

    def renumbered(self, units: Array) -> "LexiconTree":
        """With a new number for each unit. One that gets -1 loses its exits."""
        kept = units[self.exit_unit] >= 0
        counts = np.bincount(self.exit_states()[kept], minlength=len(self.depth))
        exits = units[self.exit_unit[kept]], self.exit_cost[kept]
        return LexiconTree(self.depth, self.symbol, counts, *exits)

    def merged(self, other: "LexiconTree") -> "LexiconTree":
        """The spellings of both trees, which have the same classes. `other` is the smaller."""
        inner = np.flatnonzero(self.depth)
        parents, symbols, size = self.parents()[inner], self.symbol[inner], len(self.depth)
        keys = parents.astype(np.int64) << 32 | symbols
        by_key = np.argsort(keys)
        keys, roots = (
            np.append(keys[by_key], np.iinfo(np.int64).max),
            np.flatnonzero(self.depth == 0),
        )
        first_level, *levels = other.levels()
        state, above = np.zeros(len(other.depth), np.int64), other.parents()  # In the merged tree.
        state[first_level] = roots
        for level in levels:
            wanted = state[above[level]] << 32 | other.symbol[level]
            found = np.searchsorted(keys, wanted)
            is_old = keys[found] == wanted
            new = level[~is_old]
            state[level[is_old]], state[new] = (
                inner[by_key[found[is_old]]],
                size + np.arange(len(new)),
            )
            size += len(new)
        new = np.flatnonzero(state >= len(self.depth))
        parents = np.append(parents, state[above[new]])
        arcs = np.zeros(len(parents), _ARC)
        arcs["input"] = np.append(symbols, other.symbol[new]) + 1
        arcs["target"] = np.append(inner, state[new])
        arcs = arcs[np.lexsort((arcs["input"], parents))]
        order, depth, symbol = _depth_first(roots, np.bincount(parents, minlength=size), arcs)
        owners = np.argsort(order)[np.append(self.exit_states(), state[other.exit_states()])]
        units = np.append(self.exit_unit, other.exit_unit)
        by_state, costs = np.lexsort((units, owners)), np.append(self.exit_cost, other.exit_cost)
        counts = np.bincount(owners, minlength=size)
        return LexiconTree(depth, symbol, counts, units[by_state], costs[by_state])

    def exit_states(self) -> Array:
        return owners_of(self.exit_count)


_STATE = np.dtype([("final", "<f4"), ("first", "<u4"), ("arcs", "<u4"), ("epsilons", "<u4", 2)])
_ARC = np.dtype([("input", "<i4"), ("output", "<i4"), ("weight", "<f4"), ("target", "<i4")])


def flatten(word_lexicon: Any, right_classes: Array, class_count: int) -> LexiconTree:
    """Flatten the FST that `fsts.word_lexicon` returns. `right_classes` has one for each unit."""
    states, arcs = _arrays(word_lexicon)
    source = owners_of(states["arcs"])

    # After a unit, a lone epsilon arc leads on to a root, or the state is final.
    exits = arcs[arcs["output"] > 0]
    unit, landing = exits["output"] - 1, states[exits["target"]]
    onward = arcs[landing["first"].clip(max=len(arcs) - 1)]
    inner = right_classes[unit] > 0
    cost = exits["weight"] + np.where(inner, onward["weight"], landing["final"])
    roots = np.full(class_count, len(states))  # A class that no word reaches gets an empty tree.
    roots[right_classes[unit[inner]]] = onward["target"][inner]
    roots[0] = word_lexicon.start()

    exit_state = source[arcs["output"] > 0]

    keyed = np.flatnonzero(arcs["input"] > 0)
    keyed = keyed[np.lexsort((arcs["input"][keyed], source[keyed]))]
    children = np.bincount(source[keyed], minlength=len(states) + 1)
    order, depth, symbol = _depth_first(roots, children, arcs[keyed])
    place = np.zeros(len(states) + 1, np.int64)
    place[order] = np.arange(len(order))
    by_state = np.lexsort((unit, place[exit_state]))
    exit_count = np.bincount(place[exit_state], minlength=len(order))
    return LexiconTree(depth, symbol, exit_count, unit[by_state], cost[by_state])


def _arrays(fst: Any) -> tuple[Array, Array]:
    """Iterating over millions of arcs takes seconds; a const FST's file ends with both arrays."""
    import pywrapfst

    data = pywrapfst.convert(fst, "const").write_to_string()
    state_count = fst.num_states()
    header = 4
    for _ in ("FST type", "arc type"):
        header += 4 + int.from_bytes(data[header : header + 4], "little")
    header += 40  # Version, flags, properties, start state and the two counts.
    states = np.frombuffer(data, _STATE, state_count, header)
    return states, np.frombuffer(data, _ARC, offset=header + states.nbytes)


def _depth_first(roots: Array, children: Array, arcs: Array) -> tuple[Array, Array, Array]:
    """The states under `roots` in depth-first order, with their depths and symbols."""
    first_arc = offsets(children)
    levels, symbols = [roots], [np.zeros(len(roots), int)]
    while len(below := arcs[ranges(first_arc[levels[-1]], children[levels[-1]])]):
        levels.append(below["target"])
        symbols.append(below["input"] - 1)
    sizes = [np.ones(len(levels[-1]), np.int64)]
    for level in reversed(levels[:-1]):
        sizes.insert(0, 1 + np.diff(offsets(sizes[0])[offsets(children[level])]))
    places = [offsets(sizes[0])[:-1]]
    for level, size in zip(levels, sizes[1:], strict=False):
        before = offsets(size)
        eldest = before[offsets(children[level])[:-1]]
        places.append(np.repeat(places[-1] + 1 - eldest, children[level]) + before[:-1])
    order = np.argsort(np.concatenate(places))
    depths = np.repeat(np.arange(len(levels)), [len(level) for level in levels])
    return np.concatenate(levels)[order], depths[order], np.concatenate(symbols)[order]
