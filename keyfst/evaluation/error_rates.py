"""Word and character error rates over a whole corpus."""

from array import array
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import regex
from rapidfuzz.distance import Levenshtein

from keyfst.arrays import Array
from keyfst.errors import InputError
from keyfst.logs import Utterance

_APOSTROPHES = str.maketrans("", "", "'’")
# Chinese has no spaces, so each of its characters counts as a word.
_WORDS = regex.compile(r"\p{Han}|[^\s\p{Han}]+")
_SPACE_BESIDE_HAN = regex.compile(r" (?=\p{Han})|(?<=\p{Han}) ")
RESAMPLES = 1000


def words_of(text: str) -> list[str]:
    return text.split() if text.isascii() else _WORDS.findall(text)


def joined(words: Iterable[str]) -> str:
    """Words as text again, with no spaces between Chinese characters."""
    return _SPACE_BESIDE_HAN.sub("", " ".join(words))


def plain_words(text: str) -> list[str]:
    """The words that `wer` compares: without case or apostrophes."""
    return words_of(text.lower().translate(_APOSTROPHES))


def cased_words(text: str) -> list[str]:
    """The words that `cased_wer` compares: a sentence's first capital is no one's achievement."""
    words = words_of(text.translate(_APOSTROPHES))
    return [word.lower() for word in words[:1]] + words[1:]


def reference_of(utterance: Utterance) -> str:
    if utterance.text is None:
        raise InputError('there is no reference to score; add a "text" field', *utterance.place)
    return utterance.text


def percent(errors: float, total: float) -> float:
    return round(100 * errors / max(total, 1), 3)


@dataclass
class Tally:
    """Errors and reference words, utterance by utterance."""

    errors: "array[int]" = field(default_factory=lambda: array("i"))
    words: "array[int]" = field(default_factory=lambda: array("i"))
    cased_errors: int = 0
    character_errors: int = 0
    characters: int = 0

    def add(self, reference: str, hypothesis: str) -> None:
        wanted, got = plain_words(reference), plain_words(hypothesis)
        self.words.append(len(wanted))
        self.errors.append(Levenshtein.distance(wanted, got))
        self.cased_errors += Levenshtein.distance(cased_words(reference), cased_words(hypothesis))
        self.characters += len(joined(wanted))
        self.character_errors += Levenshtein.distance(joined(wanted), joined(got))

    def add_closest(self, reference: str, hypotheses: Iterable[str]) -> None:
        wanted = plain_words(reference)
        closest = min(hypotheses, key=lambda text: Levenshtein.distance(wanted, plain_words(text)))
        self.add(reference, closest)

    @property
    def wer(self) -> float:
        return percent(sum(self.errors), sum(self.words))

    def summary(self) -> dict[str, Any]:
        return {
            "wer": self.wer,
            "wer_interval": interval(np.array(self.errors), np.array(self.words)),
            "cased_wer": percent(self.cased_errors, sum(self.words)),
            "cer": percent(self.character_errors, self.characters),
            "words": sum(self.words),
            "errors": sum(self.errors),
            "utterances": len(self.words),
        }

    def against(self, other: "Tally") -> dict[str, Any]:
        """This WER minus that of another system on the same utterances."""
        difference, words = np.subtract(self.errors, other.errors), np.array(self.words)
        return {
            "wer": other.wer,
            "difference": percent(int(difference.sum()), int(words.sum())),
            "difference_interval": interval(difference, words),
        }


def interval(errors: Array, words: Array) -> tuple[float, float]:
    """A 95% bootstrap interval, in percent, that resamples whole utterances."""
    if not len(words):
        return 0.0, 0.0
    # Drawing how often each distinct outcome recurs is the same, in time independent of the size.
    outcomes, counts = np.unique(np.stack([errors, words], axis=1), axis=0, return_counts=True)
    draws = np.random.default_rng(0).multinomial(len(words), counts / len(words), RESAMPLES)
    totals = draws @ outcomes
    low, high = np.quantile(100 * totals[:, 0] / totals[:, 1].clip(min=1), [0.025, 0.975])
    return round(float(low), 3), round(float(high), 3)
