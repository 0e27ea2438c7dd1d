"""Cutting compounds into their surface parts, each interfix staying with the part before it."""

from dataclasses import dataclass
from itertools import accumulate, pairwise

from keyfst.lexicon.units import MAX_LETTERS

# Scores are small integers: log odds, in steps of this size.
SCORE_STEP = 0.25
# Each part beyond the second has to be this much better than nothing.
FURTHER_PART_PRICE = 8


@dataclass
class Decompounder:
    """Lower-case parts with their scores. A word is cut where its parts' scores beat its own."""

    modifiers: dict[str, int]  # Parts before the last, in their linked forms.
    heads: dict[str, int]
    wholes: dict[str, int]  # Words that are too common to be what their parts suggest.

    def split(self, word: str) -> list[str]:
        """The parts, which spell the word exactly. A hyphen ends a part."""
        parts = []
        for piece in word.replace("-", "-\0").split("\0"):
            lower = piece.removesuffix("-").lower()
            aligned = len(lower) == len(piece.removesuffix("-"))
            cuts = list(accumulate(map(len, self._split(lower)[:-1]))) if aligned else []
            parts += [piece[start:end] for start, end in pairwise([0, *cuts, len(piece)])]
        return [part for part in parts if part] or [word]

    def _split(self, word: str, linked: bool = False) -> list[str]:
        score, parts = self.best_analysis(word, linked)
        if score <= self.wholes.get(word, 0):
            return [word]
        *first, last = parts
        return [p for part in first for p in self._split(part, True)] + self._split(last, linked)

    def best_analysis(self, word: str, linked: bool = False) -> tuple[float, list[str]]:
        """The best way to read `word` as two or more parts; `linked` if another part follows."""
        best: tuple[float, list[str]] = (float("-inf"), [word])
        if len(word) > MAX_LETTERS:
            return best
        modifiers, lasts = self.modifiers, self.modifiers if linked else self.heads
        openings: dict[int, tuple[int, list[str]]] = {}
        for cut in range(1, len(word)):
            opening = (modifiers[word[:cut]], [word[:cut]]) if word[:cut] in modifiers else None
            for start, (score, parts) in openings.items():
                if (part := word[start:cut]) in modifiers:
                    # The weakest part speaks for the chain, so that more parts are never better.
                    score = min(score, modifiers[part]) - FURTHER_PART_PRICE
                    if opening is None or score > opening[0]:
                        opening = (score, [*parts, part])
            if opening is None:
                continue
            openings[cut] = opening
            if (last := word[cut:]) in lasts and opening[0] + lasts[last] > best[0]:
                best = (opening[0] + lasts[last], [*opening[1], last])
        return best
