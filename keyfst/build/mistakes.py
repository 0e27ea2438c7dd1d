"""Giving a model its table of spelling mistakes."""

from collections.abc import Collection, Iterable, Sequence

from keyfst import files
from keyfst.build.typos import Typo
from keyfst.errors import InputError
from keyfst.lexicon.mistakes import Misspelling, learn_mistakes
from keyfst.model.stored import StoredMistakes

_SEPARATORS = str.maketrans(',;"', "   ")


def read_misspellings(paths: Iterable[files.StrPath]) -> list[Misspelling]:
    """A misspelling and its word on each line. A phrase teaches nothing about letters."""
    found = []
    for path in paths:
        rows = (line.lower().translate(_SEPARATORS).split() for _, line in files.read_lines(path))
        pairs = [Misspelling(row[0], row[1]) for row in rows if len(row) == 2]
        if not pairs:
            raise InputError("give a misspelling, a tab and the right word on each line", path)
        found += pairs
    return found


def stored_mistakes(
    texts: Sequence[str],
    right: Collection[str],
    typos: Sequence[Typo],
    given: Sequence[Misspelling],
) -> StoredMistakes | None:
    """`texts` are the units'. The typos that were found and those that were given count alike."""
    found = [Misspelling(t.typed, t.meant, t.probability) for t in typos if t.probability > 0.5]
    weight = max(sum(example.weight for example in found) / max(len(given), 1), 1)
    examples = [*found, *(example._replace(weight=weight) for example in given)]
    lower = [text.lower() for text in texts]
    # Without a dictionary, whatever the lexicon has is taken to be right.
    words = set(lower).intersection(right) if right else set(lower)
    mistakes = learn_mistakes(examples, words)
    return StoredMistakes.pack(mistakes, [text in words for text in lower]) if mistakes else None
