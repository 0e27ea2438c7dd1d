"""Pinyin as a graph of syllables, in which every segmentation competes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from operator import itemgetter

from keyfst._native import NONE, UNKNOWN, Edges, Kind, Path, Piece, SymbolCosts
from keyfst.errors import InputError
from keyfst.model import Model
from keyfst.pinyin.context import token_of
from keyfst.pinyin.rules import toneless
from keyfst.pinyin.spelling import Spellings
from keyfst.results import Candidate
from keyfst.text import composed

MAX_CHARACTERS = 2000
LAST_RESORT_COST = 40.0  # Of copying a letter through, if there is no other reading.
WORD_SYLLABLES, WORD_LETTERS = 2, 8
# Between two Latin words, these marks stay as they were typed.
_BINDING_MARKS = {"。": ".", "：": ":"}
_TONE_DIGIT = re.compile(r"[0-5](?<=[a-z].)\b")

# From, to, cost, and the syllables that it reads, or else the token that it copies its input as.
Edge = tuple[int, int, float, SymbolCosts | None, int]


@dataclass
class Graph:
    edges: Edges = field(default_factory=Edges)
    copies: list[str] = field(default_factory=list)  # For each step, what passing it writes.
    ends: list[int] = field(default_factory=list)  # For each step, where it ends in the input.
    syllables: list[str] = field(default_factory=list)  # For each step, if each is one syllable.
    abbreviated: bool = False
    plain: bool = False  # Whether it was typed as whole syllables, by the look of it.
    syllable: SymbolCosts | None = None  # If the input is one whole syllable.

    @property
    def is_short(self) -> bool:
        """Whether it may well be a single word."""
        return len(self.copies) <= (WORD_SYLLABLES if self.syllables else WORD_LETTERS)

    @property
    def counted_ends(self) -> Sequence[int]:
        """Where each step ends, in what the candidates' spans count; empty if they count steps."""
        return ()

    def with_last_resorts(self) -> Edges:
        """The edges, and a dear way to pass each step through, so that there is always a path."""
        steps = range(len(self.copies))
        added: list[Edge] = [(at, at + 1, LAST_RESORT_COST, None, UNKNOWN) for at in steps]
        return edges_of([*self.edges, *added])

    def candidate(self, path: Path) -> Candidate:
        pieces = path.pieces
        texts = [piece.text for piece in pieces]
        if not all(texts):
            self._add_copies(pieces, texts)
        return Candidate("".join(texts), path.spatial, path.language, pieces, texts)

    def _add_copies(self, pieces: list[Piece], texts: list[str]) -> None:
        """A space or an apostrophe that ended a syllable stays only within Latin text."""
        copied = [
            "".join(self.copies[p.first : p.last]) if p.kind == Kind.VERBATIM else ""
            for p in pieces
        ]
        for at, (before, text, after) in enumerate(
            zip(["", *copied], copied, [*copied[1:], ""], strict=False)
        ):
            if text in _BINDING_MARKS and _is_latin(after[:1]) and _is_latin(before[-1:].strip()):
                texts[at] = _BINDING_MARKS[text]
            elif text:
                within = _is_latin(text[0]) and _is_latin(after[:1])
                texts[at] = text if within else text[0] + text[1:].rstrip(" '’")


def edges_of(edges: list[Edge]) -> Edges:
    return Edges(sorted(edges, key=itemgetter(1)))


def _is_latin(character: str) -> bool:
    """Or a digit, or a mark that is not Chinese."""
    return "" < character < "\u2000"


def checked(text: str) -> str:
    if len(text) > MAX_CHARACTERS:
        raise InputError(
            f"the input is over {MAX_CHARACTERS:,} characters; convert it a sentence at a time"
        )
    return composed(text)


def fold(letters: str) -> str:
    """As the lexicon spells them, letter for letter."""
    return letters.lower() if letters.isascii() else "".join(toneless(c)[:1] or c for c in letters)


def syllable_graph(text: str, spellings: Spellings, model: Model, abbreviate: bool) -> Graph:
    """Each token of `text` is one syllable, or its initial, and gives one character."""
    tokens = checked(text).split()
    folded = _TONE_DIGIT.sub("", fold(" ".join(tokens))).split()
    abbreviate = abbreviate or (len(folded) > 1 and len("".join(folded)) == len(folded))
    if abbreviate:
        columns = [spellings.first_letters.get(letters[0]) for letters in folded]
    else:
        columns = [spellings.exact(letters) or spellings.partial(letters) for letters in folded]
    edges: list[Edge] = [
        (at, at + 1, 0.0, column, NONE if column else token_of(model, tokens[at]))
        for at, column in enumerate(columns)
    ]
    alone = spellings.exact(folded[0]) if len(folded) == 1 and not abbreviate else None
    return Graph(Edges(edges), tokens, [], folded, abbreviate, syllable=alone)
