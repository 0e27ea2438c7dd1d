"""Reading a stream's pending presses as pinyin."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Self

from keyfst import files
from keyfst._native import Kind, Piece
from keyfst.decoder.keyboard import Keyboard
from keyfst.editor.presses import Press, Presses, typed_text
from keyfst.editor.reader import Lesson
from keyfst.editor.suggestions import Suggestion, distinct, with_confidence
from keyfst.pinyin.lessons import Phrase, PhraseLesson
from keyfst.pinyin.parts import Spelled, spelled
from keyfst.pinyin.prediction import predictions
from keyfst.pinyin.pressed import PressGraph
from keyfst.results import MAX_CANDIDATES, Candidate
from keyfst.spatial.layout import Layout
from keyfst.spatial.parameters import Parameters
from keyfst.text.place import Place

if TYPE_CHECKING:
    from keyfst.pinyin.converter import Converter

# The first page: so many conversions of everything, then of leading parts, then more of everything.
PAGE, WHOLE_FIRST, LEADING_FIRST = 10, 3, 5
LEADING_CHARACTERS, FIRST_OF_EACH_PART = 4, 2
DEPTH = 100  # How many readings are searched for further words.


class Conversion:
    """The readings of some presses. Each is worked out when it is first asked for."""

    def __init__(self, converter: "Converter", graph: PressGraph, context: str) -> None:
        self._converter, self.graph, self._context = converter, graph, context
        self._size = graph.position(len(graph.copies))

    @cached_property
    def page(self) -> list[Candidate]:
        return self._converter.convert_graph(self.graph, self._context, PAGE).candidates

    def readings(self, limit: int) -> list[Candidate]:
        """The first page stays the same, however many are asked for."""
        found = {candidate.text: candidate for candidate in self.page}
        if limit > PAGE:
            for more in self._converter.convert_graph(self.graph, self._context, limit).candidates:
                found.setdefault(more.text, more)
        return list(found.values())[:limit]

    def suggestions(self, limit: int) -> Iterator[Suggestion]:
        """With repeats. After the first page come all words, the longest first."""
        whole = with_confidence([(self._offer(c, self._size), c.cost) for c in self.page])
        yield from whole[:WHOLE_FIRST]
        ends = self._leading_ends()
        leading = [s for end in ends for s in self._words(end, PAGE)[:FIRST_OF_EACH_PART]]
        yield from leading[-LEADING_FIRST:]
        yield from whole[WHOLE_FIRST:]
        for end in dict.fromkeys([self._size, *ends, *self.graph.first_syllables]):
            is_syllable = end in self.graph.first_syllables
            yield from self._words(end, MAX_CANDIDATES if is_syllable else DEPTH)
        yield from (self._offer(candidate, self._size) for candidate in self.readings(limit))

    def phrase(self, text: str, span: tuple[int, int]) -> Phrase:
        return Phrase(text, " ".join(each.syllable for each in self._spelled(text, span)))

    def _spelled(self, text: str, span: tuple[int, int]) -> tuple[Spelled, ...]:
        return spelled(self.graph, text, span, self._converter.words.characters)

    def _leading_ends(self) -> list[int]:
        """Where the best reading's first few characters end, the last of them first."""
        text = ""
        ends: list[int] = []
        for written, piece in self.page[0].parts():
            if piece.kind == Kind.VERBATIM or len(text) >= LEADING_CHARACTERS:
                break
            text, ends = text + written, [*ends, piece.last]
        if ends and (found := self._spelled(text, (0, ends[-1]))):
            ends = [each.end for each in found[:LEADING_CHARACTERS]]
        return sorted({self.graph.after_separators(end) for end in ends} - {0, self._size})[::-1]

    def _words(self, end: int, depth: int) -> list[Suggestion]:
        """For the presses up to `end`. Several words only count if the best reading has them."""
        found = self._converter.first_pass(self.graph.until(end), self._context, depth)
        best = self.page[0].words
        return [
            self._offer(candidate, end)
            for candidate in found
            if len(words := candidate.words) == 1 or words == best[: len(words)]
        ]

    def _offer(self, candidate: Candidate, end: int) -> Suggestion:
        leaves = end if end < self._size else None
        return Suggestion(candidate.text, "correction", end=leaves, candidate=candidate)


