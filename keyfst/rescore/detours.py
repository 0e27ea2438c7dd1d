"""Rivals from a lattice: each stretch where a path leaves the best one and joins it again.

A list of n readings spends its places on combinations of the same few doubts. Detours name each
doubt once, however long the input, and those that win are combined afterwards.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from keyfst._native import Path, Piece
from keyfst.rescore.readings import Protected, Readings, Rival, by_cost, keeps
from keyfst.results import Candidate, WordArc

RIVALS_IN_ONE_PLACE = 8


class _Detour(NamedTuple):
    first: int  # It replaces the best path's pieces from here,
    last: int  # and up to here.
    arcs: list[WordArc]  # Each has a piece.
    spatial: float
    language: float


class LatticeReadings(Readings):
    """A word lattice's best path and its detours.

    Args:
        arcs: In topological order.
        write: Makes a candidate of a path.
        fillers: Candidates to list where the lattice has too few. The first is always listed.
    """

    spaced = True

    def __init__(
        self,
        arcs: Sequence[WordArc],
        before: str,
        write: Callable[[Path], Candidate],
        protected: Protected,
        fillers: Sequence[Candidate] = (),
    ) -> None:
        self.before, self._write, self._fillers = before, write, fillers
        paths = _BestPaths(arcs)
        self._spatial, self._language = _costs(paths.best)
        self._words = [arc for arc in paths.best if arc.piece]
        self._starts = [0, *accumulate(len(arc.text) for arc in self._words)]
        self.text = "".join(arc.text for arc in self._words)
        # The search knows that the sentence ends here, and a full stop tells the scorer.
        self.after = "." * self.text[-1:].isalnum()
        allowed = (
            detour
            for detour in paths.detours()
            if keeps(
                _pieces(self._words[detour.first : detour.last]), _pieces(detour.arcs), protected
            )
        )
        self._detours = list(self._distinct(allowed))
        self.rivals = list(map(self._rival, self._detours))

    def ranked(self, language: Sequence[float], nbest: int) -> list[Candidate]:
        rescored = [
            d._replace(language=new) for d, new in zip(self._detours, language, strict=True)
        ]
        rescored.sort(key=_margin)
        winners: list[_Detour] = []
        for detour in rescored:
            if _margin(detour) < 0 and all(_apart(detour, winner) for winner in winners):
                winners.append(detour)
        best = self._candidate(winners)
        if nbest == 1:
            return [best]
        taken = set(map(id, winners))
        undone = [[other for other in winners if other is not one] for one in winners[-nbest:]]
        swapped = [
            [detour, *(winner for winner in winners if _apart(detour, winner))]
            for detour in [each for each in rescored if id(each) not in taken][: 2 * nbest]
        ]
        others = sorted(map(self._candidate, [*undone, *swapped]), key=by_cost)
        known = {candidate.text: candidate for candidate in reversed([best, *others])}
        wanted = [best, *self._fillers[:1], *others, *self._fillers]
        chosen = {each.text: known.get(each.text, each) for each in wanted}
        return [best, *sorted(list(chosen.values())[1:nbest], key=by_cost)]

    def _candidate(self, detours: Sequence[_Detour]) -> Candidate:
        words = self._words.copy()
        for detour in sorted(detours, key=lambda detour: -detour.first):
            words[detour.first : detour.last] = detour.arcs
        spatial, language = _costs(detours)
        return self._write(Path(_pieces(words), self._spatial + spatial, self._language + language))

    def _rival(self, detour: _Detour) -> Rival:
        start, end = self._starts[detour.first], self._starts[detour.last]
        text = "".join(arc.text for arc in detour.arcs)
        return Rival(start, end, text, detour.spatial, detour.language)

    def _distinct(self, detours: Iterable[_Detour]) -> Iterator[_Detour]:
        """The best few in each place, and none that only adds a change to a cheaper one."""
        texts: defaultdict[tuple[int, int], set[str]] = defaultdict(set)
        changes: set[tuple[str, int]] = set()  # Of the detours of one word.
        for detour in sorted(detours, key=_margin):
            rival, known = self._rival(detour), texts[detour.first, detour.last]
            old, new = self.text[rival.start : rival.end].strip(), rival.text.strip()
            words = [_identity(arc) for arc in detour.arcs]
            if not (old and new) or old == new or not changes.isdisjoint(words):
                continue
            if len(words) == 1:
                changes.update(words)
            if new.lower() not in known and len(known) < RIVALS_IN_ONE_PLACE:
                known.add(new.lower())
                yield detour


class _BestPaths:
    """The best way to and from each junction."""

    def __init__(self, arcs: Sequence[WordArc]) -> None:
        self._arcs = arcs
        self._into: dict[int, WordArc] = {}
        self._out_of: dict[int, WordArc] = {}
        end = max((arc.target for arc in arcs), default=0)
        forward, backward = {0: 0.0}, {end: 0.0}
        for arc in arcs:
            cost = forward[arc.source] + arc.cost
            if arc.target not in forward or cost < forward[arc.target]:
                forward[arc.target], self._into[arc.target] = cost, arc
        for arc in reversed(arcs):
            cost = backward[arc.target] + arc.cost
            if arc.source not in backward or cost < backward[arc.source]:
                backward[arc.source], self._out_of[arc.source] = cost, arc
        self.best: list[WordArc] = []
        while end:
            self.best.append(self._into[end])
            end = self._into[end].source
        self.best.reverse()

    def detours(self) -> Iterator[_Detour]:
        """The best path through each arc, without the words that it shares at either end."""
        steps = {0: 0} | {arc.target: at for at, arc in enumerate(self.best, 1)}
        words_before = [0, *accumulate(arc.piece is not None for arc in self.best)]
        for arc in self._arcs:
            way = [arc]
            while way[0].source not in steps:
                way.insert(0, self._into[way[0].source])
            while way[-1].target not in steps:
                way.append(self._out_of[way[-1].target])
            leaves, joins = steps[way[0].source], steps[way[-1].target]
            (spatial, language), saved = _costs(way), _costs(self.best[leaves:joins])
            old, new = ([a for a in arcs if a.piece] for arcs in (self.best[leaves:joins], way))
            first, last = words_before[leaves], words_before[joins]
            while old and new and _identity(old[-1]) == _identity(new[-1]):
                old, new, last = old[:-1], new[:-1], last - 1
            while old and new and _identity(old[0]) == _identity(new[0]):
                old, new, first = old[1:], new[1:], first + 1
            if old and new:
                yield _Detour(first, last, new, spatial - saved[0], language - saved[1])


def _identity(arc: WordArc) -> tuple[str, int]:
    return arc.text, arc.piece.last if arc.piece else 0


def _pieces(arcs: Iterable[WordArc]) -> list[Piece]:
    return [arc.piece for arc in arcs if arc.piece]


def _costs(parts: Sequence[WordArc] | Sequence[_Detour]) -> tuple[float, float]:
    return sum(part.spatial for part in parts), sum(part.language for part in parts)


def _margin(detour: _Detour) -> float:
    return detour.spatial + detour.language


def _apart(one: _Detour, other: _Detour) -> bool:
    """Each was judged beside the best path's words, so neighbours are not both taken."""
    return one.last < other.first or other.last < one.first
