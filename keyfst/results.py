"""What decoding returns."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import msgspec

from keyfst._native import SEAM, Kind, Piece
from keyfst.errors import InputError

if TYPE_CHECKING:
    import pynini

    from keyfst.arrays import Array

MAX_CANDIDATES = 1000


def check_nbest(nbest: int) -> int:
    if not 1 <= nbest <= MAX_CANDIDATES:
        raise InputError(f"ask for 1 to {MAX_CANDIDATES} candidates")
    return nbest


class Word(msgspec.Struct, gc=False):
    text: str
    units: list[str]  # Empty for what is outside the lexicon.
    span: tuple[int, int]  # The input that it covers, with the space after it.


def _word(text: str, piece: Piece) -> Word:
    units = piece.text.split(SEAM) if piece.kind == Kind.WORD else []
    return Word(text.strip(), units, (piece.first, piece.last))


class Candidate(msgspec.Struct, gc=False):
    text: str
    spatial: float
    language: float
    _pieces: list[Piece]
    _written: list[str]

    @property
    def cost(self) -> float:
        return self.spatial + self.language

    @property
    def words(self) -> list[Word]:
        return [_word(text, piece) for text, piece in self.parts() if text.strip()]

    def parts(self) -> Iterator[tuple[str, Piece]]:
        """Each piece, and how it is written: with a space supplied before it or typed after it."""
        return zip(self._written, self._pieces, strict=True)

    def to_json(self, known: dict[tuple[str, int], Word] | None = None) -> dict[str, object]:
        """Rivals have most words in common, and share those through `known`."""
        known = {} if known is None else known
        words = [
            known.get(key := (text, id(piece))) or known.setdefault(key, _word(text, piece))
            for text, piece in self.parts()
            if text.strip()
        ]
        costs = {name: round(getattr(self, name), 4) for name in ("cost", "spatial", "language")}
        return {"text": self.text, **costs, "words": words}

    def __repr__(self) -> str:
        return f"Candidate({self.text!r}, spatial={self.spatial:.2f}, language={self.language:.2f})"


class Result(msgspec.Struct):
    candidates: list[Candidate]  # Best first; never empty; no text twice.
    id: str | int | None = None
    models: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        return self.candidates[0].text

    def to_json(self) -> dict[str, object]:
        known: dict[tuple[str, int], Word] = {}
        candidates = [candidate.to_json(known) for candidate in self.candidates]
        return {"id": self.id, "text": self.text, "candidates": candidates, "models": self.models}


class WordArc(msgspec.Struct, gc=False):
    """A whole word between two junctions of a lattice."""

    source: int
    target: int
    text: str  # As it is written there, with any space. Empty if the arc writes nothing.
    spatial: float
    language: float
    piece: Piece | None

    @classmethod
    def of(cls, source: int, target: int, word: Candidate) -> "WordArc":
        text, piece = next(word.parts(), ("", None))
        return cls(source, target, text, word.spatial, word.language, piece)

    @property
    def cost(self) -> float:
        return self.spatial + self.language


class Lattice(msgspec.Struct):
    """Every reading that the search kept: arcs in topological order, from junction 0 to `end`."""

    source: "Array"
    target: "Array"
    unit: "Array"  # -1 where an arc copies the input, or writes nothing.
    kind: "Array"
    spatial: "Array"
    language: "Array"
    position: "Array"  # For each junction: how much input precedes it.
    forward: "Array"  # The best cost from the start.
    backward: "Array"  # The best cost to the end; infinite at a dead end.
    end: int
    words: Sequence[WordArc] = ()  # The readings within the beam, with compounds joined.

    def to_fst(self) -> "pynini.Fst":
        """`words` as a weighted acceptor, with its symbols attached."""
        from keyfst.word_fsts import word_fst

        return word_fst(self.words)

    @classmethod
    def from_native(
        cls, arrays: "tuple[Array, Array, Array, Array, Array, int]", words: Sequence[WordArc] = ()
    ) -> "Lattice":
        labels, costs, position, forward, backward, end = arrays
        source, target, unit, kind = labels.T
        return cls(
            source,
            target,
            unit,
            kind,
            costs[:, 0],
            costs[:, 1],
            position[:, 0],
            forward[:, 0],
            backward[:, 0],
            end,
            words,
        )
