"""What a build may use: memory, threads and a cluster. None of them changes its result.

The work is cut into pieces whose size depends on the text alone. The budget only decides how many
of them are worked on at once, and how many wait in memory rather than on disk.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TypeVar

from keyfst.lm_build.progress import Progress
from keyfst.lm_build.spill import Spill
from keyfst.parallel import Workers

T = TypeVar("T")
R = TypeVar("R")

DEFAULT_MEMORY = 2 << 30
MEMORY_FOR_THREAD = 200 << 20  # Its pieces take half of that.
# The text, the counts of its words and those of their classes are each kept in so much of the
# budget. The rest is for what cannot spill: the vocabulary and the finished model.
KEPT_SHARE = 1 / 16


@dataclass
class Workspace:
    memory: int = DEFAULT_MEMORY  # In bytes.
    jobs: int = 1  # Threads, if the memory allows so many.
    cluster: Workers | None = None
    progress: Progress = field(default_factory=Progress)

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
        return (self.cluster or self).map(function, items)
