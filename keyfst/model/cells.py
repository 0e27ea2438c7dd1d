"""From a lexicon's tree to the cells of native/model/lexicon.h, one depth at a time."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from keyfst import _native
from keyfst._native import CellFlag, Section
from keyfst.arrays import Array, distinct_rows, narrowed, ranges
from keyfst.lexicon.tree import LexiconTree
from keyfst.model.header import Info
from keyfst.model.tables import SPARE_BYTES, bits_for, table

EXIT_KIND: np.dtype[Any] = np.dtype(_native.EXIT_KIND)


class _Level(NamedTuple):
    """States of one depth, or their exits, with the fields of their cells."""

    estimates: Array
    flags: Array
    labels: Array
    targets: Array


class _Cells:
    def __init__(self, count: int, labels: int, targets: int) -> None:
        self.label_bits, self.target_bits = bits_for(labels), bits_for(targets)
        size = (_native.LABEL_SHIFT + self.label_bits + self.target_bits + 7) // 8
        self.bytes = np.zeros((count, size), np.uint8)

    def put(self, level: _Level, counts: Array, starts: Array, step: int) -> Array:
        """Write runs of `counts` cells from `starts` on, cheapest first. Returns their places."""
        owners = np.repeat(np.arange(len(counts), dtype=np.int32), counts)
        ranks = np.empty_like(owners)
        ranks[np.lexsort((level.estimates, owners))] = ranges(np.zeros_like(counts), counts)
        cells = level.targets.astype(np.int64) << self.label_bits | level.labels
        cells <<= _native.LABEL_SHIFT
        cells |= level.flags | (ranks == counts[owners] - 1) * int(CellFlag.IS_LAST)
        cells |= np.rint(level.estimates / _native.ESTIMATE_STEP).clip(0, 255).astype(np.uint8)
        places = starts[owners] + step * ranks
        self.bytes[places] = cells.view(np.uint8).reshape(-1, 8)[:, : self.bytes.shape[1]]
        return places


def lexicon_cells(
    info: Info, tree: LexiconTree, units: Array, unigram_costs: Array
) -> Iterator[tuple[int, Iterable[Array]]]:
    levels = tree.levels()
    kinds, labels = _exit_kinds(tree, units)
    yield Section.EXIT_KINDS, [kinds]
    count = len(tree.depth) + len(labels)
    cells = _Cells(count, max(len(kinds), len(info.symbols)), max(count + 1, len(units)))
    settings = len(info.symbols), info.language.spaced, cells.label_bits, cells.target_bits
    yield Section.SETTINGS, [np.array([info.classes, *settings], "u4")]

    family_ends = tree.exit_count.astype(np.int32)
    for states, deeper in pairwise(levels):
        family_ends[states] += _child_counts(states, deeper)
    np.cumsum(family_ends, out=family_ends)
    exit_depths, is_usual = np.repeat(tree.depth, tree.exit_count), _are_usual(tree, len(units))
    unit_states = np.zeros(len(units), np.int32)

    nothing: Array = np.zeros(0, np.int32)
    deeper, below, usual_units, usual_owners = nothing, _Level(*[nothing] * 4), nothing, nothing
    while levels:
        states = levels.pop()
        children, exit_counts = _child_counts(states, deeper), tree.exit_count[states].astype("i4")
        families = family_ends[states] - children + info.classes
        unit_states[usual_units] = cells.put(below, children, families, 1)[usual_owners]

        exits = np.flatnonzero(exit_depths == len(levels))
        written, costs = tree.exit_unit[exits], tree.exit_cost[exits]
        estimates = (costs + unigram_costs[units["token"][written]]).astype(np.float32)
        leaving = _Level(estimates, np.array(int(CellFlag.IS_EXIT)), labels[exits], written)
        cells.put(leaving, exit_counts, families - 1, -1)

        owners = np.repeat(np.arange(len(states)), exit_counts)
        lookahead = np.full(len(states), np.inf, np.float32)
        np.minimum.at(lookahead, owners, estimates)
        np.minimum.at(lookahead, np.repeat(np.arange(len(states)), children), below.estimates)
        flags = (children > 0) * np.uint16(CellFlag.HAS_CHILDREN)
        flags[owners] |= np.uint16(CellFlag.HAS_EXITS)
        spaceless = (units["right"][written] > 0) | (not info.language.spaced)
        flags[owners[spaceless]] |= np.uint16(CellFlag.HAS_SPACELESS_EXIT)
        usual_units, usual_owners = written[is_usual[exits]], owners[is_usual[exits]]
        deeper, below = states, _Level(lookahead, flags, tree.symbol[states], families)
    cells.put(below, np.ones_like(deeper), np.arange(len(deeper)), 1)
    yield Section.CELLS, [cells.bytes, SPARE_BYTES]
    yield Section.TOKEN_STATES, table(unit_states[: len(unigram_costs)])


def _child_counts(states: Array, deeper: Array) -> Array:
    return np.diff(np.searchsorted(deeper, states), append=len(deeper)).astype(np.int32)


def _are_usual(tree: LexiconTree, unit_count: int) -> Array:
    """For each exit, whether its unit has no cheaper spelling."""
    least = np.full(unit_count, np.inf, tree.exit_cost.dtype)
    np.minimum.at(least, tree.exit_unit, tree.exit_cost)
    return tree.exit_cost == least[tree.exit_unit]


def _exit_kinds(tree: LexiconTree, units: Array) -> tuple[Array, Array]:
    """The distinct kinds, and the number of each exit's."""
    is_token = units["token"] == np.arange(len(units))
    shared = np.where(is_token, np.uint32(_native.NONE), units["token"])
    fields = shared[tree.exit_unit], units["right"][tree.exit_unit], tree.exit_cost.astype("f4")
    examples, labels = distinct_rows(*fields)
    kinds = np.zeros(len(examples), EXIT_KIND)
    kinds["shared_token"], kinds["right"], kinds["cost"] = (field[examples] for field in fields)
    return kinds, narrowed(labels)
