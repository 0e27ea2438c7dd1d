"""Scoring one system, perhaps against another: in all, by group, and utterance by utterance."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import IO, Any

from keyfst.evaluation.error_rates import Counts, Tally, count_errors, span, with_interval
from keyfst.evaluation.labels import Group, Labels, natural_order
from keyfst.evaluation.tables import CsvWriter, table

ROW_LABELS = ("id", "user", "condition")


@dataclass
class _Pair:
    own: Tally = field(default_factory=Tally)
    rival: Tally = field(default_factory=Tally)


class Scoreboard:
    """`rows` gets a CSV row for each utterance."""

    def __init__(
        self, by: Sequence[str] = (), rival: str | None = None, rows: IO[str] | None = None
    ) -> None:
        self._by, self._rival = by, rival
        self._all, self._groups = _Pair(), defaultdict[Group, _Pair](_Pair)
        self.label_names = list(dict.fromkeys([*(ROW_LABELS if rows else ["user"]), *by]))
        headings = [*self.label_names, "reference", "result", *Counts._fields]
        headings += ["against_result", "against_errors"] if rival else []
        self._rows = CsvWriter(rows, headings) if rows else None

    def __len__(self) -> int:
        return len(self._all.own.words)

    def add(self, labels: Labels, reference: str, text: str, rival_text: str | None = None) -> None:
        counts = count_errors(reference, text)
        rivals = None if rival_text is None else count_errors(reference, rival_text)
        group = [self._groups[tuple(labels[name] for name in self._by)]] if self._by else []
        for pair in (self._all, *group):
            pair.own.add_counts(counts, labels["user"])
            if rivals:
                pair.rival.add_counts(rivals, labels["user"])
        if self._rows:
            against = (rival_text, rivals.errors) if rivals else ()
            self._rows.add([*map(labels.get, self.label_names), reference, text, *counts, *against])

    def summary(self) -> dict[str, Any]:
        groups = [
            dict(zip(self._by, group, strict=True)) | self._summary(self._groups[group])
            for group in sorted(self._groups, key=natural_order)
        ]
        return self._summary(self._all) | ({"groups": groups} if self._by else {})

    def describe(self, summary: dict[str, Any]) -> Iterator[str]:
        """A `summary` in words, with whatever `eval` has added to it."""
        people = f" by {summary['users']} users" * (summary["users"] > 1)
        yield (
            "WER {wer:.2f}%{0}, cased WER {cased_wer:.2f}%, CER {cer:.2f}%, "
            "on {words} words in {utterances} utterance{1}{2}"
        ).format(_aside(span(summary["wer_interval"])), "s" * (len(self) > 1), people, **summary)
        if "oracle_wer" in summary:
            yield "WER {oracle_wer:.2f}% with the closest of {nbest} candidates".format(**summary)
        if "keystroke_savings" in summary:
            yield (
                "Keystroke savings {keystroke_savings:.1f}%, "
                "false corrections {false_corrections:.2f}%"
            ).format(**summary)
        if against := summary.get("against"):
            yield "Against {model} (WER {wer:.2f}%): {difference:+.2f} points{0}".format(
                _aside(span(against["difference_interval"], "+.2f")), **against
            )
        if self._by:
            headings = [*self._by, "utterances", "words", "WER (95% interval)", "cased WER", "CER"]
            headings += [f"against {self._rival}"] if self._rival else []
            yield "\n" + table(headings, (list(self._cells(group)) for group in summary["groups"]))

    def _summary(self, pair: _Pair) -> dict[str, Any]:
        if not self._rival:
            return pair.own.summary()
        against = {"model": self._rival, **pair.own.against(pair.rival)}
        return pair.own.summary() | {"against": against}

    def _cells(self, group: dict[str, Any]) -> Iterator[object]:
        yield from (group[name] for name in (*self._by, "utterances", "words"))
        yield with_interval(group["wer"], group["wer_interval"])
        yield from (f"{group[name]:.2f}" for name in ("cased_wer", "cer"))
        if against := group.get("against"):
            yield with_interval(against["difference"], against["difference_interval"], "+.2f")


def _aside(interval: str) -> str:
    return interval and f" (95% interval {interval})"
