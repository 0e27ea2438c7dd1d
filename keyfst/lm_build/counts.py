"""Counting n-grams. An n-gram is packed into one integer, its last token in the lowest bits."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from keyfst.arrays import Array, run_starts
from keyfst.lm_build.ngrams import BEGIN, END


@dataclass
class Counts:
    """Distinct n-grams of one order, sorted. Those that open a sentence are padded with <s>."""

    order: int
    bits: int
    keys: Array
    counts: Array


def bits_for(order: int) -> int:
    return 63 // order


def count(sentences: Array, order: int) -> Counts:
    """Count the n-grams of whole sentences: tokens, with </s> after each sentence."""
    bits = bits_for(order)
    keys = sentences.astype(np.int64)
    history = sentences
    for distance in range(1, order):
        history = np.concatenate([[BEGIN], history[:-1]])
        history[history == END] = BEGIN
        history[1:][sentences[:-1] == END] = BEGIN
        keys |= history.astype(np.int64) << (distance * bits)
    return Counts(order, bits, *np.unique(keys, return_counts=True))


def add_up(keys: Array, counts: Array) -> tuple[Array, Array]:
    """The distinct keys, sorted, and the sum of the counts of each."""
    order = np.argsort(keys, kind="stable")
    keys = keys[order]
    starts = run_starts(keys)
    return keys[starts], np.add.reduceat(counts[order], starts)


def merge(parts: Iterable[Counts]) -> Counts:
    """Add up at least one part, holding little more than the distinct n-grams at any time."""
    held: list[Counts] = []
    for part in parts:
        held.append(part)
        if sum(len(waiting.keys) for waiting in held) > 2 * len(held[0].keys):
            held = [_merged(held)]
    return _merged(held)


def _merged(parts: list[Counts]) -> Counts:
    keys = np.concatenate([part.keys for part in parts])
    counts = np.concatenate([part.counts for part in parts])
    return Counts(parts[0].order, parts[0].bits, *add_up(keys, counts))
