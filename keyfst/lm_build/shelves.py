"""Items in groups, for asking which of a group cost less than so much."""

import numpy as np

from keyfst.arrays import Array, ranges

SPAN = 128.0  # More than any cost that matters.


class Shelves:
    def __init__(self, groups: Array, costs: Array) -> None:
        """Each item's group, and its cost in nats."""
        places = groups * SPAN + costs.clip(0, SPAN - 1)
        self._items = np.argsort(places, kind="stable")
        self._places = places[self._items]

    def cheaper(self, groups: Array, limits: Array) -> tuple[Array, Array]:
        """Pairs of a question's number and an item of its group that costs less than its limit."""
        first, sizes = self._spans(groups, limits)
        return np.repeat(np.arange(len(groups)), sizes), self._items[ranges(first, sizes)]

    def count_cheaper(self, groups: Array, limits: Array) -> int:
        return int(self._spans(groups, limits)[1].sum())

    def _spans(self, groups: Array, limits: Array) -> tuple[Array, Array]:
        first = np.searchsorted(self._places, groups * SPAN)
        return first, np.searchsorted(
            self._places, groups * SPAN + limits.clip(0, SPAN - 1)
        ) - first
