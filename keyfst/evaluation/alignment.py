"""Which touches became which words, and which words were meant instead."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from typing import NamedTuple

from rapidfuzz.distance import Hamming, Levenshtein

from keyfst.editor.presses import Press
from keyfst.evaluation.compounds import stretches
from keyfst.evaluation.error_rates import joined, plain_words, without_added_stop, words_of
from keyfst.results import Candidate

Span = tuple[int, int]


class Stretch(NamedTuple):
    """A right word, or a mistake with all the touches that it was read from."""

    wanted: str
    got: str
    errors: int
    presses: list[Press]
    before: str  # The decoded text that precedes it.
    place: int  # How many of the reference's words precede it.


def scored_words(text: str) -> list[str]:
    """The words that `plain_words` gives, as they are written."""
    return [word for word in words_of(text) if plain_words(word)]


def aligned(
    reference: str, best: Candidate, presses: Sequence[Press], spaced: bool
) -> list[Stretch]:
    """Words are paired as WER pairs them, so one missed space is one mistake."""
    wanted, got = scored_words(reference), scored_words(without_added_stop(reference, best.text))
    spans = list(_spans(got, best))

    def stretch(here: slice, there: slice, errors: int) -> Stretch:
        own = spans[there] or [(0, len(presses))]
        touched, before = list(presses[own[0][0] : own[-1][1]]), joined(got[: there.start])
        return Stretch(
            joined(wanted[here]), joined(got[there]), errors, touched, before, here.start
        )

    found, plain = [], (plain_words(joined(wanted)), plain_words(joined(got)))
    for right, here, there in _stretches(*plain):
        if right:
            shift = here.start - there.start
            for _, run in groupby(range(there.start, there.stop), spans.__getitem__):
                first, *rest = run
                end = first + 1 + len(rest)
                found.append(stretch(slice(first + shift, end + shift), slice(first, end), 0))
            continue
        for mine, theirs in _mistakes(here, there, *plain) if spaced else [(here, there)]:
            errors = max(mine.stop - mine.start, theirs.stop - theirs.start)
            left, right_of = _margins(theirs, spans)
            mine = slice(max(mine.start - left, 0), mine.stop + right_of)
            found.append(stretch(mine, slice(theirs.start - left, theirs.stop + right_of), errors))
    return _without_repeats(found)


def _stretches(wanted: list[str], got: list[str]) -> Iterator[tuple[bool, slice, slice]]:
    """Where pairing by position costs no more errors, it is likelier to be what happened."""
    if len(wanted) != len(got) or Hamming.distance(wanted, got) > Levenshtein.distance(wanted, got):
        yield from stretches(wanted, got)
        return
    for right, run in groupby(range(len(got)), lambda at: wanted[at] == got[at]):
        places = list(run)
        both = slice(places[0], places[-1] + 1)
        yield right, both, both


def _spans(words: Sequence[str], best: Candidate) -> Iterator[Span]:
    """The presses behind each word. Chinese characters share those of their phrase."""
    parts = list(best.parts())
    ends, text = list(accumulate(len(text) for text, _ in parts)), "".join(t for t, _ in parts)
    at = part = 0
    for word in words:
        start = max(text.find(word, at), at)
        at = start + len(word)
        while part + 1 < len(parts) and ends[part] <= start:
            part += 1
        last = part
        while last + 1 < len(parts) and ends[last] < at:
            last += 1
        yield parts[part][1].first, parts[last][1].last


def _mistakes(
    here: slice, there: slice, wanted: list[str], got: list[str]
) -> list[tuple[slice, slice]]:
    """Wrong neighbours are mistakes of their own, unless a space has gone astray between them."""
    meant, read = wanted[here], got[there]
    whole = Levenshtein.distance(" ".join(meant), " ".join(read))
    if len(meant) != len(read) or sum(map(Levenshtein.distance, meant, read)) > whole:
        return [(here, there)]
    starts = zip(range(here.start, here.stop), range(there.start, there.stop), strict=True)
    return [(slice(mine, mine + 1), slice(theirs, theirs + 1)) for mine, theirs in starts]


def _margins(there: slice, spans: Sequence[Span]) -> tuple[int, int]:
    """How many neighbours share a mistake's touches. A missing word takes in one of them."""
    start, stop = there.start, there.stop
    if start == stop:
        start, stop = (start - 1, stop) if start else (start, min(stop + 1, len(spans)))
    while 0 < start < len(spans) and spans[start - 1] == spans[start]:
        start -= 1
    while 0 < stop < len(spans) and spans[stop] == spans[stop - 1]:
        stop += 1
    return there.start - start, stop - there.stop


def _without_repeats(found: list[Stretch]) -> list[Stretch]:
    """A right word that a mistake has taken in stands only there."""
    taken = {id(press) for stretch in found if stretch.errors for press in stretch.presses}
    return [s for s in found if s.errors or not s.presses or id(s.presses[0]) not in taken]
