"""What the search returns. The extension makes these; native/candidates.h has the same fields."""

from enum import IntEnum

import msgspec

SEAM = "\x1f"


class Kind(IntEnum):
    """What a piece of a path writes; native/lattice.h explains each."""

    WORD, SWIPED_WORD, LITERAL, CAPITAL_LITERAL, VERBATIM, MARK, SENTENCE_END, BLANK = range(8)


class Piece(msgspec.Struct, gc=False):
    """A word or a mark, which covers the input from `first` up to `last`."""

    text: str  # Its units with SEAM between them, or else what it copies.
    kind: int
    first: int
    last: int
    spaced: bool = False  # A space follows, and is part of what it covers.
    swiped: bool = False
    typed: str = ""  # What that input writes without any correction.

    @property
    def has_units(self) -> bool:
        return self.kind <= Kind.SWIPED_WORD


class Path(msgspec.Struct, gc=False):
    pieces: list[Piece]
    spatial: float
    language: float

    @property
    def cost(self) -> float:
        return self.spatial + self.language
