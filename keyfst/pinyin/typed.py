"""From what a person typed to its graph: pinyin with or without tones, Latin words and marks."""

import math
import re
from functools import cached_property

from keyfst._native import LetterReader
from keyfst.model import Model
from keyfst.pinyin.context import token_of
from keyfst.pinyin.graph import Graph, checked, fold
from keyfst.pinyin.rules import rules
from keyfst.pinyin.runs import runs
from keyfst.pinyin.spelling import Spellings
from keyfst.spatial.layout import ROW_HEIGHT, Layout

# In nats. A digit may be a tone or a number. As a tone it costs the first, and the second times the
# share of syllables without one.
TONE_COST, LONE_TONE_COST, NEUTRAL_TONE_COST = 1.0, 8.0, 4.0
LONGEST_CODE = 3  # So many letters beside a digit, if they are no pinyin, are as in mp3 or 4k.
NEAR = 1.1  # How many keys away a finger may land.
_TONE_DIGITS = re.compile(r"(?<=[^\W\d_])[0-5](?![.,:]?\d)")
_VOWELS = re.compile("[aeiouv]+")
_SYLLABLE = re.compile("(?:[zcs]h|[^aeiouv ])?[aeiouv]+(?:ng?|r(?![aeiou]))?")  # Roughly.

Run = re.Match[str]


class GraphMaker:
    """Threads may share it."""

    def __init__(self, model: Model, spellings: Spellings) -> None:
        self._model, self._spellings = model, spellings
        self.semicolon_is_key = any(";" in spelling for spelling in spellings.complete)

    @cached_property
    def _reader(self) -> LetterReader:
        spellings = self._spellings
        # In shuangpin nearly every slip spells another syllable, so none is guessed at.
        near = {} if spellings.shuangpin else _near_keys(Layout.load("qwerty"))
        return LetterReader(
            self._model.native, spellings.complete, spellings.initials, spellings.whole, near
        )

    def graph(self, text: str, context: str = "") -> Graph:
        """A space or an apostrophe ends a syllable. Whatever no syllable covers passes through."""
        text, graph, quotes = checked(text), Graph(), None
        found = list(runs(text, self.semicolon_is_key))
        words = [run for run in found if run.lastgroup == "letters"]
        among_initials = any(map(self._is_initial, words))
        for at, run in enumerate(found):
            typed = run[0]
            if run.lastgroup == "letters":
                self._add_letters(graph, run, among_initials, at > 0 and _is_unit(found, at))
                continue
            quotes = quotes or _Quotes(text, context)
            if run.lastgroup == "space" or quotes.is_separator(run):
                if graph.copies:  # Kept for the case that both its neighbours pass through.
                    graph.copies[-1] += " " if typed.isspace() else typed
                    graph.ends[-1] = run.end()
            else:
                written = quotes.written(run) or rules().punctuation.get(typed, typed)
                graph.edges.add_copy(len(graph.copies), token_of(self._model, written))
                graph.copies.append(written)
                graph.ends.append(run.end())
        if len(words) == 1 and words[0].start() == len(text) - len(text.lstrip()):
            toned = bool(_TONE_DIGITS.match(text, words[0].end()))
            if len(graph.copies) == len(words[0][0]) + toned:
                graph.syllable = self._spellings.exact(fold(words[0][0]))
        if not self._spellings.shuangpin:
            initials, syllables = _initials_and_syllables(words)
            graph.plain, graph.abbreviated = initials == 0, initials > max(syllables, 1)
        return graph

    def _add_letters(self, graph: Graph, run: Run, among_initials: bool, is_unit: bool) -> None:
        typed, (start, end) = run[0], run.span()
        opens, closes, lower = start == 0, end == len(run.string), typed.lower()
        self._reader.add_edges(
            graph.edges,
            len(graph.copies),
            fold(typed).encode("ascii", "replace"),
            lower,
            () if typed == lower else [letter.isupper() for letter in typed],
            opens,
            closes,
            among_initials,
            is_unit,
            len(typed) <= LONGEST_CODE and _touches_digit(run),
            math.inf if closes else _tone_cost(run),
        )
        graph.copies += typed
        graph.ends += range(start + 1, end + 1)

    def _is_initial(self, run: Run) -> bool:
        return len(run[0]) == 1 and fold(run[0]) not in self._spellings.whole


def _near_keys(layout: Layout) -> dict[str, str]:
    x, y = layout.to_key_widths
    keys = [key for key in layout.keys if len(key.label) == 1 and key.label.isalpha()]
    return {
        key.label: "".join(
            other.label
            for other in keys
            if abs(other.x - key.x) * x < NEAR and abs(other.y - key.y) * y < NEAR * ROW_HEIGHT
        )
        for key in keys
    }


def _initials_and_syllables(words: list[Run]) -> tuple[int, int]:
    rest, syllables = _SYLLABLE.subn("", fold(" ".join([run[0] for run in words])))
    return len(rest) - rest.count(" "), syllables


def _is_unit(found: list[Run], at: int) -> bool:
    before = [run.lastgroup for run in found[max(at - 2, 0) : at] if run.lastgroup != "space"]
    return before[-1:] == ["number"] and found[at][0].lower() in rules().units.split()


def _touches_digit(run: Run) -> bool:
    neighbours = run.string[run.start() - 1 : run.start()], run.string[run.end() : run.end() + 1]
    return any(map(str.isdigit, neighbours))


def _tone_cost(run: Run) -> float:
    """Of reading the digit after these letters as their tone; infinite if there is none."""
    if not (digit := _TONE_DIGITS.match(run.string, run.end())):
        return math.inf
    toneless = _toneless_share(run.string)
    return TONE_COST + LONE_TONE_COST * toneless + NEUTRAL_TONE_COST * (digit[0] in "05")


def _toneless_share(text: str) -> float:
    syllables = len(_VOWELS.findall(fold(text)))
    return max(1 - len(_TONE_DIGITS.findall(text)) / max(syllables, 1), 0)


class _Quotes:
    """Straight quotes open and close by turns, counting those that the context left open."""

    def __init__(self, text: str, context: str) -> None:
        self._text = text
        self._open = {
            straight: context.rfind(opening) > context.rfind(closing)
            for straight, (opening, closing) in rules().quotes.items()
        }

    def is_separator(self, run: Run) -> bool:
        """An apostrophe after a syllable, unless it closes a quote."""
        before, after = (
            self._text[run.start() - 1 : run.start()],
            self._text[run.end() : run.end() + 1],
        )
        follows = before.isalnum() or before == "'"
        return run[0] in "'’" and follows and (after.isalpha() or not self._open["'"])

    def written(self, run: Run) -> str | None:
        mark = run[0]
        if mark not in self._open:
            return None
        opening, closing = rules().quotes[mark]
        self._open[mark] = not self._open[mark]
        return opening if self._open[mark] else closing
