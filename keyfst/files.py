"""Reading and writing files: the one place that knows about encodings and compression."""

import codecs
import errno
import io
import os
import sys
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from importlib import import_module
from pathlib import Path
from typing import IO, NamedTuple, TypeVar

import msgspec

from keyfst.errors import InputError
from keyfst.inputs import check_output, note_input
from keyfst.terminal import TerminalWriter

StrPath = str | os.PathLike[str]
T = TypeVar("T")

MAX_LINE_CHARACTERS = 16_000_000
_RETURN = ord("\r")  # A number is found in bytes several times sooner than bytes are.
_LONG_LINE = f"over {MAX_LINE_CHARACTERS:,} characters; break it into lines"
COMPRESSED = (".gz", ".xz", ".bz2", ".zst")
OWN_FILES = Path("/proc/self/fd")
DATA = Path(str(import_module("keyfst.data").__file__)).parent


def find(name: StrPath, folder: str, suffix: str) -> Path:
    """The bundled file of this name in `folder`, or else the file at this path."""
    bundled = {path.stem: path for path in (DATA / folder).glob(f"*{suffix}")}
    path = bundled.get(name.lower(), Path(name)) if isinstance(name, str) else Path(name)
    if not path.is_file():
        raise InputError(
            f"{os.fspath(name)!r} is neither a file nor one of the bundled {folder} "
            f"({', '.join(sorted(bundled))}); name one of those, or give a file's path"
        )
    note_input(path)
    return path


def _open_bytes(path: StrPath) -> AbstractContextManager[IO[bytes]]:
    if path == "-":
        return nullcontext(sys.stdin.buffer)
    if not os.fspath(path).lower().endswith(COMPRESSED):
        return Path(path).open("rb", buffering=1 << 16)
    from xopen import xopen

    return xopen(path, "rb", threads=0)


@contextmanager
def _reading(path: StrPath) -> Iterator[IO[bytes]]:
    note_input(0 if path == "-" else path)
    try:
        with _open_bytes(path) as file:
            yield file
    except (InputError, MemoryError):
        raise
    except Exception as error:  # Each decompressor has errors of its own, with no common base.
        reason = getattr(error, "strerror", None) or error
        problem = f"cannot be read ({reason}); check the path, and that the file is whole"
        raise InputError(problem, path) from error


def opening(path: StrPath, size: int) -> bytes:
    """The first bytes of a file that is no input, or none if it cannot be read."""
    with suppress(Exception), _open_bytes(path) as file:
        return file.read(size).removeprefix(codecs.BOM_UTF8)
    return b""


def read_bytes(path: StrPath) -> bytes:
    with _reading(path) as file:
        return file.read().removeprefix(codecs.BOM_UTF8)


def _is_too_long(line: bytes) -> bool:
    return len(line) > MAX_LINE_CHARACTERS < len(line.decode(errors="replace"))


def read_byte_lines(path: StrPath) -> Iterator[tuple[int, bytes]]:
    """Number and bytes of each line of a file, plain or compressed; "-" is standard input."""
    number = 0
    with _reading(path) as file:
        while line := file.readline(4 * MAX_LINE_CHARACTERS + 4):
            if _is_too_long(line):
                raise InputError(_LONG_LINE, path, number + 1)
            if number == 0:
                line = line.removeprefix(codecs.BOM_UTF8)
            for part in line.splitlines() if _RETURN in line else (line.rstrip(b"\n"),):
                number += 1
                yield number, part


def line_text(line: bytes, path: StrPath, number: int) -> str:
    """UTF-16 may pass for UTF-8, but has a zero byte beside each line break and space."""
    try:
        if 0 not in line or (line.count(0) == 1 and line.strip(b"\0") == line):
            return unicodedata.normalize("NFC", line.decode())
    except UnicodeError:
        pass
    problem = "this is not UTF-8 text" + " (it has zero bytes, as UTF-16 does)" * (0 in line)
    raise InputError(
        f"{problem}; check that it is the right file, and save it as UTF-8", path, number
    )


def read_lines(path: StrPath) -> Iterator[tuple[int, str]]:
    """Number and text of each line of a UTF-8 file, with its accents composed."""
    return ((number, line_text(line, path, number)) for number, line in read_byte_lines(path))


class Lines(NamedTuple):
    """A block of whole lines, each with a line feed at its end."""

    data: bytes
    path: str
    first: int  # The first line's number.
    file_bytes: int  # About what it takes of a file that may be compressed; 0 if that is unknown.

    def text(self) -> str:
        """As `read_lines` would have it."""
        if 0 not in self.data:
            with suppress(UnicodeError):
                return unicodedata.normalize("NFC", self.data.decode())
        lines = enumerate(self.data.splitlines(), self.first)
        return "".join(f"{line_text(line, self.path, number)}\n" for number, line in lines)


