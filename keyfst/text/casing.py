"""Capitals."""

from keyfst.language import Language


class Casing:
    def __init__(self, language: Language) -> None:
        self._capitals = str.maketrans(language.capitals)
        self._digraphs = language.capital_digraphs
        self._letter_words = language.letter_words.split()

    def upper(self, text: str) -> str:
        return text.translate(self._capitals).upper()

    def capitalise(self, word: str) -> str:
        """A letter stays small if its capital would be another letter's, as with the µ of µs."""
        first = word[: 2 if word.startswith(self._digraphs) else 1]
        capital = first.upper()
        return capital + word[len(first) :] if capital.lower() == first else word

    def as_typed(self, word: str, typed: str) -> str:
        """`word` with the capitals that the typist asked for, also where it is a correction."""
        if typed == typed.lower():
            return word
        if len(typed) > 1 and typed.isupper():
            return self.upper(word)
        if typed.lower() == word.lower():
            return typed
        return self.capitalise(word) if typed[0].isupper() else word

    def lone_letter(self, word: str, typed: str) -> str:
        """A letter on its own gets a capital only if that makes it a word."""
        return word if word in self._letter_words else typed


def is_held_shift(typed: str) -> bool:
    """Whether shift was held a letter too long, as in THanks but not in PCs."""
    return len(typed) > 3 and typed[:2].isupper() and typed[:2].isalpha() and typed[2:].islower()
