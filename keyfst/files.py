"""Reading and writing files: the one place that knows about encodings and compression."""

import io
import lzma
import os
import sys
import unicodedata
import zlib
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib.util import find_spec
from pathlib import Path
from typing import IO, TypeVar, cast

import msgspec

from keyfst.errors import InputError

StrPath = str | os.PathLike[str]
T = TypeVar("T")

MAX_LINE_CHARACTERS = 16_000_000
COMPRESSED = (".gz", ".xz", ".bz2", ".zst")
DATA = Path(find_spec("keyfst.data").origin).parent  # type: ignore[union-attr, arg-type]


def find(name: StrPath, folder: str, suffix: str) -> Path:
    """The bundled file of this name in `folder`, or else the file at this path."""
    bundled = {path.stem: path for path in (DATA / folder).glob(f"*{suffix}")}
    path = bundled.get(name.lower(), Path(name)) if isinstance(name, str) else Path(name)
    if not path.is_file():
        raise InputError(
            f"{os.fspath(name)!r} is neither a file nor one of the bundled {folder} "
            f"({', '.join(sorted(bundled))}); name one of those, or give a file's path"
        )
    return path


def _open_bytes(path: StrPath) -> AbstractContextManager[IO[bytes]]:
    if path == "-":
        return nullcontext(sys.stdin.buffer)
    if not os.fspath(path).lower().endswith(COMPRESSED):
        return Path(path).open("rb")
    from xopen import xopen

    return xopen(path, "rb", threads=0)


def read_lines(path: StrPath) -> Iterator[tuple[int, str]]:
    """Number and text of each line of a UTF-8 file, plain or compressed; "-" is standard input."""
    number = 0
    try:
        with _open_bytes(path) as raw:
            # Bad bytes are kept until their line is reached, so that the message can name it.
            text = io.TextIOWrapper(raw, encoding="utf-8-sig", errors="surrogateescape")
            try:
                while line := text.readline(MAX_LINE_CHARACTERS + 1):
                    number += 1
                    if len(line) > MAX_LINE_CHARACTERS:
                        problem = f"over {MAX_LINE_CHARACTERS:,} characters; break it into lines"
                        raise InputError(problem, path, number)
                    if not line.isascii():
                        line.encode()
                        line = unicodedata.normalize("NFC", line)
                    yield number, line.removesuffix("\n")
            finally:
                if not raw.closed:
                    text.detach()
    except UnicodeError:
        problem = "this is not UTF-8 text; check that it is the right file, and save it as UTF-8"
        raise InputError(problem, path, number) from None
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        problem = f"cannot be read ({reason}); check the path, and that the file is whole"
        raise InputError(problem, path) from error


def chunked(lines: Iterable[tuple[int, str]], characters: int) -> Iterator[list[tuple[int, str]]]:
    """Numbered lines, in lists that end as soon as they hold this many characters."""
    chunk, size = [], 0
    for line in lines:
        chunk.append(line)
        size += len(line[1]) + 1
        if size >= characters:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def read_text(path: StrPath) -> str:
    return "".join(f"{line}\n" for _, line in read_lines(path))


def read_json(path: StrPath, shape: type[T], cure: str) -> T:
    try:
        return msgspec.json.decode(read_text(path), type=shape)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{error}; {cure}", path) from error


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """A temporary file that takes the place of `path` if the block succeeds."""
    if Path(path).exists() and not Path(path).is_file():
        yield Path(path)  # A pipe or a device can only be written in place.
        return
    target = Path(path).resolve()
    temporary = target.with_name(f".{os.urandom(6).hex()}.{target.name}")
    try:
        temporary.touch(target.stat().st_mode & 0o777 if target.exists() else 0o666, exist_ok=False)
    except OSError as error:
        problem = f"cannot be written ({error.strerror}); choose a folder that you can write to"
        raise InputError(problem, path) from error
    try:
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def write_text(path: StrPath | None) -> Iterator[IO[str]]:
    """A UTF-8 file, compressed if its name says so, that appears whole or not at all."""
    if path is None or path == "-":
        yield sys.stdout
        return
    from xopen import xopen

    with (
        replacing(path) as temporary,
        xopen(temporary, "wt", encoding="utf-8", newline="\n", threads=0) as file,
    ):
        yield cast(IO[str], file)


def progress(items: Iterable[T], unit: str) -> Iterable[T]:
    """`items`, with a progress bar if the work is long and someone is watching."""
    if not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    return tqdm(items, unit=f" {unit}", unit_scale=True, delay=1, leave=False)
