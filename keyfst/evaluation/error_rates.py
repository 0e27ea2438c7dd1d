"""Word and character error rates over a whole corpus."""

from array import array
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import regex
from rapidfuzz.distance import Levenshtein

from keyfst.arrays import Array
from keyfst.errors import InputError
from keyfst.logs import Utterance
from keyfst.text.casing import folded
from keyfst.text.tokens import Kind, kind_of

_APOSTROPHES = str.maketrans("", "", "'’")
# Chinese has no spaces, so each of its characters counts as a word.
_WORDS = regex.compile(r"\p{Han}|[^\s\p{Han}]+")
_SPACE_BESIDE_HAN = regex.compile(r" (?=\p{Han})|(?<=\p{Han}) ")
_LAST_MARKS = regex.compile(r"(?r)[^\p{L}\p{M}\p{N}\s]*+")
RESAMPLES, UNNAMED = 1000, -1

Interval = tuple[float, float] | None


def words_of(text: str) -> list[str]:
    return text.split() if text.isascii() else _WORDS.findall(text)


def joined(words: Iterable[str]) -> str:
    """Words as text again, with no spaces between Chinese characters."""
    text = " ".join(words)
    return text if text.isascii() else _SPACE_BESIDE_HAN.sub("", text)


def plain_words(text: str) -> list[str]:
    """The words that `wer` compares: without case or apostrophes."""
    return words_of(folded(text).translate(_APOSTROPHES))


def cased_words(text: str) -> list[str]:
    """The words that `cased_wer` compares: a sentence's first capital is no one's achievement."""
    words = words_of(text.translate(_APOSTROPHES))
    return [folded(word) for word in words[:1]] + words[1:]


def without_added_stop(reference: str, hypothesis: str) -> str:
    """Prompts seldom end in a full stop, and people who type one make no error."""
    if hypothesis[-1:].isalnum() or not (stop := _final_stop(hypothesis)) or _final_stop(reference):
        return hypothesis
    return hypothesis.rstrip().removesuffix(stop).rstrip()


def _final_stop(text: str) -> str:
    marks = _LAST_MARKS.match(text.rstrip())
    return marks[0] if marks and marks[0] and kind_of(marks[0]) is Kind.STOP else ""


def reference_of(utterance: Utterance) -> str:
    if utterance.text is None:
        raise InputError('there is no reference to score; add a "text" field', *utterance.place)
    return utterance.text


def percent(errors: float, total: float) -> float:
    return round(100 * errors / max(total, 1), 3)


class Counts(NamedTuple):
    """Of one utterance."""

    words: int
    errors: int
    cased_errors: int
    characters: int
    character_errors: int


def count_errors(reference: str, hypothesis: str) -> Counts:
    hypothesis = without_added_stop(reference, hypothesis)
    wanted, got = plain_words(reference), plain_words(hypothesis)
    characters = joined(wanted)
    return Counts(
        len(wanted),
        Levenshtein.distance(wanted, got),
        Levenshtein.distance(cased_words(reference), cased_words(hypothesis)),
        len(characters),
        Levenshtein.distance(characters, joined(got)),
    )


@dataclass
class Tally:
    """Errors and reference words, utterance by utterance."""

    errors: "array[int]" = field(default_factory=lambda: array("i"))
    words: "array[int]" = field(default_factory=lambda: array("i"))
    typists: "array[int]" = field(default_factory=lambda: array("i"))  # Numbers in `users`.
    users: dict[str, int] = field(default_factory=dict)
    cased_errors: int = 0
    character_errors: int = 0
    characters: int = 0

    def add(self, reference: str, hypothesis: str, user: object = None) -> None:
        self.add_counts(count_errors(reference, hypothesis), user)

    def add_counts(self, counts: Counts, user: object = None) -> None:
        self.words.append(counts.words)
        self.errors.append(counts.errors)
        named = user not in (None, "")
        self.typists.append(self.users.setdefault(str(user), len(self.users)) if named else UNNAMED)
        self.cased_errors += counts.cased_errors
        self.characters += counts.characters
        self.character_errors += counts.character_errors

    def add_closest(self, reference: str, hypotheses: Iterable[str]) -> None:
        wanted = plain_words(reference)

        def errors(text: str) -> int:
            return Levenshtein.distance(wanted, plain_words(without_added_stop(reference, text)))

        self.add(reference, min(hypotheses, key=errors))

    @property
    def wer(self) -> float:
        return percent(sum(self.errors), sum(self.words))

    def summary(self) -> dict[str, Any]:
        return {
            "wer": self.wer,
            "wer_interval": self._interval(np.array(self.errors)),
            "cased_wer": percent(self.cased_errors, sum(self.words)),
            "cer": percent(self.character_errors, self.characters),
            "words": sum(self.words),
            "errors": sum(self.errors),
            "utterances": len(self.words),
            "users": len(self.users),
        }

    def against(self, other: "Tally") -> dict[str, Any]:
        """This WER minus that of another system on the same utterances."""
        difference = np.subtract(self.errors, other.errors)
        return {
            "wer": other.wer,
            "difference": percent(int(difference.sum()), sum(self.words)),
            "difference_interval": self._interval(difference),
        }

    def _interval(self, errors: Array) -> Interval:
        """One person's utterances are alike, so where there are several, people are resampled."""
        words, typists = np.array(self.words), np.array(self.typists)
        if len(self.users) > 1:
            strangers = typists == UNNAMED
            typists[strangers] = len(self.users) + np.arange(strangers.sum())
            errors, words = (np.bincount(typists, each).astype(int) for each in (errors, words))
        return interval(errors, words)


def interval(errors: Array, words: Array) -> Interval:
    """A 95% bootstrap interval, in percent, that resamples these pairs. A single one has none."""
    if len(words) < 2:
        return None
    # Drawing how often each distinct outcome recurs is the same, in time independent of the size.
    outcomes, counts = np.unique(np.stack([errors, words], axis=1), axis=0, return_counts=True)
    draws = np.random.default_rng(0).multinomial(len(words), counts / len(words), RESAMPLES)
    totals = draws @ outcomes
    low, high = np.quantile(100 * totals[:, 0] / totals[:, 1].clip(min=1), [0.025, 0.975])
    return round(float(low), 3), round(float(high), 3)


def span(interval: Interval, form: str = ".2f") -> str:
    """An interval in words; empty if there is none."""
    return " to ".join(format(end, form) for end in interval or ())


def with_interval(rate: float, interval: Interval, form: str = ".2f") -> str:
    return format(rate, form) + (f" ({span(interval, form)})" if interval else "")
