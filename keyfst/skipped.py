"""Lines that a reader takes for no data. None is left out in silence."""

import warnings
from collections import defaultdict

from keyfst.errors import place_of

MAX_NAMED = 5
_TOTALS = {"total", "totals", "grand total", "sum", "summe", "gesamt", "totaal", "i alt"}


def is_total(label: str) -> bool:
    """Whether a spreadsheet labels a row of sums so."""
    return label.lower().rstrip(":") in _TOTALS


class Skipped:
    """Collects a file's skipped lines, to warn of them once for each reason."""

    def __init__(self, path: object) -> None:
        self._path = path
        self._named: defaultdict[str, list[str]] = defaultdict(list)
        self._unnamed: defaultdict[str, int] = defaultdict(int)

    def add(self, number: int, line: str, reason: str) -> None:
        if len(self._named[reason]) < MAX_NAMED:
            self._named[reason].append(f"line {number} ({line[:40]!r})")
        else:
            self._unnamed[reason] += 1

    def warn(self) -> None:
        for reason, named in self._named.items():
            more = f" and {self._unnamed[reason]} more" if self._unnamed[reason] else ""
            message = f"{place_of(self._path)}: skipped {', '.join(named)}{more}: {reason}"
            warnings.warn(message, stacklevel=3)
