"""One progress bar for all the passes that a build makes over its text."""

import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")


class Pass(NamedTuple):
    title: str
    work: float  # Against the others', as measured on English.


READ = Pass("Reading the text", 7)
SORT = Pass("Sorting n-grams", 3)
COUNT = Pass("Counting n-grams", 4)
PRUNE = Pass("Estimating and pruning", 2)
LOOK_UP = Pass("Looking up n-grams", 1)
FINISH = Pass("Building the lexicon", 2)


class Progress:
    """Without a bar, it shows nothing."""

    def __init__(self, bar: Any = None) -> None:
        self._bar = bar

    def advance(self, step: Pass, share: float) -> None:
        if self._bar is not None:
            if self._bar.desc != step.title:
                self._bar.set_description_str(step.title)
            self._bar.update(min(share * step.work, self._bar.total - self._bar.n))

    def track(self, step: Pass, items: Iterable[T], count: int) -> Iterator[T]:
        for item in items:
            self.advance(step, 1 / count)
            yield item


@contextmanager
def shown(plan: Iterable[Pass]) -> Iterator[Progress]:
    """A bar for these passes, if someone is watching. Messages appear above it."""
    if not sys.stderr.isatty():
        yield Progress()
        return
    from tqdm.contrib.logging import tqdm_logging_redirect

    with (
        tqdm_logging_redirect(
            total=sum(step.work for step in plan),
            bar_format="{desc:22} {percentage:3.0f}% |{bar}| {elapsed} so far, {remaining} left",
            smoothing=0,
            miniters=0,
            leave=False,
        ) as bar,
        warnings.catch_warnings(),
    ):
        warnings.showwarning = bar.external_write_mode(sys.stderr)(warnings.showwarning)
        yield Progress(bar)
