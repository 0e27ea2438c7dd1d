"""Scoring with a left-to-right model, which reads a prefix once for all that follows it."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from os.path import commonprefix
from pathlib import Path
from typing import Any

import torch

from keyfst.rescore.hub import Transformer
from keyfst.rescore.protocol import Choice
from keyfst.spatial.parameters import Weights

FOLLOWING_WORDS = 3  # An option has little effect on any after these.
# A word without spaces counts for more, as Chinese needs.
_FOLLOWING = re.compile(rf"(\s*\S{{1,12}}){{0,{FOLLOWING_WORDS}}}")
LONGEST_CONTEXT = 192  # In tokens.
_PROBE = Choice("It was", (" a very long day", " not so", " a good one"), "")
_PROBE_TOLERANCE = 0.5  # In nats: above rounding, and far below the effect of a wrong context.


class _Tree:
    """Token sequences that share their prefixes. The model reads it as one row."""

    def __init__(self) -> None:
        self.tokens: list[int] = []
        self.paths: list[list[int]] = []  # For each node: the nodes from its root to itself.
        self._children: dict[tuple[int, int], int] = {}

    def add(self, tokens: Sequence[int]) -> list[int]:
        path: list[int] = []
        for token in tokens:
            path.append(
                self._children.setdefault((path[-1] if path else -1, token), len(self.tokens))
            )
            if path[-1] == len(self.tokens):
                self.tokens.append(token)
                self.paths.append(path.copy())
        return path

    def inputs(self, dtype: Any) -> dict[str, Any]:
        """Each node has its depth as its position, and attends to its ancestors alone."""
        mask = torch.full((len(self.tokens),) * 2, torch.finfo(dtype).min, dtype=dtype)
        nodes = [node for node, path in enumerate(self.paths) for _ in path]
        mask[nodes, [ancestor for path in self.paths for ancestor in path]] = 0
        return {
            "input_ids": torch.tensor([self.tokens]),
            "position_ids": torch.tensor([[len(path) - 1 for path in self.paths]]),
            "attention_mask": mask[None, None],
        }


class CausalScorer(Transformer):
    weights = Weights(scorer=0.7, first_pass=0.6, beam=5)

    def __init__(self, source: str | Path, loader: Any) -> None:
        super().__init__(source, loader)
        self.model.config.use_cache = False
        special = (getattr(self.tokenizer, f"{name}_token_id") for name in ("bos", "cls", "eos"))
        self._start = next((token for token in special if token is not None), 0)
        # Some models limit attention by the distance in the row, whatever the positions are.
        self._largest_tree = (
            min(self.window, getattr(self.model.config, "window_size", math.inf)) // 2
        )
        self.reads_trees = self._reads_trees()

    def costs(self, choices: Sequence[Choice]) -> list[list[float]]:
        sequences = [sequence for choice in choices for sequence in self._sequences(choice)]
        costs = iter((self._in_trees if self.reads_trees else self._in_rows)(sequences))
        return [list(islice(costs, len(choice.options))) for choice in choices]

    def _sequences(self, choice: Choice) -> list[tuple[list[int], int]]:
        """Each option's tokens with those around it, and how many of them all options share."""
        after = _FOLLOWING.match(choice.after)[0]  # type: ignore[index]
        rows = self.encode([choice.before + option + after for option in choice.options])
        shared = min(len(commonprefix(rows)), min(map(len, rows)) - 1)
        dropped = max(shared - min(LONGEST_CONTEXT, self.window // 2), 0)
        return [
            ([self._start, *row[dropped:]][: self.window], 1 + max(shared, 0) - dropped)
            for row in rows
        ]

    def _in_trees(self, sequences: Sequence[tuple[list[int], int]]) -> Iterator[float]:
        at = 0
        while at < len(sequences):
            tree, wanted = _Tree(), []
            while at < len(sequences) and len(tree.tokens) < min(
                self.batch_tokens, self._largest_tree
            ):
                tokens, shared = sequences[at]
                nodes = tree.add(tokens[:-1])
                wanted.append(
                    [(0, *pair) for pair in zip(nodes[shared - 1 :], tokens[shared:], strict=True)]
                )
                at += 1
            yield from self.summed_costs(wanted, **tree.inputs(self.model.dtype))

    def _in_rows(self, sequences: Sequence[tuple[list[int], int]]) -> Iterator[float]:
        size = max(self.batch_tokens // max(len(tokens) for tokens, _ in sequences), 1)
        for first in range(0, len(sequences), size):
            batch = sequences[first : first + size]
            wanted = [
                [(row, at - 1, tokens[at]) for at in range(shared, len(tokens))]
                for row, (tokens, shared) in enumerate(batch)
            ]
            yield from self.summed_costs(wanted, **self.padded([tokens for tokens, _ in batch]))

    def _reads_trees(self) -> bool:
        """Recurrent models, and some with positions of their own making, can only read rows."""
        sequences = self._sequences(_PROBE)
        plainly = list(self._in_rows(sequences))
        with suppress(Exception):  # Each refuses in its own way.
            pairs = zip(self._in_trees(sequences), plainly, strict=True)
            return all(abs(tree - row) < _PROBE_TOLERANCE for tree, row in pairs)
        return False
