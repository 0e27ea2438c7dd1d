"""What the context has said is likely to be said again: more so than a small GPT expects."""

import math
from collections import defaultdict
from itertools import pairwise

CONTEXT = 128  # In characters.
# The probabilities added for a character that the context has, and has after the same character.
CHARACTER, PAIR = 0.008, 0.2


class Echoes:
    """The characters of one context, and its pairs of them."""

    def __init__(self, context: str) -> None:
        context = "".join(context[-CONTEXT:].split())
        self._last, self._said = context[-1:], set(context)
        self._following: defaultdict[str, set[str]] = defaultdict(set)
        for first, second in pairwise(context):
            self._following[first].add(second)

    def lower(self, costs: dict[str, float], prefix: str) -> None:
        """Amend the costs of the characters that may follow `prefix`."""
        following = self._following.get(prefix[-1:] or self._last, ())
        for character in self._said & costs.keys():
            added = PAIR if character in following else CHARACTER
            costs[character] = -math.log(math.exp(-costs[character]) + added)
