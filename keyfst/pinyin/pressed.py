"""From presses to their graph, so that taps, nine keys and swipes convert as typed letters do."""

import math
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING

from keyfst._native import LONGEST_SPELLING, NONE, UNKNOWN, Kind, Path, Piece, SymbolCosts
from keyfst.decoder.keyboard import Keyboard
from keyfst.editor.presses import Press
from keyfst.errors import InputError
from keyfst.model import Model
from keyfst.pinyin.graph import MAX_CHARACTERS, Edge, Graph, edges_of
from keyfst.pinyin.rules import is_han
from keyfst.pinyin.spelling import Spellings
from keyfst.results import Candidate
from keyfst.text import composed

if TYPE_CHECKING:
    from keyfst.pinyin.speller import Node, Speller, Step

COPYING_COST = 3.0  # Tapped letters that are no pinyin may be slips rather than a Latin word.
PLAINLY_MEANT = 2.5  # A syllable that costs less than this, in nats, has no slip.
_SOME_LETTER = "v"  # For a swipe or a shared key. No address ends in it.
_SEPARATORS = " '’"
# Over the presses' sorts. A space beside pinyin only ends a syllable, and a tapped one may bounce.
_SEPARATING_SPACE = re.compile(r"(?<=a)(?:t+|[t ])(?![\st字])|(?<=[a.])(?:t+|[t ])(?=a)")


@dataclass
class PressGraph(Graph):
    """Its `ends`, and its candidates' spans, count presses."""

    spaces: dict[int, str] = field(default_factory=dict)  # The white space that stays, by press.
    separators: frozenset[int] = frozenset()  # The presses that may only end a syllable.

    @property
    def counted_ends(self) -> Sequence[int]:
        return self.ends

    def node(self, position: int) -> int:
        """The first that so many presses precede."""
        return bisect_left(self.ends, position) + 1 if position else 0

    def position(self, node: int) -> int:
        return self.ends[node - 1] if node else 0

    def after_separators(self, position: int) -> int:
        """A leading part takes the spaces and apostrophes that end its last syllable."""
        while position in self.separators:
            position += 1
        return position

    @cached_property
    def first_syllables(self) -> dict[int, SymbolCosts]:
        """Those that the first presses plainly spell, by where they end: the longest first."""
        found: defaultdict[int, dict[int, float]] = defaultdict(dict)
        for source, target, cost, column, _ in self.edges.until(self._past_first_syllable):
            if column and source == 0 and target == self.node(self.position(target)):
                plain = found[self.after_separators(self.position(target))]
                for number, own in column.below(PLAINLY_MEANT - cost).items():
                    plain[number] = min(cost + own, plain.get(number, math.inf))
        ends = sorted(filter(found.get, found), reverse=True)
        return {end: SymbolCosts(found[end]) for end in ends}

    @property
    def _past_first_syllable(self) -> int:
        return self.node(LONGEST_SPELLING + len(self.separators) + 1)

    def until(self, position: int) -> "PressGraph":
        """The graph of a leading part."""
        last = self.node(position)
        edges = self.edges.until(last)
        syllable = self.first_syllables.get(position)
        copies, ends = self.copies[:last], self.ends[:last]
        return replace(self, edges=edges, copies=copies, ends=ends, syllable=syllable)

    def candidate(self, path: Path) -> Candidate:
        pieces, texts = [], []
        for text, piece in super().candidate(path).parts():
            first, last = self.position(piece.first), self.position(piece.last)
            pieces.append(Piece(piece.text, piece.kind, first, last))
            texts.append(self.spaces.get(first, text) if piece.kind == Kind.VERBATIM else text)
        return Candidate("".join(texts), path.spatial, path.language, pieces, texts)