class PinyinReader:
    """The `LearningReader` of pinyin. A suggestion may be for the first syllables alone."""

    max_pending, usual_suggestions = 200, PAGE

    def __init__(self, converter: "Converter", keyboard: Keyboard) -> None:
        self._converter, self.keyboard = converter, keyboard
        self.language = converter.model.language
        self._presses: list[Press] = []
        self._context = ""
        self._vocabulary: object = None
        self._known: Conversion | None = None

    @classmethod
    def on(cls, layout: files.StrPath | Layout | None, converter: "Converter") -> Self:
        """By default, on the model's usual layout."""
        model = converter.model
        keys = Layout.load(layout or model.language.layout)
        return cls(converter, Keyboard(model, keys, Parameters.load()))

    def fresh(self) -> Self:
        return type(self)(self._converter, self.keyboard)

    def follow(self, presses: Presses, place: Place) -> None:
        followed = list(presses.items), place.before, self._converter.words.vocabulary()
        if followed != (self._presses, self._context, self._vocabulary):
            self._known = None
        self._presses, self._context, self._vocabulary = followed

    def readings(self, limit: int) -> list[Candidate]:
        return self._conversion.readings(limit)

    def literal(self) -> str:
        """Swipes and shared keys spell nothing by themselves, so their best reading does."""
        if any(press.swiped or press.ambiguous for press in self._presses):
            conversion = self._conversion
            words = conversion.page[0].words
            return " ".join(conversion.phrase(w.text, w.span).reading or w.text for w in words)
        return typed_text(self._presses).strip()

    def suggestions(self, limit: int, finished: bool = False) -> list[Suggestion]:
        if self._presses:
            return distinct(self._conversion.suggestions(limit), limit)
        if not self._context.strip():
            return []
        return predictions(self.keyboard, self._converter.words, self._context)[:limit]

    def written(self, choice: Suggestion | None = None) -> Candidate:
        text = (choice or self._conversion.page[0]).text
        return Candidate(text, 0, 0, [Piece(text, Kind.VERBATIM, 0, self._end(choice))], [text])

    def lesson(self, choice: Suggestion | None, last: Lesson | None) -> Lesson | None:
        """A choice is learned; a commit only as the last part of a phrase."""
        if (dictionary := self._converter.words.dictionary) is None:
            return None
        presses, end, text = self._presses, self._end(choice), self.written(choice).text
        before = last if isinstance(last, PhraseLesson) else None
        so_far = Phrase(text, "")
        if presses and so_far.is_learnable:
            so_far = self._conversion.phrase(text, (0, end))
        phrases = self._chosen(choice, so_far) if choice and presses else []
        pair = (before.so_far.text, text) if before and choice else None
        if before and presses and presses[0] is before.following:
            so_far, pair = before.so_far.followed_by(so_far), None
            phrases += [so_far] * (end == len(presses))
        return PhraseLesson(dictionary, phrases, pair, so_far, next(iter(presses[end:]), None))

    @property
    def _conversion(self) -> Conversion:
        if self._known is None:
            graph = self._converter.pressed.graph(self.keyboard, self._presses, self._context)
            self._known = Conversion(self._converter, graph, self._context)
        return self._known

    def _end(self, choice: Suggestion | None) -> int:
        size = len(self._presses)
        return size if choice is None or choice.end is None else min(choice.end, size)

    def _chosen(self, choice: Suggestion, whole: Phrase) -> list[Phrase]:
        """Several words that the best reading has anyway are no phrase of the typist's own."""
        best = self._conversion.page[0]
        words = choice.candidate.words if choice.candidate else []
        if whole.is_learnable:
            return [] if len(words) > 1 and best.text.startswith(whole.text) else [whole]
        new = [word for word in words if word not in best.words]
        return [self._conversion.phrase(word.text, word.span) for word in new]
