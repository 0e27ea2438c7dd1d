"""The paper's measures: how often the reference is among the first K candidates."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from rapidfuzz.distance import Levenshtein

from keyfst.evaluation.error_rates import percent
from keyfst.evaluation.tables import table
from keyfst.pinyin.cases import Case

RANKS = (1, 5, 10)
HEADINGS = ("cases", "P@1", "P@5", "P@10", "characters", "ms")


@dataclass
class Precision:
    cases: int = 0
    hits: list[int] = field(default_factory=lambda: [0] * len(RANKS))
    characters: int = 0
    character_errors: int = 0
    seconds: float = 0

    def add(self, reference: str, texts: Sequence[str], seconds: float) -> None:
        self.cases += 1
        self.hits = [
            hits + (reference in texts[:k]) for hits, k in zip(self.hits, RANKS, strict=True)
        ]
        self.characters += len(reference)
        self.character_errors += Levenshtein.distance(reference, texts[0])
        self.seconds += seconds

    def summary(self) -> dict[str, Any]:
        return {
            "cases": self.cases,
            **{
                f"p@{k}": percent(hits, self.cases)
                for k, hits in zip(RANKS, self.hits, strict=True)
            },
            "character_accuracy": percent(self.characters - self.character_errors, self.characters),
            "ms_per_case": round(1000 * self.seconds / max(self.cases, 1), 3),
        }

    def cells(self) -> list[str]:
        cases, *rates, milliseconds = self.summary().values()
        return [str(cases), *(f"{rate:.1f}" for rate in rates), f"{milliseconds:.2f}"]


@dataclass
class Scores:
    """Overall, by domain, and by the lengths of context and target."""

    overall: Precision = field(default_factory=Precision)
    domains: defaultdict[str, Precision] = field(default_factory=lambda: defaultdict(Precision))
    lengths: defaultdict[tuple[str, str], Precision] = field(
        default_factory=lambda: defaultdict(Precision)
    )

    def add(self, case: Case, texts: Sequence[str], seconds: float) -> None:
        groups = [self.overall]
        if case.domain:
            groups.append(self.domains[case.domain])
        if case.context_len is not None and case.target_len is not None:
            groups.append(self.lengths[str(case.context_len), str(case.target_len)])
        for group in groups:
            group.add(case.text or "", texts, seconds)

    def summary(self) -> dict[str, Any]:
        return {
            **self.overall.summary(),
            "domains": {name: group.summary() for name, group in sorted(self.domains.items())},
            "lengths": [
                {"context": c, "target": t, **group.summary()}
                for (c, t), group in sorted(self.lengths.items())
            ],
        }

    def tables(self) -> str:
        groups = [("all", self.overall), *sorted(self.domains.items())]
        text = table(("domain", *HEADINGS), ([name, *group.cells()] for name, group in groups))
        if not self.lengths:
            return text
        contexts, targets = (
            sorted(set(names), key=lambda n: (n.endswith("+"), len(n), n))
            for names in zip(*self.lengths, strict=True)
        )
        rows = (
            [c, *(" / ".join(self.lengths.get((c, t), Precision()).cells()[1:4]) for t in targets)]
            for c in contexts
        )
        return text + "\n\n" + table(("context \\ target: P@1 / P@5 / P@10", *targets), rows)
