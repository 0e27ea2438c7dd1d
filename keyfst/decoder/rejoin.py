"""The paper's baseline for whole-word models: undoing a split that the decoder made itself."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from keyfst import _native
from keyfst._native import Kind, Path, Piece, Step
from keyfst.logs import Stroke

CANDIDATES_PER_WORD = 10


def rejoined(paths: Iterable[Path], boost: float, capital_nouns: bool) -> Path | None:
    """The candidate that the heuristic adds to those for one typed word, if any."""
    first_pair = None
    for path in sorted(paths, key=lambda path: path.spatial):
        if len(path.pieces) < 2 or not all(piece.kind is Kind.WORD for piece in path.pieces):
            continue
        if len(path.pieces) > 2:
            return None
        left, right = path.pieces
        if _user_separated(left, right):
            continue
        pair = left.text.lower(), right.text.lower()
        first_pair = first_pair or pair
        if pair != first_pair:
            return None
        nouns = left.text[0].isupper() and right.text[0].isupper()
        if nouns if capital_nouns else (left.text + right.text).islower():
            typed = left.typed + right.typed
            joined = replace(right, text=left.text + pair[1], first=left.first, typed=typed)
            return Path([joined], path.spatial - boost, path.language)
        if not capital_nouns:  # German looks on, through the pair's other casings.
            return None
    return None


def _cost(path: Path) -> float:
    return path.spatial + path.language


def _user_separated(left: Piece, right: Piece) -> bool:
    """Whether a tap stands for the space between two words, or a swipe's edge implies it."""
    if left.swiped or right.swiped:
        return left.last < right.last
    return left.last - left.first > len(left.text)


def feed_and_rejoin(
    typing: _native.Typing,
    steps: Sequence[Stroke | Step],
    boost: float,
    capital_nouns: bool,
) -> Path:
    """The best path, with each word replaced where its rejoined candidate ranks first."""
    winners: dict[int, tuple[Piece, float]] = {}
    since = 0
    for number, step in enumerate(steps, 1):
        typing.feed([step])
        last = typing.candidates(1, since, ends_sentence=False)[0].pieces[-1:]
        if number == len(steps) or any(p.swiped or p.typed[-1:].isspace() for p in last):
            paths = typing.candidates(CANDIDATES_PER_WORD, since, ends_sentence=False)
            added = rejoined(paths, boost, capital_nouns)
            if added and (gain := _cost(paths[0]) - _cost(added)) > 0:
                winners[since] = added.pieces[0], gain
            since = len(typing)
    best = typing.candidates(1)[0]
    pieces = best.pieces
    for first, (word, gain) in winners.items():
        covered = [at for at, piece in enumerate(pieces) if first < piece.last <= word.last]
        if covered and (pieces[covered[0]].first, pieces[covered[-1]].last) == (
            word.first,
            word.last,
        ):
            pieces[covered[0] : covered[-1] + 1] = [word]
            best.spatial -= gain
    return best
