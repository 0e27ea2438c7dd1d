"""Words and their readings, by jieba and pypinyin. Converting does not need this."""

import logging
import warnings
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache

from keyfst.errors import needs_extra
from keyfst.pinyin.dictionaries import Reading
from keyfst.pinyin.rules import is_han, rules

with needs_extra("build"), warnings.catch_warnings():
    warnings.simplefilter("ignore")  # jieba's own deprecations.
    import jieba
    from pypinyin import Style, lazy_pinyin, pinyin

# A character alone takes a lesser reading far less often than it does within words.
LESSER_READING_SHARE, DICTIONARY_READING = 0.05, 1e-4


@cache
def _tokenizer() -> "jieba.Tokenizer":
    jieba.setLogLevel(logging.ERROR)
    tokenizer = jieba.Tokenizer()
    # jieba would keep this in a shared temporary folder, and load whatever it found there.
    tokenizer.FREQ, tokenizer.total = tokenizer.gen_pfdict(tokenizer.get_dict_file())
    tokenizer.initialized = True
    return tokenizer


def cut(text: str, guess_new_words: bool = False) -> list[str]:
    return _tokenizer().lcut(text, HMM=guess_new_words)


def dictionary() -> dict[str, float]:
    """jieba's words, with their counts."""
    return {word: count for word, count in _tokenizer().FREQ.items() if count and is_han(word)}


@lru_cache(1 << 19)
def reading(word: str) -> Reading | None:
    """Toneless, with v for ü; None unless each character has a reading."""
    syllables = tuple(lazy_pinyin(word, errors="ignore")) if is_han(word) else ()
    return syllables if len(syllables) == len(word) and "".join(syllables).isascii() else None


def syllables_of(text: str) -> list[str | None]:
    """A syllable, or None, for each character."""
    return [
        s
        for word in cut(text, True)
        for s in reading(word) or [(reading(c) or [None])[0] for c in word]
    ]


def weighted_readings(
    words: Sequence[str], frequencies: Mapping[str, float]
) -> list[dict[Reading, float]]:
    """For each word, the probability of each of its readings."""
    within_words: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for word in words:
        for character, syllable in zip(word, reading(word) or (), strict=False):
            within_words[character][syllable] += 1 + round(frequencies.get(word, 0))
    found = []
    for word in words:
        usual = reading(word)
        shares = {usual: 1.0} if usual else {}
        if usual and len(word) == 1:
            uses, common = within_words[word], rules().common_readings.get(word, {})
            for syllable in [*pinyin(word, Style.NORMAL, heteronym=True)[0], *uses]:
                share = LESSER_READING_SHARE * uses[syllable] / uses.total() + DICTIONARY_READING
                if syllable.isascii():
                    shares.setdefault((syllable,), share)
            shares |= {(syllable,): share for syllable, share in common.items()}
        total = sum(shares.values())
        found.append({syllables: share / total for syllables, share in shares.items()})
    return found
