"""Writing a path's pieces as text: seams, capitals and spaces."""

from functools import cached_property
from typing import TYPE_CHECKING

from msgspec.structs import replace

from keyfst._native import SEAM, Kind, Path, Piece
from keyfst.language import Language
from keyfst.lexicon.units import HYPHEN
from keyfst.results import Candidate
from keyfst.text.casing import Casing, is_held_shift
from keyfst.text.place import REACH, Gap, Place

if TYPE_CHECKING:
    from keyfst.text.spacing import Spacing

# An enum's members are slow to look up for each word.
_CAPITAL_LITERAL, _VERBATIM, _BLANK = Kind.CAPITAL_LITERAL, Kind.VERBATIM, Kind.BLANK
_NEVER, _FOR_SWIPE, _OWED = Gap.NEVER, Gap.FOR_SWIPE, Gap.OWED


class Writer:
    def __init__(self, language: Language) -> None:
        self._language, self.casing = language, Casing(language)
        rules = language.compounding
        self._hyphenated = frozenset(rules.hyphenated_seams.split() if rules else ())
        self._no_triples = bool(rules and rules.no_triple_letters)
        self._elisions = frozenset(language.elisions.split())

    @cached_property
    def _spacing(self) -> "Spacing":
        """Words alone, as most logs hold, are written without importing the tokeniser."""
        from keyfst.text.spacing import Spacing

        return Spacing(self._language)

    def candidate(self, path: Path, place: Place) -> Candidate:
        pieces = path.pieces
        written = self._write(pieces, place)[0]
        text = "".join(written)
        if pieces and pieces[-1].spaced and not (pieces[-1].kind is _BLANK and pieces[-1].kept):
            text = text.removesuffix(" ")
        return Candidate(text, path.spatial, path.language, pieces, written)

    def place_after(self, pieces: list[Piece], place: Place) -> Place:
        written, gap = self._write(pieces, place)
        return Place(_before(place, written), gap)

    def join(self, parts: list[str]) -> str:
        """A compound takes its case from its last part."""
        if parts[0] in self._elisions:
            return parts[0] + (self.join(parts[1:]) if parts[2:] else parts[1])
        word = ""
        for part in parts:
            seam = word[-1:] + part[:1].lower()
            if word and part != HYPHEN and (seam in self._hyphenated or word[-2:].isupper()):
                word += HYPHEN
            elif self._no_triples and word[-2:] == 2 * seam[1:]:
                word = word[:-1]
            word += part[:1].lower() + part[1:] if word and part[1:].islower() else part
        last = parts[-1]
        if last[0].isupper() or (last == HYPHEN and self._language.capital_nouns):
            return self.casing.capitalise(word)
        return word

    def _write(self, pieces: list[Piece], place: Place) -> tuple[list[str], Gap]:
        """Each piece's text, with any space that is supplied before it or typed after it."""
        written: list[str] = []
        gap, may_open, elisions = place.gap, True, self._elisions
        for piece in pieces:
            if elisions and piece.text in elisions:
                following = pieces[len(written) + 1 : len(written) + 2]
                piece = self._elided(piece, following, _before(place, written))
            text, kind = piece.text, piece.kind
            if kind is _VERBATIM:
                before = _before(place, written)
                text, gap, may_open = self._spacing.write(text, before, gap, may_open, piece.swiped)
            elif kind is _BLANK:
                # A second tap on the space bar is a bounce, unless it was plainly meant.
                stray = not piece.kept and not _before(place, written[-1:])[-1:].strip()
                text, gap = " " * (not stray), _NEVER
            else:
                if SEAM in text:
                    text = self.join(text.split(SEAM))
                typed = piece.typed.rstrip()
                if piece.kept or not (typed.islower() and typed.isalpha()):
                    text = self._as_typed(text, typed, piece)
                if kind is _CAPITAL_LITERAL and text.islower() and self._guesses_case(piece):
                    text = self.casing.capitalise(text)
                space = " " if gap is _OWED or (gap is _FOR_SWIPE and piece.swiped) else ""
                if may_open:
                    before, may_open = _before(place, written) + space, False
                    if self._is_small(text) and (
                        not before or self._spacing.opens_sentence(before)
                    ):
                        text = self.casing.capitalise(text)
                if piece.spaced:
                    text, gap = f"{space}{text} ", _NEVER
                elif elisions and piece.text in elisions:
                    text, gap = space + text, _NEVER
                else:
                    text, gap = space + text, _OWED if piece.swiped else _FOR_SWIPE
            written.append(text)
        return written, gap

    def _is_small(self, word: str) -> bool:
        """Whether it starts a sentence with a capital: iPhone does not, but l'Italie does."""
        head, apostrophe, _ = word.partition("'")
        return word.islower() or head + apostrophe in self._elisions

    def _elided(self, piece: Piece, following: list[Piece], before: str) -> Piece:
        """A word such as l', with no apostrophe typed, either joins the next word or goes without.

        The m of `5 m à` and the C of `vitamine C est` join none.
        """
        typed = piece.typed.strip()
        if not typed or typed[-1] in "'’" or (piece.swiped and not following):
            return piece
        is_letter = piece.spaced and (
            before.rstrip()[-1:].isdigit()
            or (typed.isupper() and not self._spacing.opens_sentence(before))
        )
        if following and self._language.elides_before(following[0].text) and not is_letter:
            return replace(piece, spaced=False, kept=False)
        return replace(piece, text=piece.text[:-1])

    def _guesses_case(self, piece: Piece) -> bool:
        """Letters alone say too little against a careful typist, unless nouns have capitals."""
        return len(piece.text) > 1 and (self._language.capital_nouns or not piece.careful)

    def _as_typed(self, word: str, typed: str, piece: Piece) -> str:
        """What the typist asked for stays: capitals, apostrophes, and any word that was meant."""
        if "’" in typed:
            word = word.replace("'", "’")
        if piece.kept and len(typed) == 1:
            return self.casing.lone_letter(word, typed) if typed.islower() else typed
        if piece.kept and self.casing.lower(word) != self.casing.lower(typed):
            return typed
        if piece.careful and " " in typed and len(word) < len(typed) - typed.count(" "):
            return typed  # Two words may become one, but neither may vanish.
        if piece.kind is Kind.WORD and not piece.kept and is_held_shift(typed):
            return self.casing.capitalise(word)
        return self.casing.as_typed(word, typed)


def _before(place: Place, written: list[str]) -> str:
    return (place.before + "".join(written[-REACH // 4 :]))[-REACH:]
