"""Reading a stream's pending presses as pinyin."""

from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING, Self

from keyfst import files
from keyfst._native import Kind, Piece
from keyfst.decoder.keyboard import Keyboard
from keyfst.editor.presses import Press, Presses, typed_text
from keyfst.editor.reader import Lesson
from keyfst.editor.suggestions import Suggestion, distinct
from keyfst.pinyin.conversion import PAGE, Conversion
from keyfst.pinyin.lessons import Phrase, PhraseLesson
from keyfst.pinyin.prediction import predictions
from keyfst.results import Candidate
from keyfst.spatial.layout import Layout
from keyfst.spatial.parameters import Parameters
from keyfst.text.place import Place

if TYPE_CHECKING:
    from keyfst.pinyin.converter import Converter


class PinyinReader:
    """The `LearningReader` of pinyin. A suggestion may be for the first syllables alone."""

    max_pending, usual_suggestions = 200, PAGE

    def __init__(self, converter: "Converter", keyboard: Keyboard) -> None:
        self._converter, self.keyboard = converter.for_one_typist(), keyboard
        self.language = converter.model.language
        self._presses: list[Press] = []
        self._context = ""
        self._vocabulary: object = None
        self._known: Conversion[Press] | None = None

    @classmethod
    def on(cls, layout: files.StrPath | Layout | None, converter: "Converter") -> Self:
        """By default, on the model's usual layout."""
        model = converter.model
        keys = Layout.load(layout or model.layout)
        return cls(converter, Keyboard(model, keys, Parameters.load()))

    def fresh(self) -> Self:
        return type(self)(self._converter, self.keyboard)

    def follow(self, presses: Presses, place: Place) -> None:
        followed = list(presses.items), place.before, self._converter.words.vocabulary()
        if followed != (self._presses, self._context, self._vocabulary):
            self._known = None
        if place.before != self._context or not presses.items:
            self._converter = self._converter.for_one_typist()  # The GPT's work is of no more use.
        self._presses, self._context, self._vocabulary = followed

    def readings(self, limit: int) -> list[Candidate]:
        return self._conversion.readings(limit)

    def literal(self) -> str:
        """Swipes and shared keys spell nothing by themselves, so their best reading does."""
        if not any(press.swiped or press.ambiguous for press in self._presses):
            return typed_text(self._presses).strip()
        conversion, parts = self._conversion, []
        # One swipe may hold several words, so those in a row are spelled together.
        for _, run in groupby(conversion.page[0].words, lambda word: bool(word.units)):
            words = list(run)
            text, span = "".join(word.text for word in words), (words[0].span[0], words[-1].span[1])
            parts.append(conversion.phrase(text, span).reading or text)
        return " ".join(parts)

    def suggestions(self, limit: int, finished: bool = False) -> list[Suggestion]:
        if self._presses:
            return distinct(self._conversion.suggestions(limit), limit)
        if not self._context.strip():
            return []
        return predictions(self.keyboard, self._converter.words, self._context)[:limit]

    def written(self, choice: Suggestion | None = None) -> Candidate:
        """Spaces at either end are pieces of their own, since a word's piece holds only one."""
        text, end = (choice or self._conversion.page[0]).text, self._end(choice)
        core, first = text.strip(" "), len(text) - len(text.lstrip(" "))
        last = end - (len(text) - first - len(core))
        parts = (text[:first], 0, first), (core, first, last), (" " * (end - last), last, end)
        pieces = [Piece(part, Kind.VERBATIM, start, stop) for part, start, stop in parts if part]
        return Candidate(text, 0, 0, pieces, [piece.text for piece in pieces])

    def lesson(self, choice: Suggestion | None, last: Lesson | None) -> Lesson | None:
        """A choice is learned; a commit only as the last part of a phrase."""
        if (dictionary := self._converter.words.dictionary) is None:
            return None
        presses, end, text = self._presses, self._end(choice), self.written(choice).text
        before, so_far = last if isinstance(last, PhraseLesson) else None, Phrase(text, "")
        if presses:
            opening, start = self._conversion.opening
            if start:
                before, so_far = None, Phrase(text.removeprefix(opening.text), "")
            if so_far.is_learnable:
                so_far = self._conversion.phrase(so_far.text, (start, end))
        phrases = self._chosen(choice, so_far) if choice and presses else []
        pair = (before.so_far.text, text) if before and choice else None
        if before and presses and presses[0] is before.following:
            so_far, pair = before.so_far.followed_by(so_far), None
            is_finished = end == len(presses) or not _spells(presses[end])
            phrases += [so_far] * is_finished
        return PhraseLesson(dictionary, phrases, pair, so_far, next(iter(presses[end:]), None))

    @property
    def _conversion(self) -> Conversion[Press]:
        if self._known is None:
            graph_of = partial(self._converter.pressed.graph, self.keyboard)
            self._known = Conversion(self._converter, graph_of, self._presses, self._context)
        return self._known

    def _end(self, choice: Suggestion | None) -> int:
        size = len(self._presses)
        return size if choice is None or choice.end is None else min(choice.end, size)

    def _chosen(self, choice: Suggestion, whole: Phrase) -> list[Phrase]:
        """Several words that the best reading has anyway are no phrase of the typist's own."""
        best = self._conversion.page[0]
        words = choice.candidate.words if choice.candidate else []
        if whole.is_learnable:
            is_plain = words == best.words[: len(words)]
            return [] if is_plain and whole.text not in (w.text for w in words) else [whole]
        new = [word for word in words if word not in best.words]
        return [self._conversion.phrase(word.text, word.span) for word in new]


def _spells(press: Press) -> bool:
    return press.swiped or press.text.isalpha()
