"""Running one function over a stream of work, in order and in bounded memory."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from typing import Any, Self, TypeVar

from keyfst.errors import InputError

T = TypeVar("T")
R = TypeVar("R")
MAX_JOBS = 256


class Workers:
    """This thread, or several threads. Use it in a `with` block."""

    remote = False  # Whether the workers may not see this process's files.

    def __init__(self, jobs: int = 1) -> None:
        if not 1 <= jobs <= MAX_JOBS:
            raise InputError(f"choose 1 to {MAX_JOBS} jobs")
        self.jobs = jobs
        self._stack = ExitStack()
        self._submit: Callable[..., Any] | None = None

    def __enter__(self) -> Self:
        if self.jobs > 1:
            from concurrent.futures import ThreadPoolExecutor

            pool = ThreadPoolExecutor(self.jobs)
            self._stack.callback(pool.shutdown, cancel_futures=True)
            self._submit = pool.submit
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def map(
        self, function: Callable[[T], R], items: Iterable[T], most_ahead: float = math.inf
    ) -> Iterator[R]:
        """Items are taken ahead of the results: two for each job, or `most_ahead`."""
        if self._submit is None:
            yield from map(function, items)
            return
        pending: deque[Any] = deque()
        fault = None
        remaining = iter(items)
        while True:
            try:
                pending.append(self._submit(function, next(remaining)))
            except StopIteration:
                break
            except InputError as error:  # As on one thread, what was read before it comes first.
                fault = error
                break
            if len(pending) > min(2 * self.jobs, most_ahead):
                yield self._result(pending.popleft())
        while pending:
            yield self._result(pending.popleft())
        if fault:
            raise fault

    def _result(self, future: Any) -> Any:
        return future.result()
