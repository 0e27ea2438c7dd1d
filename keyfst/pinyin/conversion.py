"""All that can be offered for some pending presses, in the order of a candidate list."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import takewhile
from typing import TYPE_CHECKING, Generic, TypeVar, cast

from keyfst._native import Kind
from keyfst.editor.suggestions import Suggestion, with_confidence
from keyfst.pinyin.lessons import Phrase
from keyfst.pinyin.listing import joined
from keyfst.pinyin.parts import Spelled, spelled
from keyfst.pinyin.pressed import PressGraph
from keyfst.results import MAX_CANDIDATES, Candidate

if TYPE_CHECKING:
    from keyfst.pinyin.converter import Converter

# The first page: so many conversions of everything, then of leading parts, then more of everything.
PAGE, WHOLE_FIRST, LEADING_FIRST = 10, 3, 5
LEADING_CHARACTERS, FIRST_OF_EACH_PART = 4, 2
DEPTH = 100  # How many readings are searched for further words.

Pressed = TypeVar("Pressed")  # A press, or a character of a typed text.


class Conversion(Generic[Pressed]):
    """The readings of some presses. Each is worked out when it is first asked for."""

    def __init__(
        self,
        converter: "Converter",
        graph_of: Callable[[Sequence[Pressed], str], PressGraph],
        presses: Sequence[Pressed],
        context: str,
    ) -> None:
        self._converter, self._graph_of, self._context = converter, graph_of, context
        self._presses, self._size = presses, len(presses)
        self.graph = graph_of(presses, context)

    @cached_property
    def page(self) -> list[Candidate]:
        return self._converter.convert_graph(self.graph, self._context, PAGE).candidates

    @cached_property
    def opening(self) -> tuple[Candidate, int]:
        """The marks, numbers and Latin words that the best reading starts with, and their end."""
        parts = list(takewhile(lambda part: part[1].kind == Kind.VERBATIM, self.page[0].parts()))
        texts, pieces = [text for text, _ in parts], [piece for _, piece in parts]
        end = self.graph.after_separators(pieces[-1].last) if pieces else 0
        return Candidate("".join(texts), 0, 0, pieces, texts), end

    def readings(self, limit: int) -> list[Candidate]:
        """The first page stays the same, however many are asked for."""
        found = {candidate.text: candidate for candidate in self.page}
        if limit > PAGE:
            depth = min(limit, MAX_CANDIDATES)
            for more in self._converter.convert_graph(self.graph, self._context, depth).candidates:
                found.setdefault(more.text, more)
        return list(found.values())[:limit]

    def suggestions(self, limit: int) -> Iterator[Suggestion]:
        """With repeats. After the first page come all words, the longest first."""
        whole = with_confidence([(self._offer(c, self._size), c.cost) for c in self.page])
        yield from whole[:WHOLE_FIRST]
        yield from self._first_parts()
        yield from whole[WHOLE_FIRST:]
        yield from self._all_parts()
        yield from (self._offer(candidate, self._size) for candidate in self.readings(limit))

    def leading(self, limit: int) -> list[tuple[str, int]]:
        """So many texts for each of the first few characters' ends, the last first, and the end."""
        found: dict[str, int] = {}
        for end in self._character_ends:
            for part in self._converter.first_pass(self.graph.until(end), self._context, limit):
                found.setdefault(part.text, end)
        return list(found.items())

    def phrase(self, text: str, span: tuple[int, int]) -> Phrase:
        return Phrase(text, " ".join(each.syllable for each in self._spelled(text, span)))

    def _spelled(self, text: str, span: tuple[int, int]) -> tuple[Spelled, ...]:
        return spelled(self.graph, text, span, self._converter.model)

    def _first_parts(self) -> list[Suggestion]:
        if self._rest:
            return list(map(self._after_opening, self._rest._first_parts()))
        ends = self._leading_ends
        found = [s for end in ends for s in self._words(end, PAGE)[:FIRST_OF_EACH_PART]]
        return found[-LEADING_FIRST:]

    def _all_parts(self) -> Iterator[Suggestion]:
        if self._rest:
            yield from map(self._after_opening, self._rest._all_parts())
        syllables = self.graph.first_syllables
        for end in dict.fromkeys([self._size, *self._leading_ends, *syllables]):
            yield from self._words(end, MAX_CANDIDATES if end in syllables else DEPTH)

    @cached_property
    def _rest(self) -> "Conversion[Pressed] | None":
        """Of what follows the opening, if there are both."""
        opening, start = self.opening
        if not 0 < start < self._size:
            return None
        presses, context = self._presses[start:], self._context + opening.text
        return Conversion(self._converter, self._graph_of, presses, context)

    def _after_opening(self, part: Suggestion) -> Suggestion:
        opening, start = self.opening
        [both] = joined([(0, [opening]), (start, [cast(Candidate, part.candidate)])], 1)
        return self._offer(both, self._size if part.end is None else start + part.end)

    @property
    def _leading_ends(self) -> list[int]:
        return [end for end in self._character_ends if end < self._size]

    @cached_property
    def _character_ends(self) -> list[int]:
        """Where the best reading's first few characters end, the last of them first."""
        text = ""
        ends: list[int] = []
        for written, piece in self.page[0].parts():
            if piece.kind == Kind.VERBATIM or len(text) >= LEADING_CHARACTERS:
                break
            text, ends = text + written, [*ends, piece.last]
        if ends and (found := self._spelled(text, (0, ends[-1]))):
            ends = [each.end for each in found[:LEADING_CHARACTERS]]
        return sorted({self.graph.after_separators(end) for end in ends} - {0}, reverse=True)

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
