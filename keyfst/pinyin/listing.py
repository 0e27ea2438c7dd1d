"""Making one list of candidates out of several."""

import heapq
from operator import attrgetter, itemgetter

from keyfst._native import Piece
from keyfst.pinyin.spelling import FUZZY_COST
from keyfst.results import Candidate

LEAST_RIVALS = 20  # So many other readings may stand among a lone syllable's characters.


def with_characters(
    listed: list[Candidate], characters: list[Candidate], nbest: int
) -> list[Candidate]:
    """A lone syllable's candidates: its characters have their room, and nothing longer leads."""
    texts = {character.text for character in characters}
    room = max(nbest - len(characters), min((nbest + 1) // 2, LEAST_RIVALS))
    rivals = [candidate for candidate in listed if candidate.text not in texts][:room]
    # The GPT may have put those that it listed in another order, and ahead of the rest.
    ranked = {candidate.text: candidate for candidate in listed if candidate.text in texts}
    floor = max((candidate.cost for candidate in ranked.values()), default=0)
    for character in characters:
        character.language += max(floor - character.cost, 0)
        ranked.setdefault(character.text, character)
    best = min((candidate.cost for candidate in ranked.values()), default=0)
    for rival in rivals:
        if rival.spatial >= FUZZY_COST:  # Whatever departs from the letters costs at least this.
            rival.spatial += max(best + 0.01 - rival.cost, 0)
    return sorted([*ranked.values(), *rivals], key=attrgetter("cost"))[:nbest]


def joined(parts: list[tuple[int, list[Candidate]]], nbest: int) -> list[Candidate]:
    """The best ways to take a candidate of each part. A part has the step at which it starts."""
    # A way is its cost above the best, and the parts in which it takes another than the first.
    ways: list[tuple[float, dict[int, Candidate]]] = [(0, {})]
    for at, (_, (best, *others)) in enumerate(parts):
        more = (
            (cost + other.cost - best.cost, taken | {at: other})
            for rank, other in enumerate(others, 2)
            for cost, taken in ways[: nbest // rank]
        )
        ways = heapq.nsmallest(nbest, [*ways, *more], key=itemgetter(0))
    found = (
        _in_a_row([(start, taken.get(at, each[0])) for at, (start, each) in enumerate(parts)])
        for _, taken in ways
    )
    return list({candidate.text: candidate for candidate in found}.values())


def _in_a_row(parts: list[tuple[int, Candidate]]) -> Candidate:
    pieces = [
        Piece(piece.text, piece.kind, start + piece.first, start + piece.last)
        for start, part in parts
        for piece in part._pieces
    ]
    texts = [text for _, part in parts for text in part._written]
    spatial, language = sum(p.spatial for _, p in parts), sum(p.language for _, p in parts)
    return Candidate("".join(texts), spatial, language, pieces, texts)
