"""Typed pinyin as a graph of syllables, in which every segmentation competes."""

import re
from dataclasses import dataclass, field

from keyfst import _native
from keyfst._native import NONE, UNKNOWN, Kind, Path
from keyfst.errors import InputError
from keyfst.model import Model
from keyfst.pinyin.context import token_of
from keyfst.pinyin.rules import rules
from keyfst.pinyin.spelling import LONGEST, Spellings
from keyfst.results import Candidate
from keyfst.text import composed

MAX_CHARACTERS = 2000
# Copying a letter through, where no syllable starts with it and where one does.
STRAY_LETTER_COST, LAST_RESORT_COST = 6.0, 40.0

# From, to, cost, and the syllables that it reads, or else the token that it copies its input as.
Edge = tuple[int, int, float, _native.SymbolCosts | None, int]
_RUNS = re.compile(r"(?P<letters>[a-züA-ZÜ]+)|\d+(?:[.,:]\d+)*|\s+|.", re.DOTALL)
_RUNS_WITH_SEMICOLON = re.compile(
    _RUNS.pattern.replace("[a-züA-ZÜ]+", "(?:[a-zA-Z];?)+"), re.DOTALL
)


@dataclass
class Graph:
    edges: list[Edge] = field(default_factory=list)
    copies: list[str] = field(default_factory=list)  # For each step, what passing it writes.
    ends: list[int] = field(default_factory=list)  # For each step, where it ends in the input.
    syllables: list[str] = field(default_factory=list)  # For each step, if each is one syllable.
    abbreviated: bool = False

    def with_last_resorts(self) -> list[Edge]:
        """The edges, and a dear way to pass each step through, so that there is always a path."""
        steps = range(len(self.copies))
        added: list[Edge] = [(at, at + 1, LAST_RESORT_COST, None, UNKNOWN) for at in steps]
        return sorted(self.edges + added, key=lambda edge: edge[1])

    def candidate(self, path: Path) -> Candidate:
        pieces = path.pieces
        texts = [piece.text for piece in pieces]
        if not all(texts):
            for at, piece in enumerate(pieces):
                if piece.kind == Kind.VERBATIM:
                    copied = "".join(self.copies[piece.first : piece.last])
                    followed = at + 1 < len(pieces) and pieces[at + 1].kind == Kind.VERBATIM
                    texts[at] = copied if followed and copied.isascii() else copied.rstrip()
        return Candidate("".join(texts), path.spatial, path.language, pieces, texts)


def _checked(text: str) -> str:
    if len(text) > MAX_CHARACTERS:
        raise InputError(
            f"the input is over {MAX_CHARACTERS:,} characters; convert it a sentence at a time"
        )
    return composed(text)


def fold(letters: str) -> str:
    return letters.lower().replace("ü", "v")


def syllable_graph(text: str, spellings: Spellings, model: Model, abbreviate: bool) -> Graph:
    """Each token of `text` is one syllable, or its initial, and gives one character."""
    tokens = _checked(text).split()
    folded = fold(" ".join(tokens)).split()
    abbreviate = abbreviate or (len(folded) > 1 and len("".join(folded)) == len(folded))
    if abbreviate:
        columns = [spellings.first_letters.get(letters[0]) for letters in folded]
    else:
        columns = list(map(spellings.column, folded))
    edges: list[Edge] = [
        (at, at + 1, 0.0, column, NONE if column else token_of(model, tokens[at]))
        for at, column in enumerate(columns)
    ]
    return Graph(edges, tokens, [], folded, abbreviate)


def typed_graph(text: str, spellings: Spellings, model: Model) -> Graph:
    """A space or an apostrophe ends a syllable. Whatever no syllable covers passes through."""
    text, graph = _checked(text).rstrip(), Graph()
    pattern = _RUNS_WITH_SEMICOLON if spellings.shuangpin == "microsoft" else _RUNS
    for run in pattern.finditer(text):
        typed, start = run[0], len(graph.copies)
        if run["letters"]:
            _add_letters(graph, fold(typed), run.end() == len(text), spellings)
            graph.copies += typed
            graph.ends += range(run.start() + 1, run.end() + 1)
        elif typed.isspace() or (typed in "'’" and text[run.start() - 1 : run.start()].isalpha()):
            if graph.copies:  # Kept for the case that both its neighbours pass through.
                graph.copies[-1] += " " if typed.isspace() else ""
                graph.ends[-1] = run.end()
        else:
            graph.copies.append(rules().punctuation.get(typed, typed))
            graph.ends.append(run.end())
            graph.edges.append((start, start + 1, 0, None, token_of(model, graph.copies[-1])))
    return graph


def _add_letters(graph: Graph, letters: str, last: bool, spellings: Spellings) -> None:
    offset = len(graph.copies)
    for end in range(1, len(letters) + 1):
        unfinished = last and end == len(letters)
        for start in range(max(end - LONGEST, 0), end):
            if column := spellings.column(letters[start:end], unfinished, typos=True):
                graph.edges.append((offset + start, offset + end, 0, column, NONE))
        if letters[end - 1] not in spellings.initials:
            graph.edges.append((offset + end - 1, offset + end, STRAY_LETTER_COST, None, UNKNOWN))