class PressGraphMaker:
    """Threads may share it. `typed` makes the graph of a text, after a context."""

    def __init__(
        self, model: Model, spellings: Spellings, typed: Callable[[str, str], Graph]
    ) -> None:
        self._model, self._spellings, self._typed = model, spellings, typed

    @cached_property
    def _speller(self) -> "Speller":
        """Only touches need numpy, which would double the time to a first conversion."""
        from keyfst.pinyin.speller import Speller

        return Speller(self._model, self._spellings)

    def graph(self, keyboard: Keyboard, presses: Sequence[Press], context: str) -> PressGraph:
        if len(presses) > MAX_CHARACTERS:
            raise InputError(f"the utterance has over {MAX_CHARACTERS:,} strokes; split it")
        spaces = _kept_spaces(presses)
        typed = self._as_typed(presses, spaces, context)
        touched = [bool(press.points) and at not in spaces for at, press in enumerate(presses)]
        if not any(touched):
            return typed
        steps = list(self._touch_steps(keyboard, presses, touched))
        nodes = {(at, 0) for at in range(len(presses) + 1)}
        nodes.update(node for step in steps for node in step[:2])
        numbers = {node: number for number, node in enumerate(sorted(nodes))}
        edges: list[Edge] = [
            (numbers[source], numbers[target], cost, syllables, NONE)
            for source, target, cost, syllables in steps
        ]
        edges += [(numbers[at, 0], numbers[at + 1, 0], 0, None, NONE) for at in typed.separators]
        edges += _typed_edges(typed, presses, touched, numbers)
        copies = [""] * (len(nodes) - 1)
        for step, copy in enumerate(typed.copies):
            press = presses[at := typed.position(step)]
            copies[numbers[at, 0]] = "" if press.swiped else press.text if press.ambiguous else copy
        ends = [at for at, _ in numbers][1:]
        graph = replace(typed, edges=edges_of(edges), copies=copies, ends=ends)
        graph.abbreviated = graph.plain = False  # The nearest keys say little about that.
        graph.syllable = (
            graph.first_syllables.get(len(presses)) if len(presses) <= LONGEST_SPELLING else None
        )
        return graph

    def _as_typed(
        self, presses: Sequence[Press], spaces: dict[int, str], context: str
    ) -> PressGraph:
        """By the nearest keys. To the models, white space is a pause and a line break a stop."""
        characters = [_SOME_LETTER if p.swiped or p.ambiguous else p.text for p in presses]
        for at, space in spaces.items():
            characters[at] = "，" if space.splitlines() == [space] else "。"
        graph = self.typed(characters, context)
        graph.spaces = spaces
        return graph

    def typed(self, characters: Sequence[str], context: str) -> PressGraph:
        """Of a text, in which each character is a press."""
        text = "".join(characters)
        graph = PressGraph(**vars(self._typed(text, context)))
        if composed(text) != text:  # A letter and its accent were two presses.
            counts = {len(composed(text[:at])): at for at in range(len(text) + 1)}
            graph.ends = [counts.get(end, end) for end in graph.ends]
        if graph.ends:
            graph.ends[-1] = len(characters)
        starts = {0, *graph.ends}
        graph.separators = frozenset(
            at for at, each in enumerate(text) if each in _SEPARATORS and at not in starts
        )
        return graph

    def _touch_steps(
        self, keyboard: Keyboard, presses: Sequence[Press], touched: Sequence[bool]
    ) -> Iterator["Step"]:
        for is_tap, group in groupby(
            range(len(presses)), lambda at: touched[at] and not presses[at].swiped
        ):
            run = list(group)
            if is_tap:
                taps = [presses[at].points or [] for at in run]
                yield from self._speller.taps(keyboard, taps, run[0], run[-1] + 1 == len(presses))
            else:
                for at in filter(touched.__getitem__, run):
                    yield from self._speller.swipe(keyboard, presses[at].points or [], at)


def _kept_spaces(presses: Sequence[Press]) -> dict[int, str]:
    def sort(press: Press) -> str:
        if press.text.isspace():
            return "t" if press.points else " " if press.text == " " else "\n"
        return "字" if is_han(press.text) else "a" if press.swiped or press.text.isalpha() else "."

    sorts = _SEPARATING_SPACE.sub(lambda found: "'" * len(found[0]), "".join(map(sort, presses)))
    return {at: presses[at].text for at, each in enumerate(sorts) if each in "t \n"}


def _typed_edges(
    typed: PressGraph, presses: Sequence[Press], touched: Sequence[bool], numbers: dict["Node", int]
) -> Iterator[Edge]:
    """What the speller knows nothing of: marks, numbers, Latin words, and exact letters."""
    for source, target, cost, syllables, token in typed.edges:
        start, end = typed.position(source), typed.position(target)
        spanned = [at for at in range(start, end) if at not in typed.separators]
        taps = [presses[at] for at in spanned if touched[at]]
        if (syllables and len(taps) == len(spanned)) or any(p.swiped or p.ambiguous for p in taps):
            continue
        if token == UNKNOWN and any(tap.text.islower() for tap in taps):
            cost += COPYING_COST
        yield numbers[start, 0], numbers[end, 0], cost, syllables, token