def read_line_blocks(path: StrPath, size: int) -> Iterator[Lines]:
    """A file's lines, `size` bytes or a little more at a time."""
    number, start, end = 1, 0, 0
    with _reading(path) as file:
        while data := file.read(size) + file.readline(4 * MAX_LINE_CHARACTERS + 4):
            start_of_last = data.rfind(b"\n", 0, -1) + 1
            if _is_too_long(data[start_of_last:]):
                raise InputError(_LONG_LINE, path, number + data.count(b"\n", 0, start_of_last))
            if number == 1:
                data = data.removeprefix(codecs.BOM_UTF8)
            if b"\r" in data:
                data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
            data += b"" if data.endswith(b"\n") else b"\n"
            with suppress(OSError):  # A pipe has no place.
                end = os.lseek(file.fileno(), 0, os.SEEK_CUR)
            yield Lines(data, os.fspath(path), number, end - start)
            number, start = number + data.count(b"\n"), end


def chunked(items: Iterable[T], size: int, size_of: Callable[[T], int]) -> Iterator[list[T]]:
    """Lists that end as soon as they reach this size. So does one before bad input."""
    chunk, held = [], 0
    try:
        for item in items:
            chunk.append(item)
            held += size_of(item)
            if held >= size:
                yield chunk
                chunk, held = [], 0
    except InputError:
        yield chunk
        raise
    if chunk:
        yield chunk


def line_size(line: tuple[int, Sized]) -> int:
    return len(line[1]) + 1


def read_text(path: StrPath) -> str:
    return "".join(f"{line}\n" for _, line in read_lines(path))


def read_json(path: StrPath, shape: type[T], cure: str) -> T:
    try:
        return msgspec.json.decode(read_text(path), type=shape)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{error}; {cure}", path) from error


@contextmanager
def replacing(path: StrPath, mode: int = 0o666) -> Iterator[IO[bytes]]:
    """A new file that takes the place of `path` if the block succeeds.

    It keeps the old file's permissions; `mode` is for when there is none.
    """
    check_output(path)
    target = Path(path)
    if target.exists() and not target.is_file():
        with target.open("wb") as file:  # A pipe or a device can only be written in place.
            yield file
        return
    target = target.resolve()
    hidden = target.with_name(f".keyfst-{os.urandom(6).hex()}")
    try:
        descriptor = _create(hidden, target.stat().st_mode & 0o777 if target.exists() else mode)
    except OSError as error:
        problem = f"cannot be written ({error.strerror}); choose a folder that you can write to"
        raise InputError(problem, path) from error
    try:
        with open(descriptor, "rb+", closefd=False) as file:
            yield file
        check_output(path)  # Inputs may have been opened since.
        os.fsync(descriptor)
        if not hidden.exists():
            # Only with some `src_dir_fd`, unused as it is, does this follow the symbolic link.
            os.link(OWN_FILES / str(descriptor), hidden, src_dir_fd=descriptor)
        hidden.replace(target)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise InputError(f"cannot be written ({error.strerror}); make room", path) from error
    finally:
        os.close(descriptor)
        hidden.unlink(missing_ok=True)


def _create(path: Path, mode: int) -> int:
    """Where Linux allows it the file has no name yet, so that even a kill leaves nothing behind."""
    if hasattr(os, "O_TMPFILE") and OWN_FILES.is_dir():
        with suppress(OSError):
            return os.open(path.parent, os.O_RDWR | os.O_TMPFILE, mode)
    return os.open(path, os.O_RDWR | os.O_CREAT | os.O_EXCL, mode)


@contextmanager
def write_text(path: StrPath | None, mode: int = 0o666) -> Iterator[IO[str]]:
    """A UTF-8 file, compressed if its name says so, that appears whole or not at all."""
    if path is None or path == "-":
        yield sys.stdout
        return
    with replacing(path, mode) as raw:
        writer = TerminalWriter if raw.isatty() else io.TextIOWrapper
        if (suffix := Path(path).suffix.lower()) in COMPRESSED:
            from xopen import xopen

            raw = xopen(raw, "wb", format=suffix[1:], threads=0)
        with writer(raw, "utf-8", newline="\n") as file:
            yield file


def progress(items: Iterable[T], unit: str) -> Iterable[T]:
    """`items`, with a progress bar if the work is long and someone is watching."""
    if not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    return tqdm(items, unit=f" {unit}", unit_scale=True, delay=1, leave=False)
