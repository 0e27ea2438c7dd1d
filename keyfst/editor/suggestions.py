"""What a keyboard shows above its keys."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal

import msgspec

from keyfst.results import Candidate

Source = Literal["correction", "literal", "completion", "prediction"]
# Costs are divided by this before they become probabilities: the models are overconfident.
TEMPERATURE = 1.7


class Suggestion(msgspec.Struct):
    text: str
    source: Source
    confidence: float = 0  # The probability that this was meant. A word's casings share one.
    start: int = 0  # It replaces the pending input from here,
    end: int | None = None  # and up to here, if it leaves the rest pending.
    candidate: Candidate | None = None  # Its units and costs, if it came from the search.

    @property
    def completes(self) -> bool:
        return self.source in ("completion", "prediction")


def with_confidence(priced: Sequence[tuple[Suggestion, float]]) -> list[Suggestion]:
    """The first suggestion of each text, in order. Their costs share out a probability of 1."""
    least = min((cost for _, cost in priced), default=0)
    found: dict[str, tuple[Suggestion, float]] = {}
    for suggestion, cost in priced:
        first, cheapest = found.get(suggestion.text, (suggestion, cost))
        if cost < cheapest:  # Its costs are to explain its confidence.
            first.candidate = suggestion.candidate or first.candidate
        found[suggestion.text] = first, min(cost, cheapest)
    found.pop("", None)
    odds: defaultdict[str, float] = defaultdict(float)
    for text, (_, cost) in found.items():
        odds[text.lower()] += math.exp((least - cost) / TEMPERATURE) if cost < math.inf else 0
    total = sum(odds.values()) or 1
    for text, (suggestion, _) in found.items():
        suggestion.confidence = odds[text.lower()] / total
    return [suggestion for suggestion, _ in found.values()]


def distinct(suggestions: Iterable[Suggestion], limit: int) -> list[Suggestion]:
    found: dict[str, Suggestion] = {}
    for suggestion in suggestions:
        found.setdefault(suggestion.text, suggestion)
        if len(found) == limit:
            break
    return list(found.values())
