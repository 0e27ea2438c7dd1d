"""Writing a path's units as text: seams, capitals and spaces."""

from collections.abc import Callable, Sequence

from keyfst import _native
from keyfst.decoder.personal import PersonalWords
from keyfst.decoder.results import SEAM, Candidate, Kind, Path, Piece
from keyfst.language import Language, upper
from keyfst.lexicon.units import HYPHEN

# A swipe implies a space on each side, except against these marks.
NO_SPACE_AFTER = frozenset("-/'’\"([{„«@#")
NO_SPACE_BEFORE = frozenset("-/'’\")]}»“”.,:;!?…%@")
_WORD_KINDS, _MARK, _SENTENCE_END, _BLANK = (
    Kind.VERBATIM.value,
    Kind.MARK.value,
    Kind.SENTENCE_END.value,
    Kind.BLANK.value,
)


class Writer:
    def __init__(self, language: Language) -> None:
        self._language = language
        rules = language.compounding
        self._hyphenated = frozenset(rules.hyphenated_seams.split() if rules else ())

    def distinct(
        self,
        typing: _native.Typing,
        limit: int,
        sentence_start: bool,
        words: PersonalWords,
        leaders: Sequence[Path] = (),
    ) -> list[Candidate]:
        """The best distinct texts. Paths that the search keeps apart may well be written alike."""
        typed = typing.typed if typing.has_capitals else None
        asked = limit
        while True:
            paths = typing.candidates(asked)
            found: dict[str, Candidate] = {}
            for path in (*leaders, *paths):
                candidate = self.candidate(
                    words.unblocked(path, typing.typed), sentence_start, typed
                )
                found.setdefault(candidate.text, candidate)
                if len(found) == limit:
                    return list(found.values())
            if len(paths) < asked or asked > 30 * limit:
                return list(found.values())
            asked *= 3

    def candidate(
        self, path: Path, sentence_start: bool, typed: Callable[[int, int], str] | None
    ) -> Candidate:
        """`typed` gives what a span of strokes typed, if any of them was shifted."""
        pieces, spatial, language = path
        written: list[str] = []
        previous: Piece | None = None
        for piece in pieces:
            text, kind, spaced, _, first, last = piece
            if kind < _WORD_KINDS:
                if SEAM in text:
                    text = self.join(text.split(SEAM))
                if typed:
                    text = self._as_typed(text, typed(first, last).strip())
                if (sentence_start or kind == Kind.CAPITAL_LITERAL) and text.islower():
                    text = self._language.capitalise(text)
                sentence_start = False
            elif kind != _BLANK:
                sentence_start = kind == _SENTENCE_END or (
                    sentence_start and kind == _MARK and not text.isdigit()
                )
            if previous and not previous[2] and _implies_space(previous, piece):
                text = " " + text
            written.append(text + " " if spaced else text)
            previous = piece
        return Candidate(" ".join("".join(written).split()), spatial, language, pieces, written)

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
            return self._language.capitalise(word)
        return word

    def _as_typed(self, word: str, typed: str) -> str:
        """Capitals that the typist asked for stay, also on a corrected word."""
        if not typed or typed.islower() or not typed.lower().islower():
            return word
        if len(typed) > 1 and typed.isupper():
            return upper(word)
        if typed.lower() == word.lower():
            return typed
        return self._language.capitalise(word) if typed[0].isupper() else word


def _implies_space(left: Piece, right: Piece) -> bool:
    return (
        (left[3] or right[3])
        and not (left[1] > _WORD_KINDS and left[0] in NO_SPACE_AFTER)
        and not (right[1] > _WORD_KINDS and right[0] in NO_SPACE_BEFORE)
    )
