"""From a lexicon's tree to the cells of native/model/lexicon.h, one depth at a time."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from keyfst import _native
from keyfst._native import CellFlag, Section
from keyfst.arrays import Array, distinct_rows, narrowed, owners_of, ranges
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
        owners = owners_of(counts, np.int32)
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

    family_ends = _family_ends(tree, levels)
    exit_depths, is_usual = np.repeat(tree.depth, tree.exit_count), _are_usual(tree, len(units))
    unit_states = np.zeros(len(units), np.int32)

    # From the leaves up. A level's states are put in their places when their parents' turn comes.
    nothing: Array = np.zeros(0, np.int32)
    deeper, below, usual_units, usual_owners = nothing, _Level(*[nothing] * 4), nothing, nothing
    while levels:
        states = levels.pop()
        children, exit_counts = _child_counts(states, deeper), tree.exit_count[states].astype("i4")
        families = family_ends[states] - children
        unit_states[usual_units] = cells.put(below, children, families, 1)[usual_owners]

        exits, owners = np.flatnonzero(exit_depths == len(levels)), owners_of(exit_counts, np.int32)
        written = tree.exit_unit[exits]
        estimates = tree.exit_cost[exits] + unigram_costs[units["token"][written]]
        leaving = _Level(estimates, np.array(int(CellFlag.IS_EXIT)), labels[exits], written)
        cells.put(leaving, exit_counts, families - 1, -1)
        usual_units, usual_owners = written[is_usual[exits]], owners[is_usual[exits]]

        lookahead = np.minimum(_least(estimates, exit_counts), _least(below.estimates, children))
        is_spaceless = (units["right"][written] > 0) | (not info.language.spaced)
        flags = _flags(children, exit_counts, owners[is_spaceless])
        deeper, below = states, _Level(lookahead, flags, tree.symbol[states], families)
    cells.put(below, np.ones_like(deeper), np.arange(len(deeper)), 1)
    yield Section.CELLS, [cells.bytes, SPARE_BYTES]
    yield Section.TOKEN_STATES, table(unit_states[: len(unigram_costs)])


def _family_ends(tree: LexiconTree, levels: list[Array]) -> Array:
    """For each state, the cell after its family."""
    sizes = tree.exit_count.astype(np.int32)
    sizes[0] += len(levels[0])  # The roots come before all families.
    for states, deeper in pairwise(levels):
        sizes[states] += _child_counts(states, deeper)
    return np.cumsum(sizes, out=sizes)


def _least(estimates: Array, counts: Array) -> Array:
    least = np.full(len(counts), np.inf, np.float32)
    np.minimum.at(least, owners_of(counts, np.int32), estimates)
    return least


def _flags(children: Array, exit_counts: Array, with_spaceless_exit: Array) -> Array:
    flags = (children > 0) * np.uint16(CellFlag.HAS_CHILDREN)
    flags[exit_counts > 0] |= np.uint16(CellFlag.HAS_EXITS)
    flags[with_spaceless_exit] |= np.uint16(CellFlag.HAS_SPACELESS_EXIT)
    return flags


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
