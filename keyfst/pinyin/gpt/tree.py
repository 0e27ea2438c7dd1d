"""What the GPT has read: a tree in which each token attends to its ancestors."""

from collections.abc import Sequence

import numpy as np

from keyfst.arrays import Array
from keyfst.pinyin.gpt.network import KeyValueCache, Network

NO_PARENT = -1
FIRST_CAPACITY = 128
# A half-typed syllable may tip a doubt far before it, and the next letters tip it back.
RECENT_SEARCHES = 6
MOST_UNUSED = 48  # Each costs a little in every attention; dropping them costs a copy of the rest.

Node = tuple[int, int, int, int]  # Its parent's number, its token, its position and its pinyin.


class PrefixTree:
    """Nodes are numbered, parents first. None is evaluated twice."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._numbers: dict[Node, int] = {}
        self._search = 0
        self._used: dict[
            int, int
        ] = {}  # For each node's number, the last search that asked for it.
        self._allocate(FIRST_CAPACITY)

    def read(self, prompt: Sequence[tuple[int, int, int]]) -> int:
        """Start a search, and return its root. Numbers from earlier searches are void."""
        recent = [n for n, used in self._used.items() if used > self._search - RECENT_SEARCHES]
        if len(self._numbers) - len(recent) > MOST_UNUSED:
            self._keep(sorted(recent), len(self._masks))
        self._search += 1
        fresh: list[Node] = []
        path = [NO_PARENT]
        for step in prompt:
            node = path[-1], *step
            path.append(self._numbers.get(node, len(self._numbers) + len(fresh)))
            if node not in self._numbers:
                fresh.append(node)
        self._evaluate(fresh)
        self._used |= dict.fromkeys(path[1:], self._search)
        return path[-1]

    def numbers(self, nodes: Sequence[Node]) -> list[int]:
        """Those that are new are evaluated together."""
        self._evaluate([node for node in dict.fromkeys(nodes) if node not in self._numbers])
        numbers = [self._numbers[node] for node in nodes]
        self._used |= dict.fromkeys(numbers, self._search)
        return numbers

    def scores(self, numbers: list[int], tokens: Array) -> Array:
        """The log probability of each of these tokens after each node."""
        # Not a matrix product, for which numpy may start threads.
        logits = np.vecdot(self._hidden[numbers, None], self._network.head.rows(tokens))
        logits -= self._sums[numbers, None]
        rare = np.vecdot(np.exp(logits), self._network.is_rare[tokens])
        return logits - np.log1p(rare)[:, None]

    def _evaluate(self, nodes: list[Node]) -> None:
        if not nodes:
            return
        first, end = len(self._numbers), len(self._numbers) + len(nodes)
        if end > len(self._masks):
            self._keep(list(range(first)), 2 * end)
        masks = self._masks
        for number, (parent, *_) in enumerate(nodes, first):
            if parent != NO_PARENT:
                masks[number] = masks[parent]
            masks[number, number] = 0
        x = self._network.embed(*np.array(nodes).T[1:])
        outputs = self._cache.forward(x, masks[first:end, :end])
        self._hidden[first:end], self._sums[first:end] = outputs
        self._numbers.update(zip(nodes, range(first, end), strict=True))

    def _allocate(self, capacity: int) -> None:
        self._cache = KeyValueCache(self._network, capacity)
        self._masks: Array = np.full((capacity, capacity), -np.inf, np.float32)
        self._hidden: Array = np.empty((capacity, self._network.config.n_embd), np.float32)
        self._sums: Array = np.empty(capacity, np.float32)

    def _keep(self, kept: list[int], capacity: int) -> None:
        """Renumber these nodes from 0, and drop all others."""
        slots, masks, size = self._cache.slots, self._masks, len(kept)
        outputs = self._hidden[kept], self._sums[kept]
        self._allocate(capacity)
        self._cache.slots[:, :, :size] = slots[:, :, kept]
        self._masks[:size, :size] = masks[np.ix_(kept, kept)]
        self._hidden[:size], self._sums[:size] = outputs
        renumbered = {old: new for new, old in enumerate(kept)} | {NO_PARENT: NO_PARENT}
        self._used = {renumbered[n]: used for n, used in self._used.items() if n in renumbered}
        self._numbers = {
            (renumbered[node[0]], *node[1:]): renumbered[old]
            for node, old in self._numbers.items()
            if old in renumbered
        }
