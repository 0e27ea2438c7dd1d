"""Finding, among very many strings, those that lie about one edit apart."""

from collections.abc import Iterator, Sequence

import numpy as np

from keyfst.arrays import Array, offsets, ranges
from keyfst.lexicon.units import MAX_LETTERS


def neighbours(queries: Sequence[str], targets: Sequence[str], most: int) -> tuple[Array, Array]:
    """Pairs of a query and a target, by number, that are equal once each has lost at most a letter.

    Each query gets no more than the first `most` of its targets.
    """
    query_hashes, query = _deletions(queries)
    target_hashes, target = _deletions(targets)
    first = np.searchsorted(target_hashes, query_hashes)
    sizes = (np.searchsorted(target_hashes, query_hashes, "right") - first).clip(max=most)
    pairs = np.unique(np.repeat(query, sizes) * len(targets) + target[ranges(first, sizes)])
    query, target = np.divmod(pairs, len(targets))
    kept = np.arange(len(query)) - np.searchsorted(query, query) < most
    return query[kept], target[kept]


def _deletions(words: Sequence[str]) -> tuple[Array, Array]:
    """In order, a hash of each word, whole and without each of its letters; and whose each is."""
    sizes = np.fromiter(map(len, words), np.int64) + 1
    # Deleting the zero after a word leaves it whole.
    letters = np.frombuffer("".join(f"{word}\0" for word in words).encode("utf-32-le"), np.uint32)
    owner = np.repeat(np.arange(len(words)), sizes)
    starts = offsets(sizes)
    place = np.arange(len(letters)) - starts[owner]
    factors = np.random.default_rng(0).integers(1 << 62, size=MAX_LETTERS + 1)
    stayed, moved = (offsets(letters * factors.take(place - by, mode="wrap")) for by in (0, 1))
    hashes = stayed[:-1] - stayed[starts[owner]] + moved[starts[owner + 1]] - moved[1:]
    order = np.lexsort((owner, hashes))
    return hashes[order], owner[order]


def cuts(word: str, least: int) -> Iterator[tuple[str, str]]:
    """Each way to cut a word in two, leaving `least` letters on either side."""
    return ((word[:at], word[at:]) for at in range(least, len(word) - least + 1))
