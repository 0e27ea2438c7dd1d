"""From what a person typed to its graph: pinyin with or without tones, Latin words and marks."""

import re
from collections.abc import Iterator

from keyfst._native import NONE, UNKNOWN
from keyfst.model import Model
from keyfst.pinyin.context import token_of
from keyfst.pinyin.graph import Edge, Graph, checked, fold
from keyfst.pinyin.latin import LatinWords
from keyfst.pinyin.rules import rules
from keyfst.pinyin.runs import runs
from keyfst.pinyin.spelling import LONGEST, Spellings

# In nats. Copying a letter through, where no syllable starts with it.
STRAY_LETTER_COST = 6.0
# Reading letters as pinyin that look Latin: a syllable with a capital, and anything less than one.
CAPITAL_COST, UNLIKELY_COST = 3.0, 9.0
# A digit may be a tone or a number. As a tone it costs this, times the share of syllables without.
TONE_COST, LONE_TONE_COST, NEUTRAL_TONE_COST = 1.0, 8.0, 4.0
LONGEST_CODE = 3  # So many letters beside a digit, if they are no pinyin, are as in mp3 or 4k.
_TONE_DIGITS = re.compile(r"(?<=[^\W\d_])[0-5](?![.,:]?\d)")
_ACCENT = re.compile("[^A-Za-zÜü;]")
_VOWELS = re.compile("[aeiouv]+")

Run = re.Match[str]


class GraphMaker:
    """Threads may share it."""

    def __init__(self, model: Model, spellings: Spellings) -> None:
        self._model, self._spellings = model, spellings
        self._latin = LatinWords(model)
        self.semicolon_is_key = any(";" in spelling for spelling in spellings.complete)

    def graph(self, text: str, context: str = "") -> Graph:
        """A space or an apostrophe ends a syllable. Whatever no syllable covers passes through."""
        text, graph = checked(text), Graph()
        found, quotes = list(runs(text, self.semicolon_is_key)), _Quotes(text, context)
        words = [run for run in found if run.lastgroup == "letters"]
        for at, run in enumerate(found):
            typed, start = run[0], len(graph.copies)
            if run.lastgroup == "letters":
                graph.edges += self._letter_edges(found, at, words, start)
                graph.copies += typed
                graph.ends += range(run.start() + 1, run.end() + 1)
            elif run.lastgroup == "space" or quotes.is_separator(run):
                if graph.copies:  # Kept for the case that both its neighbours pass through.
                    graph.copies[-1] += " " if typed.isspace() else typed
                    graph.ends[-1] = run.end()
            else:
                written = quotes.written(run) or rules().punctuation.get(typed, typed)
                graph.copies.append(written)
                graph.ends.append(run.end())
                graph.edges.append((start, start + 1, 0, None, token_of(self._model, written)))
        graph.edges.sort(key=lambda edge: edge[1])
        if len(words) == 1 and words[0].start() == len(text) - len(text.lstrip()):
            toned = bool(_TONE_DIGITS.match(text, words[0].end()))
            if len(graph.copies) == len(words[0][0]) + toned:
                graph.syllable = self._spellings.exact(fold(words[0][0]))
        return graph

    def _letter_edges(
        self, found: list[Run], at: int, words: list[Run], offset: int
    ) -> Iterator[Edge]:
        run, spellings = found[at], self._spellings
        typed, text, size = run[0], run.string, len(run[0])
        letters = fold(typed)
        cuts, spellable = spellings.cuts(letters), spellings.spellable
        # Among other initials, a lone vowel is one too.
        whole = cuts.whole and (size > 1 or not any(map(self._is_initial, words)))
        foreign = not whole and bool(_ACCENT.search(typed))
        latin = foreign or _is_unit(found, at) or (not whole and _is_code(run))
        tone_cost = _tone_cost(run)
        capitals = [letter.isupper() for letter in typed] if typed != typed.lower() else None
        if capitals and run.start() == 0 and typed[1:2].islower():  # Keyboards do this unasked.
            capitals[0] = False
        for end in range(1, size + 1):
            last = end == size and run.end() == len(text)
            for start in range(max(end - LONGEST, 0), end):
                part = letters[start:end]
                if part in spellable and (column := spellings.column(part, last, True, whole)):
                    cost = UNLIKELY_COST * (latin + foreign)
                    if capitals and any(capitals[start:end]):
                        cost += CAPITAL_COST if part in spellings.whole else UNLIKELY_COST
                    yield offset + start, offset + end, cost, column, NONE
                    if end == size and tone_cost and (exact := spellings.exact(part)):
                        yield offset + start, offset + end + 1, cost + tone_cost, exact, NONE
            if letters[end - 1] not in spellings.initials:
                yield offset + end - 1, offset + end, STRAY_LETTER_COST, None, UNKNOWN
        for start, end, cost, token in self._latin.spans(typed, cuts, latin):
            yield offset + start, offset + end, cost, None, token

    def _is_initial(self, run: Run) -> bool:
        return len(run[0]) == 1 and fold(run[0]) not in self._spellings.whole


def _is_unit(found: list[Run], at: int) -> bool:
    before = [run.lastgroup for run in found[max(at - 2, 0) : at] if run.lastgroup != "space"]
    return before[-1:] == ["number"] and found[at][0].lower() in rules().units.split()


def _is_code(run: Run) -> bool:
    neighbours = run.string[run.start() - 1 : run.start()], run.string[run.end() : run.end() + 1]
    return len(run[0]) <= LONGEST_CODE and any(map(str.isdigit, neighbours))


def _tone_cost(run: Run) -> float | None:
    """Of reading the digit after these letters as their tone; None if there is no such digit."""
    if not (digit := _TONE_DIGITS.match(run.string, run.end())):
        return None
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
