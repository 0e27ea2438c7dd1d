"""One input's readings, as a second pass sees them: a best text, and its rivals."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

import msgspec

from keyfst._native import Piece
from keyfst.results import Candidate

LISTED = 10  # How many candidates are rescored, where there is a list and no lattice.
Protected = Callable[[Piece], bool]


class Rival(msgspec.Struct, frozen=True):
    """`text` in place of the best text from `start` to `end`, and what that adds to each cost."""

    start: int
    end: int
    text: str
    spatial: float
    language: float

    @property
    def margin(self) -> float:
        return self.spatial + self.language


class Readings(ABC):
    before: str  # What precedes `text`, with any space.
    text: str
    after: str = ""
    spaced: bool  # Whether texts are compared word by word, or else character by character.
    rivals: list[Rival]

    @abstractmethod
    def ranked(self, language: Sequence[float], nbest: int) -> list[Candidate]:
        """The best candidates, once each rival adds this to the language cost instead."""


class ListedReadings(Readings):
    """Candidates, best first."""

    def __init__(
        self, candidates: Sequence[Candidate], before: str, spaced: bool, protected: Protected
    ) -> None:
        self._best, *others = candidates
        self.before, self.text, self.spaced = before, self._best.text, spaced
        self._scored = [
            other
            for other in others[: LISTED - 1]
            if keeps(self._best._pieces, other._pieces, protected)
        ]
        self._unscored = [other for other in others if other not in self._scored]
        self.rivals = [
            Rival(
                0,
                len(self.text),
                other.text,
                other.spatial - self._best.spatial,
                other.language - self._best.language,
            )
            for other in self._scored
        ]

    def ranked(self, language: Sequence[float], nbest: int) -> list[Candidate]:
        rescored = [
            msgspec.structs.replace(candidate, language=self._best.language + added)
            for candidate, added in zip(self._scored, language, strict=True)
        ]
        leader, *rest = sorted([self._best, *rescored], key=by_cost)
        return [leader, *sorted([*rest, *self._unscored], key=by_cost)][:nbest]


def keeps(pieces: Sequence[Piece], instead: Sequence[Piece], protected: Protected) -> bool:
    """Whether every protected piece is still there in `instead`."""
    remaining = {(piece.text, piece.last) for piece in instead}
    return all((piece.text, piece.last) in remaining for piece in pieces if protected(piece))


def by_cost(candidate: Candidate) -> float:
    return candidate.cost
