"""What a command has read, so that nothing it writes takes the place of any of it."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from keyfst.errors import InputError

File = str | os.PathLike[str] | int  # A path, or an open descriptor.
_DESCRIPTORS: dict[File, str] = {0: "standard input", 1: "standard output"}

# The inputs and announced outputs of the running command. A program that calls the library has
# none, and may rewrite what it read.
_commands: list[tuple[set[File], list[File]]] = []


@contextmanager
def guarded(outputs: Iterable[File]) -> Iterator[None]:
    _commands.append((set(), list(outputs)))
    try:
        yield
    finally:
        _commands.pop()


def note_input(file: File) -> None:
    for inputs, outputs in _commands:
        inputs.add(file)
        for output in outputs:
            _refuse_same(file, output)


def check_output(output: File) -> None:
    for inputs, _ in _commands:
        for file in tuple(inputs):  # Other threads may be reading.
            _refuse_same(file, output)


def _refuse_same(file: File, output: File) -> None:
    try:
        read, written = os.stat(file), os.stat(output)  # noqa: PTH116
    except (OSError, ValueError):
        return
    if stat.S_ISREG(read.st_mode) and os.path.samestat(read, written):
        problem = f"this would overwrite an input ({_DESCRIPTORS.get(file, file)})"
        raise InputError(f"{problem}; name another output", _DESCRIPTORS.get(output, output))
