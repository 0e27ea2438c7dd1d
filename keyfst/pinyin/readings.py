"""How words are read, by CC-CEDICT and pypinyin. Converting does not need this."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import product

from keyfst.errors import needs_extra
from keyfst.pinyin.dictionaries import Reading, Shares, normalised
from keyfst.pinyin.rules import is_han, rules, toneless
from keyfst.pinyin.words import cut

with needs_extra("build"):
    from pypinyin import lazy_pinyin
    from pypinyin.pinyin_dict import pinyin_dict as all_characters
    from pypinyin_dict.phrase_pinyin_data.cc_cedict import phrases_dict as listed_words
    from pypinyin_dict.pinyin_data.kxhc1983 import pinyin_dict as modern_characters

# The weight of a character's further readings, in a dictionary of modern Chinese or only elsewhere.
MODERN_READING, OLD_READING = 2e-3, 1e-4
# pypinyin's reading is added with this weight. It breaks ties, and its errors are people's too.
PYPINYIN_WEIGHT = 0.1
LEAST_GUESS, MAX_GUESSES = 0.04, 4
LONGEST_PART = 4


def characters() -> set[str]:
    """The basic block, the modern dictionary, and whatever else a syllable needs to be typed."""
    found = {*map(chr, range(0x4E00, 0x9FA6)), *map(chr, modern_characters), *rules().readings}
    return {character for character in found if is_han(character)}


@lru_cache(1 << 19)
def reading(word: str) -> Reading | None:
    """The likeliest: toneless, with v for ü. None unless each character has a reading."""
    shares = shares_of(word)
    return max(shares, key=shares.__getitem__, default=None)


def syllables_of(text: str) -> list[str | None]:
    """A syllable, or None, for each character."""
    return [s for word in cut(text, guess_new_words=True) for s in word_syllables(word)]


def word_syllables(word: str) -> Sequence[str | None]:
    return reading(word) or [(reading(character) or [None])[0] for character in word]


def shares_of(word: str) -> Shares:
    """The probability of each of a word's readings."""
    if not is_han(word):
        return {}
    if len(word) == 1:
        return _alone(word)
    weights = dict(_listed(word) or _guessed(word))
    usual = tuple(lazy_pinyin(word, errors="ignore"))
    if len(usual) == len(word) and "".join(usual).isascii():
        weights[usual] = weights.get(usual, 0) + PYPINYIN_WEIGHT
    return normalised(weights)


@cache
def _alone(character: str) -> Shares:
    old, modern = (
        [s for s in toneless(table.get(ord(character), "")).split(",") if s and s.isascii()]
        for table in (all_characters, modern_characters)
    )
    weights = dict.fromkeys(old, OLD_READING) | dict.fromkeys(modern, MODERN_READING)
    weights |= dict.fromkeys(old[:1], 1.0) | rules().readings.get(character, {})
    return normalised({(syllable,): weight for syllable, weight in weights.items()})


def _listed(word: str) -> Shares:
    if word in rules().readings:
        return {tuple(s.split()): share for s, share in rules().readings[word].items()}
    choices = [sorted(set(map(toneless, syllables))) for syllables in listed_words.get(word, ())]
    if len(choices) != len(word):
        return {}
    # The 儿 of 这儿 is listed as r, and typed as er.
    found = [tuple("er" if s == "r" else s for s in chosen) for chosen in product(*choices)]
    return normalised({reading: 1 for reading in found if "".join(reading).isascii()})


def _guessed(word: str) -> Shares:
    """From the listed words within it, and each other character's likely readings there."""
    guesses: Shares = {(): 1}
    for part in _parts(word):
        longer = {
            before + reading: so_far * share
            for (before, so_far), (reading, share) in product(guesses.items(), part.items())
        }
        best = sorted(longer, key=longer.__getitem__, reverse=True)[:MAX_GUESSES]
        least = LEAST_GUESS * max(longer.values(), default=math.inf)
        guesses = {reading: longer[reading] for reading in best if longer[reading] >= least}
    return normalised(guesses)


def _parts(word: str) -> Iterator[Shares]:
    at = 0
    while at < len(word):
        ends = range(min(at + LONGEST_PART, len(word)), at + 1, -1)
        end = next((end for end in ends if word[at:end] in listed_words), at + 1)
        yield _listed(word[at:end]) if end > at + 1 else _within_words(word[at], at == 0)
        at = end


@cache
def _within_words(character: str, opens_word: bool) -> Shares:
    """Half as the character is read alone, and half as in that place of the listed words."""
    uses = normalised(_uses()[character, opens_word])
    alone = _alone(character)
    return normalised({r: alone.get(r, 0) + uses.get(r, 0) for r in alone | uses})


@cache
def _uses() -> defaultdict[tuple[str, bool], Counter[Reading]]:
    uses: defaultdict[tuple[str, bool], Counter[Reading]] = defaultdict(Counter)
    for word in listed_words:
        for reading in _listed(word):
            for at, character in enumerate(word):
                uses[character, at == 0][reading[at : at + 1]] += 1
    return uses
