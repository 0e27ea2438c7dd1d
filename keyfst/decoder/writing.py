"""Writing a path's units as text: seams, capitals and spaces."""

from keyfst.decoder.results import Candidate
from keyfst.language import Language
from keyfst.lexicon.units import HYPHEN
from keyfst.paths import SEAM, Kind, Path, Piece
from keyfst.text.casing import Casing

# A swipe implies a space on each side, except against these marks.
NO_SPACE_AFTER = frozenset("-/'’\"([{„«@#")
NO_SPACE_BEFORE = frozenset("-/'’\")]}»“”.,:;!?…%@")
# Plain integers, since an enum's members are slow to look up for each word.
_CAPITAL_LITERAL, _VERBATIM = Kind.CAPITAL_LITERAL.value, Kind.VERBATIM.value


class Writer:
    def __init__(self, language: Language) -> None:
        self._language, self.casing = language, Casing(language)
        rules = language.compounding
        self._hyphenated = frozenset(rules.hyphenated_seams.split() if rules else ())

    def candidate(self, path: Path, sentence_start: bool) -> Candidate:
        written: list[str] = []
        unspaced: Piece | None = None  # The piece before, unless a space follows it.
        for piece in path.pieces:
            text, kind = piece.text, piece.kind
            if kind < _VERBATIM:
                if SEAM in text:
                    text = self.join(text.split(SEAM))
                if not piece.typed.islower():
                    text = self._as_typed(text, piece.typed.strip())
                if (sentence_start or kind == _CAPITAL_LITERAL) and text.islower():
                    text = self.casing.capitalise(text)
                sentence_start = False
            elif kind != Kind.BLANK:
                sentence_start = kind == Kind.SENTENCE_END or (
                    sentence_start and kind == Kind.MARK and not text.isdigit()
                )
            if unspaced is not None and _implies_space(unspaced, piece):
                text = " " + text
            written.append(text + " " if piece.spaced else text)
            unspaced = None if piece.spaced else piece
        text = " ".join("".join(written).split())
        return Candidate(text, path.spatial, path.language, path.pieces, written)

    def join(self, parts: list[str]) -> str:
        """A compound takes its case from its last part."""
        word = ""
        for part in parts:
            seam = word[-1:] + part[:1].lower()
            if word and part != HYPHEN and (seam in self._hyphenated or word[-2:].isupper()):
                word += HYPHEN
            word += part[:1].lower() + part[1:] if word and part[1:].islower() else part
        last = parts[-1]
        if last[0].isupper() or (last == HYPHEN and self._language.capital_nouns):
            return self.casing.capitalise(word)
        return word

    def _as_typed(self, word: str, typed: str) -> str:
        """Capitals that the typist asked for stay, also on a corrected word."""
        if typed == typed.lower():
            return word
        if len(typed) > 1 and typed.isupper():
            return self.casing.upper(word)
        if typed.lower() == word.lower():
            return typed
        return self.casing.capitalise(word) if typed[0].isupper() else word


def _implies_space(left: Piece, right: Piece) -> bool:
    return (
        (left.swiped or right.swiped)
        and not (left.kind > _VERBATIM and left.text in NO_SPACE_AFTER)
        and not (right.kind > _VERBATIM and right.text in NO_SPACE_BEFORE)
    )
