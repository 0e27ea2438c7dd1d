"""The same work as `parallel` does, on Dask Distributed."""

import io
import pickle
import uuid
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self, TypeVar, cast

from keyfst.errors import InputError, needs_extra
from keyfst.model import Model
from keyfst.parallel import Workers

with needs_extra("cluster"):
    from distributed import Client, WorkerPlugin, get_worker

T = TypeVar("T")
R = TypeVar("R")
CONNECT_SECONDS, WORKER_SECONDS = 5, 30


class _Shipment(WorkerPlugin):
    """A function with the model files that it uses. Each worker gets it once, whenever it joins."""

    def __init__(self, function: Callable[[Any], Any]) -> None:
        self.name = f"keyfst-{uuid.uuid4()}"
        models: list[Model] = []

        def set_aside(value: object) -> int | None:
            if not isinstance(value, Model):
                return None
            models.extend(() if value in models else [value])
            return models.index(value)

        class Pickler(pickle.Pickler):
            persistent_id = staticmethod(set_aside)

        Pickler(pickled := io.BytesIO()).dump(function)
        self._pickled = pickled.getvalue()
        self._files = [(model.path.name, model.path.read_bytes()) for model in models]

    def setup(self, worker: Any) -> None:
        self._folder = TemporaryDirectory(dir=worker.local_directory)
        models = []
        for number, (name, contents) in enumerate(self._files):
            path = Path(self._folder.name, str(number), name)
            path.parent.mkdir()
            path.write_bytes(contents)
            models.append(Model(path))

        class Unpickler(pickle.Unpickler):
            persistent_load = staticmethod(models.__getitem__)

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

    def __init__(self, address: str) -> None:
        super().__init__()
        self._address = address

    def __enter__(self) -> Self:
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
        self._submit = partial(self._client.submit, pure=False)
        return self

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        shipment = _Shipment(function)
        self._client.register_plugin(shipment)
        self._stack.callback(self._client.unregister_worker_plugin, shipment.name)
        # As bytes, Dask need not search each item for tasks of its own.
        for result in super().map(partial(_run, shipment.name), map(pickle.dumps, items)):
            if isinstance(result, InputError):
                raise result
            yield cast(R, result)
