"""The paper's baseline for whole-word models: undoing a split that the decoder made itself."""

from collections.abc import Callable, Iterable, Sequence

from keyfst import _native
from keyfst.decoder.results import Kind, Path, Piece
from keyfst.logs import Stroke

CANDIDATES_PER_WORD = 10


def rejoined(paths: Iterable[Path], boost: float, capital_nouns: bool) -> Path | None:
    """The candidate that the heuristic adds to those for one typed word, if any."""
    first_pair = None
    for pieces, spatial, language in sorted(paths, key=lambda path: path[1]):
        words = [piece for piece in pieces if piece[1] <= Kind.SWIPED_WORD]
        if len(words) < 2 or len(words) < len(pieces):
            continue
        if len(words) > 2:
            return None
        left, right = words[0][0], words[1][0]
        if _user_separated(*words):
            continue
        first_pair = first_pair or (left.lower(), right.lower())
        if first_pair != (left.lower(), right.lower()):
            return None
        if (
            (left[0].isupper() and right[0].isupper())
            if capital_nouns
            else (left + right).islower()
        ):
            _, kind, spaced, swiped, _, last = words[1]
            joined = (left + right.lower(), kind, spaced, swiped, words[0][4], last)
            return [joined], spatial - boost, language
        if not capital_nouns:  # German looks on, through the pair's other casings.
            return None
    return None


def _user_separated(left: Piece, right: Piece) -> bool:
    """Whether a tap stands for the space between two words, or a swipe's edge implies it."""
    text, _, _, swiped, first, last = left
    if swiped or right[3]:
        return last < right[5]
    return last - first > len(text)


def feed_and_rejoin(
    typing: _native.Typing,
    strokes: Sequence[Stroke],
    spell: Callable[[str], list[_native.Character]],
    boost: float,
    capital_nouns: bool,
) -> Path:
    """The best path, with each word replaced where its rejoined candidate ranks first."""
    winners: dict[int, tuple[Piece, float]] = {}
    since = 0
    for number, stroke in enumerate(strokes, 1):
        typing.feed([stroke], spell)
        if typing.between_words or number == len(strokes):
            paths = typing.candidates(CANDIDATES_PER_WORD, since, ends_sentence=False)
            added = rejoined(paths, boost, capital_nouns)
            if added and (gain := sum(paths[0][1:]) - sum(added[1:])) > 0:
                winners[since] = added[0][0], gain
            since = len(typing)
    pieces, spatial, language = typing.candidates(1)[0]
    for first, (word, gain) in winners.items():
        covered = [at for at, piece in enumerate(pieces) if first < piece[5] <= word[5]]
        if covered and (pieces[covered[0]][4], pieces[covered[-1]][5]) == word[4:]:
            pieces[covered[0] : covered[-1] + 1] = [word]
            spatial -= gain
    return pieces, spatial, language
