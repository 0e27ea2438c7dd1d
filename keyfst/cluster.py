"""The same work as `parallel` does, on Dask Distributed."""

import io
import logging
import math
import pickle
import time
import uuid
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self, TypeVar, cast

from keyfst.errors import InputError, needs_extra
from keyfst.model import Model
from keyfst.parallel import Workers

with needs_extra("cluster"):
    from distributed import Client, KilledWorker, WorkerPlugin, get_worker

T = TypeVar("T")
R = TypeVar("R")
CONNECT_SECONDS, WORKER_SECONDS, POLL_SECONDS = 5, 30, 1


class _Shipment(WorkerPlugin):
    """A function with each model and `Path` that it holds. A worker gets it once, on joining."""

    def __init__(self, function: Callable[[Any], Any]) -> None:
        self.name = f"keyfst-{uuid.uuid4()}"
        paths: dict[Path, int] = {}

        def set_aside(value: object) -> tuple[int, str, bool] | None:
            path = value.path if isinstance(value, Model) else value
            if not isinstance(path, Path):
                return None
            return paths.setdefault(path, len(paths)), path.name, isinstance(value, Model)

        class Pickler(pickle.Pickler):
            persistent_id = staticmethod(set_aside)

        Pickler(pickled := io.BytesIO()).dump(function)
        self._pickled = pickled.getvalue()
        self._files = {
            f"{number}/{file.relative_to(path.parent)}": file.read_bytes()
            for path, number in paths.items()
            for file in (path.iterdir() if path.is_dir() else [path])
            if file.is_file()
        }

    def setup(self, worker: Any) -> None:
        self._folder = TemporaryDirectory(dir=worker.local_directory)
        for name, contents in self._files.items():
            path = Path(self._folder.name, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(contents)

        @cache
        def fetch(reference: tuple[int, str, bool]) -> Model | Path:
            number, name, is_model = reference
            path = Path(self._folder.name, str(number), name)
            return Model(path) if is_model else path

        class Unpickler(pickle.Unpickler):
            persistent_load = staticmethod(fetch)

        self.function = Unpickler(io.BytesIO(self._pickled)).load()

    def teardown(self, worker: Any) -> None:
        self._folder.cleanup()


def _run(shipment: str, item: bytes) -> object:
    """A user's error comes back as a value. Raised here, it would put their text in a log."""
    try:
        return get_worker().plugins[shipment].function(pickle.loads(item))
    except InputError as error:
        return error


class Cluster(Workers):
    """The workers of the scheduler at `address`. Use it in a `with` block."""

    remote = True

    def __init__(self, address: str) -> None:
        super().__init__()
        self._address = address

    def __enter__(self) -> Self:
        # These have a traceback for each lost connection.
        for log in map(logging.getLogger, ("distributed", "distributed.client")):
            self._stack.callback(log.setLevel, log.level)
            log.setLevel(logging.CRITICAL)
        try:
            self._client = self._stack.enter_context(
                Client(self._address, timeout=CONNECT_SECONDS, set_as_default=False)
            )
            self._client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except (OSError, ValueError) as error:
            self._stack.close()
            cure = "start `dask scheduler` there, and `dask worker ADDRESS` for it"
            raise InputError(
                f"no scheduler with a worker answers at {self._address}; {cure}"
            ) from error
        self.jobs = 2 * sum(self._client.nthreads().values())
        self._submit = self._send
        return self

    def map(
        self, function: Callable[[T], R], items: Iterable[T], most_ahead: float = math.inf
    ) -> Iterator[R]:
        shipment = _Shipment(function)
        self._client.register_plugin(shipment)
        self._stack.callback(self._recall, shipment.name)
        # As bytes, Dask need not search each item for tasks of its own.
        sent = map(pickle.dumps, items)
        for result in super().map(partial(_run, shipment.name), sent, most_ahead):
            if isinstance(result, InputError):
                raise result
            yield cast(R, result)

    def _send(self, function: Callable[[T], R], item: T) -> Any:
        if self._client.status != "running":
            raise self._lost("the scheduler is gone")
        with warnings.catch_warnings():  # Its advice is for data that several tasks share.
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._client.submit(function, item, pure=False)

    def _result(self, future: Any) -> Any:
        """Dask itself would wait for ever for another worker."""
        deserted_at = None
        try:
            while True:
                with suppress(TimeoutError):
                    return future.result(timeout=POLL_SECONDS)
                if self._client.nthreads():
                    deserted_at = None
                elif deserted_at is None:
                    deserted_at = time.monotonic()
                    waiting = f"no worker is left; waiting {WORKER_SECONDS} seconds for another"
                    warnings.warn(waiting, stacklevel=1)
                elif time.monotonic() - deserted_at > WORKER_SECONDS:
                    raise self._lost("no worker is left")
        except KilledWorker as error:
            raise self._lost("each worker that took one piece of the work died") from error
        except (CancelledError, OSError) as error:
            raise self._lost("the scheduler is gone") from error

    def _lost(self, problem: str) -> InputError:
        cure = "see Dask's logs, start it again, and repeat the command"
        return InputError(f"{problem}; {cure}", self._address)

    def _recall(self, shipment: str) -> None:
        if self._client.status == "running":
            with suppress(OSError):  # It must not hide the error that ended the run.
                self._client.unregister_worker_plugin(shipment)
