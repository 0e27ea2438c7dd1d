"""Asking a scorer about the places where readings differ, and weighing its answers."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby
from os import PathLike
from typing import Self

from rapidfuzz.distance import Levenshtein

from keyfst import files
from keyfst.errors import InputError
from keyfst.rescore.protocol import Choice, Scorer
from keyfst.rescore.readings import Readings, Rival
from keyfst.rescore.sources import load_scorer
from keyfst.results import Candidate
from keyfst.spatial.parameters import Weights

REACH = 200  # A scorer is shown at least this many characters on each side, if there are so many.
_WORD, _CHARACTER = re.compile(r"\S+"), re.compile(r"\S")

Change = tuple[int, int, str]  # Where it starts and ends in the best text, and what stands there.
Verdicts = list[float | None]  # What the scorer charges each rival, above the best text, if asked.


class Rescorer:
    """A scorer with its weights. Threads may share it.

    Args:
        scorer: A Hugging Face model's name or folder, an ARPA or KenLM file, or a `Scorer`.
        weights: By default, those that suit the scorer's kind.
    """

    def __init__(self, scorer: files.StrPath | Scorer, weights: Weights | None = None) -> None:
        self.scorer = load_scorer(scorer) if isinstance(scorer, str | PathLike) else scorer
        if not callable(getattr(self.scorer, "costs", None)):
            raise InputError("a rescorer is a name, a path, or an object with a `costs` method")
        self.name: str = getattr(self.scorer, "name", type(self.scorer).__name__)
        self.weights: Weights = weights or getattr(self.scorer, "weights", Weights())

    @classmethod
    def of(
        cls, source: "files.StrPath | Scorer | Self", fitted: Mapping[str, Weights] | None = None
    ) -> Self:
        """`source` itself if it has its weights already; or else with those fitted for its name."""
        if isinstance(source, Rescorer):
            return source
        rescorer = cls(source)
        rescorer.weights = (fitted or {}).get(rescorer.name, rescorer.weights)
        return rescorer

    def choose(self, inputs: Sequence[Readings], nbest: int) -> list[list[Candidate]]:
        """Each input's best candidates. The scorer gets all their choices in one batch."""
        return [
            ranked(readings, verdicts, self.weights, nbest)
            for readings, verdicts in zip(inputs, self.verdicts(inputs), strict=True)
        ]

    def verdicts(self, inputs: Sequence[Readings]) -> list[Verdicts]:
        questions = [_Questions(readings, self.weights.beam) for readings in inputs]
        choices = [choice for each in questions for choice in each.choices]
        costs = [list(map(float, row)) for row in self.scorer.costs(choices)] if choices else []
        complete = list(map(len, costs)) == [len(choice.options) for choice in choices]
        if not complete or not all(math.isfinite(cost) for row in costs for cost in row):
            raise InputError(f"{self.name} must give a finite cost for each option of each choice")
        answers = iter(costs)
        return [each.verdicts(answers.__next__) for each in questions]


def ranked(readings: Readings, verdicts: Verdicts, weights: Weights, nbest: int) -> list[Candidate]:
    language = [
        rival.language
        if verdict is None
        else weights.first_pass * rival.language + weights.scorer * verdict
        for rival, verdict in zip(readings.rivals, verdicts, strict=True)
    ]
    return readings.ranked(language, nbest)


class _Questions:
    """A choice for each place in one input. Rivals that make the same change share its option."""

    def __init__(self, readings: Readings, beam: float) -> None:
        self._changes = [
            _changes(readings, rival) if rival.margin <= beam else None for rival in readings.rivals
        ]
        self._places: dict[tuple[int, int], list[str]] = defaultdict(list)
        for start, end, text in sorted({c for changes in self._changes for c in changes or ()}):
            self._places[start, end].append(text)
        whole, shift = readings.before + readings.text + readings.after, len(readings.before)
        self.choices = [
            _choice(whole, shift + start, shift + end, texts)
            for (start, end), texts in self._places.items()
        ]

    def verdicts(self, next_answer: Callable[[], list[float]]) -> Verdicts:
        charges: dict[Change, float] = {}
        for place, texts in self._places.items():
            own, *costs = next_answer()
            charges |= {(*place, text): cost - own for text, cost in zip(texts, costs, strict=True)}
        return [sum(map(charges.__getitem__, each)) if each else None for each in self._changes]


def _choice(text: str, start: int, end: int, others: Sequence[str]) -> Choice:
    # The window moves in strides, so that neighbouring choices begin alike and share that work.
    opening = max(start // REACH - 1, 0) * REACH
    if opening:
        opening = max(opening, text.find(" ", opening, opening + REACH // 2) + 1)
    return Choice(text[opening:start], (text[start:end], *others), text[end : end + REACH])


def _changes(readings: Readings, rival: Rival) -> list[Change]:
    """Each run of words in which a rival differs. None is empty, on either side."""
    pattern = _WORD if readings.spaced else _CHARACTER
    old = list(pattern.finditer(readings.text, rival.start, rival.end))
    new = list(pattern.finditer(rival.text))
    if not (old and new):
        return []
    runs = list(_differing_runs([token[0] for token in old], [token[0] for token in new]))
    if any(a == b or c == d for a, b, c, d in runs):
        runs = [(0, len(old), 0, len(new))]
    return [
        (old[a].start(), old[b - 1].end(), rival.text[new[c].start() : new[d - 1].end()])
        for a, b, c, d in runs
    ]


def _differing_runs(old: list[str], new: list[str]) -> Iterator[tuple[int, int, int, int]]:
    for equal, group in groupby(Levenshtein.opcodes(old, new), lambda edit: edit.tag == "equal"):
        if not equal:
            run = list(group)
            yield run[0].src_start, run[-1].src_end, run[0].dest_start, run[-1].dest_end
