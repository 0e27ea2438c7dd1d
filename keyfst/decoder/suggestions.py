"""What a keyboard shows above its keys."""

import math
from collections.abc import Iterable, Sequence
from typing import Literal

import msgspec

from keyfst.decoder.results import Candidate

Source = Literal["correction", "literal", "completion", "prediction"]
# Costs are divided by this before they become probabilities: the models are overconfident.
TEMPERATURE = 1.7


class Suggestion(msgspec.Struct):
    text: str
    source: Source
    confidence: float  # The probability that this was meant, among the readings or the completions.
    start: int  # It replaces the pending strokes from here on.
    candidate: Candidate | None = None  # Its units and costs, if it came from the search.


def with_confidence(
    candidates: Sequence[Candidate], source: Source, start: int
) -> list[Suggestion]:
    """One suggestion for each text, best first. A word's casings share one confidence."""
    odds: dict[str, float] = {}
    found: dict[str, Candidate] = {}
    for candidate in candidates:
        weight = math.exp(min((candidates[0].cost - candidate.cost) / TEMPERATURE, 50))
        odds[candidate.text.lower()] = odds.get(candidate.text.lower(), 0) + weight
        found.setdefault(candidate.text, candidate)
    total = sum(odds.values())
    return [
        Suggestion(text, source, odds[text.lower()] / total, min(start, candidate.start), candidate)
        for text, candidate in found.items()
        if text
    ]


def distinct(suggestions: Iterable[Suggestion], limit: int) -> list[Suggestion]:
    found: dict[str, Suggestion] = {}
    for suggestion in suggestions:
        found.setdefault(suggestion.text, suggestion)
    return list(found.values())[:limit]
