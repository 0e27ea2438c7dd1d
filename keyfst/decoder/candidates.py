"""Choosing which readings of a search to list."""

from collections.abc import Callable, Sequence

from keyfst import _native
from keyfst._native import Path
from keyfst.results import Candidate

Write = Callable[[Path], Candidate]
# Paths that the search keeps apart may be written alike, so more are drawn until there are enough.
DRAWS = 1, 4, 32
# A reading that costs this much more than the best one comes after that one's other casing.
HOPELESS = 8.0


def readings(
    typing: _native.Typing, limit: int, write: Write, leaders: Sequence[Path] = ()
) -> list[Candidate]:
    """The best texts that differ in more than case."""
    found: dict[str, Candidate] = {}
    seen = 0
    for draws in DRAWS:
        paths = [*leaders, *typing.candidates(draws * limit, cased=False)]
        for candidate in map(write, paths[seen:]):
            found.setdefault(candidate.text.lower(), candidate)
            if len(found) == limit:
                return list(found.values())
        if (seen := len(paths)) < draws * limit:
            break
    return list(found.values())


def listed(
    found: list[Candidate],
    typing: _native.Typing,
    limit: int,
    write: Write,
    literal: Sequence[Candidate] = (),
) -> list[Candidate]:
    """The readings, with a place for the literal. Other casings only fill what room is left."""
    best, *rivals = found
    known = {candidate.text.lower(): candidate for candidate in found}
    wanted = [known.get(candidate.text.lower(), candidate) for candidate in literal]
    wanted += [rival for rival in rivals if rival.cost < best.cost + HOPELESS]
    if len(wanted) < limit - 1 or len(found) < limit:
        casings = [c for c in map(write, typing.candidates(limit)) if c.text != best.text]
        wanted += [c for c in casings if c.text.lower() == best.text.lower()][:1]
        wanted += [*rivals, *casings]
    chosen = {best.text: best}
    for candidate in [*wanted, *rivals]:
        if len(chosen) < limit:
            chosen.setdefault(candidate.text, candidate)
    return [best, *sorted(list(chosen.values())[1:], key=lambda candidate: candidate.cost)]
