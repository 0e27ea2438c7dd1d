"""Errors that users can mend. The commands print them and exit with status 2."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Bad input. The message names the place, the cause and the cure."""

    def __init__(self, problem: str, path: object = None, line: int | None = None) -> None:
        place = "standard input" if path == "-" else path
        if line is not None:
            place = f"{place}, line {line}"
        super().__init__(problem if path is None else f"{place}: {problem}")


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
