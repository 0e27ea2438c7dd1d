"""Speed and error rates of text entry, after Soukoreff and MacKenzie (CHI 2003)."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import starmap
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from keyfst.evaluation.error_rates import percent, without_added_stop
from keyfst.text.tokens import graphemes

CHARACTERS_A_WORD = 5
# A longer text is aligned in parts, which are cut in the middle of so many right characters.
LONG_TEXT, SURE_RUN = 1000, 20


class Entry(NamedTuple):
    """How one text was entered."""

    transcribed: str
    keystrokes: int
    erased: int  # Characters that the typist took back.
    milliseconds: float  # From the first keystroke to the last; 0 if that is not known.


@dataclass
class Measures:
    """Counts are summed over a group's utterances before they are divided."""

    utterances: int = 0
    characters: int = 0  # Transcribed.
    keystrokes: int = 0
    correct: int = 0
    incorrect_not_fixed: int = 0
    incorrect_fixed: int = 0
    timed_characters: int = 0
    seconds: float = 0

    @classmethod
    def of(cls, presented: str, entry: Entry) -> "Measures":
        """Case is no error, since logs seldom hold shift. Nor is a final full stop."""
        wanted = graphemes(_comparable(" ".join(presented.split())))
        got = graphemes(_comparable(without_added_stop(presented, entry.transcribed)))
        counts = starmap(_right_and_wrong, _parts(wanted, got))
        correct, wrong = map(sum, zip(*counts, strict=True))
        length = len(graphemes(entry.transcribed.strip()))
        return cls(
            utterances=1,
            characters=length,
            keystrokes=entry.keystrokes,
            correct=correct,
            incorrect_not_fixed=wrong,
            incorrect_fixed=entry.erased,
            # The clock starts with the first character, which so takes no time.
            timed_characters=max(length - 1, 0) if entry.milliseconds else 0,
            seconds=entry.milliseconds / 1000,
        )

    def __add__(self, other: "Measures") -> "Measures":
        return Measures(*map(sum, zip(vars(self).values(), vars(other).values(), strict=True)))

    def summary(self) -> dict[str, float | None]:
        """None for what the log cannot tell."""
        entered = self.correct + self.incorrect_not_fixed + self.incorrect_fixed
        words = self.timed_characters / CHARACTERS_A_WORD
        return {
            "wpm": round(60 * words / self.seconds, 3) if self.seconds else None,
            "kspc": round(self.keystrokes / self.characters, 4) if self.characters else None,
            "corrected_error_rate": percent(self.incorrect_fixed, entered),
            "uncorrected_error_rate": percent(self.incorrect_not_fixed, entered),
            "total_error_rate": percent(self.incorrect_fixed + self.incorrect_not_fixed, entered),
            "utterances": self.utterances,
            "characters": self.characters,
            "keystrokes": self.keystrokes,
            "seconds": round(self.seconds, 3),
        }


def _parts(wanted: list[str], got: list[str]) -> Iterator[tuple[list[str], list[str]]]:
    """With weights, an alignment takes a hundred times as long as without."""
    here = there = 0
    for run in Levenshtein.opcodes(wanted, got) if len(wanted) > LONG_TEXT else ():
        if run.tag == "equal" and run.src_end - run.src_start >= SURE_RUN:
            mine, theirs = run.src_start + SURE_RUN // 2, run.dest_start + SURE_RUN // 2
            yield wanted[here:mine], got[there:theirs]
            here, there = mine, theirs
    yield wanted[here:], got[there:]


def _right_and_wrong(wanted: list[str], got: list[str]) -> tuple[int, int]:
    """In the shortest of the alignments that have the minimum string distance."""
    edit = len(wanted) + len(got) + 1  # So dear that no number of gaps makes up for one.
    wrong, gaps = divmod(
        Levenshtein.distance(wanted, got, weights=(edit + 1, edit + 1, edit)), edit
    )
    return (len(wanted) + len(got) + gaps) // 2 - wrong, wrong


def _comparable(text: str) -> str:
    return text.strip().lower().replace("’", "'")
