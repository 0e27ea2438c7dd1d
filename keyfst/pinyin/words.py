"""Cutting Chinese text into words, with jieba. Converting does not need this."""

import logging
import sys
import warnings
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache

from keyfst.errors import needs_extra
from keyfst.pinyin.rules import is_han

with needs_extra("build"), warnings.catch_warnings():
    warnings.simplefilter("ignore")  # jieba's own deprecations.
    import jieba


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


def cut_all(sentences: Sequence[str], jobs: int = 1) -> list[list[str]]:
    """Equal words share their memory."""
    _tokenizer()  # Once, for all processes that fork from this one.
    with ProcessPoolExecutor(jobs) as pool:
        each = pool.map(cut, sentences, chunksize=2000) if jobs > 1 else map(cut, sentences)
        return [[*map(sys.intern, words)] for words in each]


def parts_of_speech() -> dict[str, str]:
    with _tokenizer().get_dict_file() as file:
        return {word: tag for word, _, tag in map(str.split, map(bytes.decode, file))}


def known_words() -> dict[str, float]:
    """jieba's words, with their counts."""
    return {word: count for word, count in _tokenizer().FREQ.items() if count and is_han(word)}
