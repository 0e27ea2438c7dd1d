"""How usual each slip is, learned by expectation maximisation from a vocabulary's near pairs."""

from collections.abc import Callable, Sequence

import numpy as np
from rapidfuzz.distance import OSA, Levenshtein, Postfix, Prefix

from keyfst.arrays import Array

# These are round numbers, chosen by reading what they drop and keep.
USUAL_RATIO = 15  # A word is at least this much commoner than its usual typo.
FREQUENCY_POWER = 0.7  # A word ten times as common has five times as many listed typos.
AGAIN = 0.03  # The chance of the most usual slip, in a word that already has one.
UNLISTED_TARGET = 0.03  # Against a slip on a word that the dictionary lacks too.
MISSING_FORMS = 0.3  # For each regular form that a dictionary has, how many like it it lacks.
ENDING = 3  # Letters.
LONG_WORD = 7  # From so many letters on, few words are neighbours by chance.
ROUNDS = 6

Slip = tuple[str, str]  # The letters meant and those typed; ^ and $ are a word's edges.


class Pairs:
    """Words beside much commoner neighbours, with the one or two slips between them."""

    def __init__(
        self, words: Sequence[str], frequency: Array, right: Array, typed: Array, meant: Array
    ) -> None:
        self._words, self._right, self._typed, self._meant = words, right, typed, meant
        self._ratio = frequency[meant] / frequency[typed]
        self._exposure = (frequency / frequency[-1]) ** FREQUENCY_POWER
        index: dict[Slip, int] = {}
        found = (
            [index.setdefault(slip, len(index)) for slip in _slips(words[a], words[b])]
            for a, b in zip(typed.tolist(), meant.tolist(), strict=True)
        )
        self._first, self._second = np.array([[*slips, -1, -1][:2] for slips in found]).T
        self._slips = list(index)

    def odds(self, expected: Callable[[str, str], float]) -> Array:
        """For each pair, the odds that the rarer word is a slip on the other.

        `expected` says how many new words like the rarer one a vocabulary would hold anyway.
        """
        words, typed, meant = self._words, self._typed, self._meant
        possible = ~self._right[typed] & (self._first >= 0)
        as_word = np.full(len(typed), np.inf)
        as_word[possible] = [
            expected(words[a], words[b])
            for a, b in zip(typed[possible].tolist(), meant[possible].tolist(), strict=True)
        ]
        exposure = self._exposure[meant] * (self._ratio / USUAL_RATIO).clip(max=1) ** 2
        exposure *= np.where(self._right[meant], 1, UNLISTED_TARGET)

        if not possible.any():
            return np.zeros(len(typed))
        single = self._second < 0
        chances, regular = self._chances(), self._regularity()
        rates = np.full(len(self._slips), 1e-4)
        for _ in range(ROUNDS):
            again = np.where(single, 1, AGAIN * np.sqrt(rates / rates.max())[self._second])
            as_slip = exposure * rates[self._first] * again
            odds = as_slip / (as_word + as_slip * regular)
            shares = odds / (1 + np.bincount(typed, odds)[typed])
            made = np.bincount(self._first[possible], (shares * single)[possible], len(rates))
            rates = (made + 0.1) / chances
        return odds

    def _chances(self) -> Array:
        """How exposed the vocabulary is to each slip, estimated from a sample of its words."""
        exposure, size = self._exposure * self._right, 10_000
        sample = np.random.default_rng(0).choice(len(exposure), size, p=exposure / exposure.sum())
        text = "".join(f"^{self._words[number]}$" for number in sample)
        found = {letters: text.count(letters) for letters in {meant for meant, _ in self._slips}}
        return np.array([found[meant] + 10 for meant, _ in self._slips]) * exposure.sum() / size

    def _regularity(self) -> Array:
        """For each pair, the odds that such a change at a word's edge makes a regular form."""
        index = {("", ""): 0}
        changes = np.array(
            [
                index.setdefault(edge_change(self._words[a], self._words[b]), len(index))
                for a, b in zip(self._typed.tolist(), self._meant.tolist(), strict=True)
            ]
        )
        long = np.fromiter(map(len, self._words), int)[self._typed] >= LONG_WORD
        telling = long & self._right[self._meant] & (changes > 0)
        is_right = self._right[self._typed]
        right = np.bincount(changes[telling & is_right], minlength=len(index))
        unknown = np.bincount(changes[telling & ~is_right], minlength=len(index))
        share = (MISSING_FORMS * right / (unknown + 1)).clip(max=0.9)
        return (share / (1 - share))[changes]


def edge_change(typed: str, meant: str) -> Slip:
    """The endings that differ, or the starts; nothing if the words differ further in."""
    same = Prefix.similarity(typed, meant)
    if len(meant) - same <= ENDING:
        return meant[same:] + "$", typed[same:] + "$"
    same = Postfix.similarity(typed, meant)
    if same and len(meant) - same <= 1:
        return "^" + meant[:-same], "^" + typed[:-same]
    return "", ""


def _slips(typed: str, meant: str) -> list[Slip]:
    """Nothing if there are over two."""
    typed, meant = f"^{typed}$", f"^{meant}$"
    edits = Levenshtein.editops(meant, typed).as_list()
    if len(edits) == 2 and OSA.distance(meant, typed) == 1:
        swapped = meant[edits[0][1] :][:2]
        return [(swapped, swapped[::-1])]
    if len(edits) > 2 or (len(edits) == 2 and meant[1:-1] in typed):  # Or it is an affix.
        return []
    return [_slip(meant, typed, *edit) for edit in edits]


def _slip(meant: str, typed: str, kind: str, at: int, typed_at: int) -> Slip:
    old = meant[at] if kind != "insert" else ""
    new = typed[typed_at] if kind != "delete" else ""
    before, after = meant[at - 1], meant[at + len(old)]
    if (letter := old + new) in (before, after):  # Doubled, or no longer.
        return letter + old, letter + new
    before, after = before * (before == "^"), after * (after == "$")
    return before + old + after, before + new + after
