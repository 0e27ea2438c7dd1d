"""Errors that users can mend. The commands print them and exit with status 2."""

from collections.abc import Iterator
from contextlib import contextmanager


def place_of(path: object, line: int | None = None) -> str:
    name = "standard input" if path == "-" else str(path)
    return name if line is None else f"{name}, line {line}"


class InputError(ValueError):
    """Bad input. The message names the place, the cause and the cure."""

    def __init__(self, problem: str, path: object = None, line: int | None = None) -> None:
        super().__init__(problem if path is None else f"{place_of(path, line)}: {problem}")


class MissingExtraError(ImportError):
    """A feature needs an optional part of the install."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wrap the imports of an optional dependency."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"this needs {error.name}; in keyfst's source folder, run: pip install '.[{extra}]'"
        ) from error
