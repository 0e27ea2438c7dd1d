"""Learning how a language is misspelled, from misspellings and the words that they stand for.

A mistake writes one letter, or none, in place of another, or none. Its rate is the product of a
factor for the pair, one for its left neighbour and one for its right: that tells a doubled letter
from a stray one, and a final e from any other. Two letters may also be swapped.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import OSA, Levenshtein

from keyfst.arrays import Array

LETTERS, MOST_MISTAKES = 36, 3  # The commonest letters; in a word that teaches anything.
LEAST_EXAMPLES = 200
SHORTEST_FORM = 6  # Shorter words are neighbours by chance.
# In examples: what every pair of letters starts with, and how firmly a neighbour's factor stays 1.
PAIR_PRIOR, NEIGHBOUR_PRIOR = 0.05, 2.0
ROUNDS = 4
# Added to each mistake but a swap. It makes two in a word rarer than the examples say, among which
# are words that were never typos.
FURTHER_COST = 2.0
# If this share of words have a form with another last letter, such a mistake is half as credible.
REGULAR = 0.002


class Misspelling(NamedTuple):
    written: str
    meant: str
    weight: float = 1.0


@dataclass
class Mistakes:
    """Costs in nats, in a word that is known to be misspelled. Index 0 is no letter, or an edge."""

    letters: str
    by_left: Array  # By neighbour, letter written and letter meant. The two are added.
    by_right: Array
    swaps: Array  # By the two letters as they were written.


def learn_mistakes(examples: Sequence[Misspelling], words: Collection[str]) -> Mistakes | None:
    """`words` are known to be right. None if the examples are too few to tell."""
    common = Counter(filter(str.isalpha, "".join(words)))
    letters = "".join(sorted(letter for letter, _ in common.most_common(LETTERS)))
    index = {letter: number for number, letter in enumerate(letters, 1)}
    examples = [
        example
        for example in examples
        if 0 < OSA.distance(example.written, example.meant) <= MOST_MISTAKES
        and index.keys() >= set(example.written + example.meant)
    ]
    if len(examples) < LEAST_EXAMPLES:
        return None
    size, scale = len(letters) + 1, len(examples) / sum(e.weight for e in examples)

    made, swaps = np.zeros((size,) * 4), np.zeros((size, size))  # Left, written, meant, right.
    chances = np.zeros((size,) * 3)  # Left, meant, right.
    for example in examples:
        written, meant = (
            [0, *map(index.__getitem__, text), 0] for text in (example.written, example.meant)
        )
        weight = scale * example.weight
        for at in range(1, len(meant)):
            chances[meant[at - 1], 0, meant[at]] += weight
            if meant[at]:
                chances[meant[at - 1], meant[at], meant[at + 1]] += weight
        for mistake in _mistakes(written, meant):
            (swaps if len(mistake) == 2 else made)[mistake] += weight

    by_left, by_right = _factors(made, chances)
    neighbours = chances[:, 0].T
    usual = swaps.sum() / (neighbours[1:, 1:].sum() + 1)
    swap_rates = (swaps + 1) / (neighbours + 1 / max(usual, 1e-4))
    by_right[0] /= 1 + _regular_endings(words, index) / REGULAR
    return Mistakes(letters, FURTHER_COST - np.log(by_left), -np.log(by_right), -np.log(swap_rates))


def _mistakes(written: list[int], meant: list[int]) -> Iterator[tuple[int, ...]]:
    """Each as left, written, meant and right; or as two swapped letters. Neighbours are written."""
    edits = [(e.tag, e.src_pos, e.dest_pos) for e in Levenshtein.editops(meant, written)]
    while edits:
        kind, at, place = edits.pop(0)
        pair = written[place : place + 2]
        if (
            edits
            and edits[0][1] <= at + 2
            and pair[::-1] == meant[at : at + 2]
            and pair[0] != pair[1]
        ):
            del edits[0]
            yield tuple(pair)
        elif kind == "delete":
            yield written[place - 1], 0, meant[at], written[place]
        else:
            yield (
                written[place - 1],
                written[place],
                meant[at] * (kind == "replace"),
                written[place + 1],
            )


def _factors(made: Array, chances: Array) -> tuple[Array, Array]:
    """A Poisson model, fitted by turns. The pair's own factor goes into that of the left."""
    left = right = np.ones(made.shape[:3])
    for _ in range(ROUNDS):
        exposure = np.einsum("lmr,lwm,rwm->wm", chances, left, right, optimize=True)
        pair = (made.sum((0, 3)) + PAIR_PRIOR) / (exposure + chances.sum() / len(chances) ** 2)
        expected = np.einsum("lmr,rwm->lwm", chances, right) * pair
        left = (made.sum(3) + NEIGHBOUR_PRIOR) / (expected + NEIGHBOUR_PRIOR)
        expected = np.einsum("lmr,lwm->rwm", chances, left) * pair
        right = (made.sum(0).transpose(2, 0, 1) + NEIGHBOUR_PRIOR) / (expected + NEIGHBOUR_PRIOR)
    return left * pair, right


def _regular_endings(words: Collection[str], index: dict[str, int]) -> Array:
    """By last letter written and meant: how often that change makes a word of a word.

    Such a string is more likely a form that the lexicon lacks than a mistake.
    """
    stems = {stem: number for number, stem in enumerate({*words, *(word[:-1] for word in words)})}
    endings = np.zeros((len(stems), len(index) + 1), np.float32)
    for word in words:
        if len(word) >= SHORTEST_FORM and word[-1] in index:
            endings[stems[word], 0] = endings[stems[word[:-1]], index[word[-1]]] = 1
    both = endings.T @ endings
    return both / (both.diagonal() + LEAST_EXAMPLES)
