"""A lexicon of Chinese words by their letters, for a swipe that spells several syllables."""

from collections.abc import Iterator, Sequence
from functools import reduce

import numpy as np

from keyfst._native import UNKNOWN, commonest_words
from keyfst.arrays import Array
from keyfst.lexicon.tree import LexiconTree
from keyfst.model import Model
from keyfst.model.prepare import prepare_lexicon
from keyfst.model.sections import UNIT_FIELDS

WORDS = 60_000  # Any other word is read as its parts, in one stroke or in several.
_FIRST_SYLLABLE = 0x100  # A unit's text has a character for each syllable, counted from this one.


def syllables_in(unit: str) -> Iterator[int]:
    return (ord(character) - _FIRST_SYLLABLE for character in unit)


def word_lexicon(chinese: Model, spellings: Sequence[str], letters: Model) -> memoryview:
    """Over the symbols of `letters`. `spellings` has one for each syllable of `chinese`."""
    syllables, costs = commonest_words(chinese.native, WORDS)
    typable = np.array([*map(bool, spellings), True])[syllables].all(axis=1)
    syllables, costs = syllables[typable], costs[typable, 0]
    codes = np.where(syllables < 0, 0, syllables + _FIRST_SYLLABLE).astype("u4")
    texts, firsts = np.unique(codes.view(f"U{codes.shape[1]}")[:, 0], return_index=True)
    numbered = [bytes(1 + letters.symbol_numbers[c] for c in each) for each in (*spellings, "")]
    spelled = reduce(np.char.add, np.array(numbered)[syllables[firsts].T])
    units = np.zeros(len(texts), UNIT_FIELDS)
    units["token"] = UNKNOWN
    tree = _tree(spelled, costs[firsts])
    return prepare_lexicon(letters.info, texts.tolist(), units, tree, letters.unigram_costs)


def _tree(spelled: Array, costs: Array) -> LexiconTree:
    """`LexiconTree.of_spellings` would take seconds. Each byte is a symbol's number, plus one."""
    order = np.argsort(spelled, kind="stable")
    rows = spelled[order].view(np.uint8).reshape(len(order), spelled.itemsize)
    differs = np.diff(rows, axis=0, prepend=np.uint8(0)) != 0
    is_state = np.logical_or.accumulate(differs, axis=1) & (rows > 0)
    depths = np.broadcast_to(np.arange(1, spelled.itemsize + 1, dtype=np.uint8), rows.shape)
    depth, symbol = (np.insert(each[is_state], 0, 0).astype("i4") for each in (depths, rows - 1))
    exit_count = np.bincount(np.cumsum(is_state.sum(axis=1)), minlength=len(depth))
    return LexiconTree(depth, symbol, exit_count.astype(np.int32), order, costs[order])
