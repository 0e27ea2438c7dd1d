"""What a build may use: memory, threads and a cluster. None of them changes its result.

The work is cut into pieces whose size depends on the text alone. The budget only decides how many
of them are worked on at once, and how many wait in memory rather than on disk.
"""

import resource
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TypeVar

from keyfst._native import release_freed_memory
from keyfst.lm_build.progress import Progress
from keyfst.lm_build.spill import Spill
from keyfst.parallel import Workers

T = TypeVar("T")
R = TypeVar("R")

DEFAULT_MEMORY = 2 << 30
MEMORY_FOR_THREAD = 200 << 20  # Its pieces take half of that.
MEMORY_FOR_SENDING = 32 << 20  # For each piece that is on its way to a cluster or back.
# The text, the counts of its words and those of their classes are each kept in so much of the
# budget. The rest is for what cannot spill: the vocabulary and the finished model.
KEPT_SHARE = 1 / 16


def _peak_bytes() -> int:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else peak << 10


@dataclass
class Workspace:
    memory: int = DEFAULT_MEMORY  # In bytes.
    jobs: int = 1  # Threads, if the memory allows so many.
    cluster: Workers | None = None
    progress: Progress = field(default_factory=Progress)
    _earlier_peak: int | None = field(default_factory=_peak_bytes, repr=False)

    @property
    def kept_bytes(self) -> int:
        return int(KEPT_SHARE * self.memory)

    def spill(self) -> Spill:
        return Spill(self.kept_bytes)

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """On this machine: for work that takes less time than sending it would."""
        with Workers(min(self.jobs, max(self.memory // MEMORY_FOR_THREAD, 1))) as threads:
            yield from threads.map(function, items)

    def share_out(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """On the cluster, if there is one."""
        if self.cluster is None:
            return self.map(function, items)
        return self.cluster.map(function, items, self.memory // MEMORY_FOR_SENDING)

    def tidy(self) -> None:
        """Between stages: give back what the last one freed, and say once if it took too much."""
        release_freed_memory()
        if self._earlier_peak is not None and _peak_bytes() > self._earlier_peak + self.memory:
            self._earlier_peak = None
            warnings.warn(
                f"the build has taken {_peak_bytes() >> 20} MB, which is over its budget. The "
                "vocabulary, word lists and finished model cannot spill to disk; raise --memory, "
                "or lower --max-units and --max-ngrams",
                stacklevel=2,
            )
