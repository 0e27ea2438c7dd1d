"""Capitals."""

from collections.abc import Callable

from keyfst.language import Language


class Casing:
    def __init__(self, language: Language) -> None:
        self._capitals = str.maketrans(language.capitals)
        self._digraphs = language.capital_digraphs
        self._letter_words = language.letter_words.split()
        # Turkish pairs İ with i. But Greek only drops the accent of ά where all is in capitals,
        # and Α is still the capital of α.
        paired = {
            small: capital
            for small, capital in language.capitals.items()
            if len(capital) == 1 and self.upper(capital.lower()) != capital
        }
        self._initials = str.maketrans(paired)
        smalls = str.maketrans({capital: small for small, capital in paired.items()})
        self.lower: Callable[[str], str] = (
            (lambda text: text.translate(smalls).lower()) if smalls else str.lower
        )

    def upper(self, text: str) -> str:
        return text.translate(self._capitals).upper()

    def capitalise(self, word: str) -> str:
        """A letter stays small if its capital would be another letter's, as with the µ of µs."""
        first = word[: 2 if word.startswith(self._digraphs) else 1]
        capital = first.translate(self._initials).upper()
        return capital + word[len(first) :] if self.lower(capital) == first else word

    def shifted(self, letter: str) -> str:
        """What shift makes of a letter."""
        capital = self.capitalise(letter)
        return self.upper(letter) if capital.islower() else capital

    def forms(self, word: str) -> list[str]:
        """As it is, in lower case, capitalised, and in capitals."""
        lower = self.lower(word)
        capitalised = (lower[:1].translate(self._initials) + lower[1:]).capitalize()
        return list(
            dict.fromkeys((word, lower, capitalised, word.translate(self._initials).upper()))
        )

    def as_typed(self, word: str, typed: str) -> str:
        """`word` with the capitals that the typist asked for, also where it is a correction."""
        if typed == typed.lower():
            return word
        if len(typed) > 1 and typed.isupper():
            return self.upper(word)
        if self.lower(typed) == self.lower(word):
            return typed
        return self.capitalise(word) if typed[0].isupper() else word

    def lone_letter(self, word: str, typed: str) -> str:
        """A letter on its own gets a capital only if that makes it a word."""
        return word if word in self._letter_words else typed


def folded(text: str) -> str:
    """Lower case, where the language is not known. A capital's dot becomes no accent."""
    return text.lower().replace("i\N{COMBINING DOT ABOVE}", "i")


def is_held_shift(typed: str) -> bool:
    """Whether shift was held a letter too long, as in THanks but not in PCs."""
    return len(typed) > 3 and typed[:2].isupper() and typed[:2].isalpha() and typed[2:].islower()
