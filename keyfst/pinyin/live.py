"""Reading a stream's pending letters as pinyin."""

import math
from typing import Protocol, Self

from keyfst._native import Kind, Piece
from keyfst.decoder.keyboard import Keyboard
from keyfst.editor.presses import Presses, typed_text
from keyfst.editor.suggestions import Suggestion, distinct, with_confidence
from keyfst.model import Model
from keyfst.pinyin.phrases import PersonalPhrases
from keyfst.results import Candidate, Result
from keyfst.spatial.layout import Layout
from keyfst.spatial.parameters import Parameters
from keyfst.text.place import Place

WHOLE_CANDIDATES = 3  # Before those for a leading part.


class Converting(Protocol):
    model: Model
    words: PersonalPhrases

    def convert(self, pinyin: str, context: str, nbest: int) -> Result: ...

    def leading(self, pinyin: str, context: str, nbest: int) -> list[tuple[str, int]]: ...


class PinyinReader:
    """The `Reader` of pinyin. A suggestion may be for the first syllables alone."""

    max_pending, usual_suggestions = 200, 10

    def __init__(self, converter: Converting, keyboard: Keyboard | None = None) -> None:
        model = converter.model
        self._converter, self.language = converter, model.language
        self.keyboard = keyboard or Keyboard(
            model, Layout.load(model.language.layout), Parameters.load()
        )
        self._letters = self._context = ""
        self._followed: tuple[str, str, object] | None = None
        self._best: Candidate | None = None

    def fresh(self) -> Self:
        return type(self)(self._converter, self.keyboard)

    def follow(self, presses: Presses, place: Place) -> None:
        followed = typed_text(presses.items), place.before, self._converter.words.vocabulary()
        if followed != self._followed:
            self._followed, self._best = followed, None
            self._letters, self._context, _ = followed

    def readings(self, limit: int) -> list[Candidate]:
        """The first stays the same, however many are asked for."""
        found = self._converter.convert(self._letters, self._context, limit).candidates
        self._best = best = self._best or found[0]
        return [best, *(candidate for candidate in found if candidate.text != best.text)][:limit]

    def literal(self) -> str:
        return self._letters.strip()

    def suggestions(self, limit: int, finished: bool = False) -> list[Suggestion]:
        """The best conversions of all pending letters, some of a leading part, then the rest."""
        whole = with_confidence(
            [(Suggestion(c.text, "correction", candidate=c), c.cost) for c in self.readings(limit)]
        )
        parts = self._converter.leading(self._letters, self._context, 2)
        leading = [
            Suggestion(text, "correction", end=end)
            for text, end in parts
            if end < len(self._letters)
        ]
        return distinct(
            [*whole[:WHOLE_CANDIDATES], *leading[-math.ceil(limit / 2) :], *whole], limit
        )

    def written(self, choice: Suggestion | None = None) -> Candidate:
        text = (
            choice.text if choice else (self._best or self.readings(self.usual_suggestions)[0]).text
        )
        end = len(self._letters) if choice is None or choice.end is None else choice.end
        return Candidate(text, 0, 0, [Piece(text, Kind.VERBATIM, 0, end)], [text])
