"""Which presses each character of a reading takes, and as which syllable."""

import math
from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from keyfst._native import NONE
from keyfst.model import Model
from keyfst.pinyin.pressed import PressGraph

RARITY_WEIGHT = 0.01  # A rare reading was meant if it was typed: its cost only breaks ties.


class Spelled(NamedTuple):
    syllable: str
    end: int  # In presses.


@lru_cache(1 << 12)
def _readings(model: Model, character: str) -> list[tuple[int, float]]:
    return model.native.lone_symbols(character)


def spelled(
    graph: PressGraph, text: str, span: tuple[int, int], model: Model
) -> tuple[Spelled, ...]:
    """How the presses in `span` best spell `text`, a character at a time; empty if they do not."""
    readings = [_readings(model, character) for character in text]
    # For each node, by the number of characters so far: the least cost, and how.
    ways: defaultdict[int, dict[int, tuple[float, tuple[Spelled, ...]]]] = defaultdict(dict)
    first, last = map(graph.node, span)
    ways[first][0] = 0, ()

    def offer(node: int, cost: float, way: tuple[Spelled, ...]) -> None:
        if cost < ways[node].get(len(way), (math.inf,))[0]:
            ways[node][len(way)] = cost, way

    for source, target, cost, syllables, token in graph.edges:
        if target > last:
            break
        for count, (paid, way) in ways[source].items():
            if syllables is None and token == NONE:
                offer(target, paid + cost, way)
            elif syllables and count < len(text):
                for number, rarity in readings[count]:
                    step = Spelled(model.info.symbols[number], graph.position(target))
                    price = cost + syllables[number] + RARITY_WEIGHT * rarity
                    offer(target, paid + price, (*way, step))
    return ways[last].get(len(text), (0, ()))[1]
