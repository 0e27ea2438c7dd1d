"""The one check, for every command, that no output destroys a file."""

import re
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from keyfst import files, inputs
from keyfst.cli.options import Kind, Output
from keyfst.errors import InputError

# `files` notes each input as it is opened. These options are checked before any work is done.
_INPUT_OPTIONS = (
    "arpa cases dictionary documents files logs parallel prompts texts vocabulary words"
)
_CHECKPOINT_OPTIONS = "base checkpoint gpt"  # A file, or a folder with these.
_CHECKPOINT_FILES = "config.json model*.safetensors* pytorch_model*.bin* vocab.txt"
_OPENINGS = {
    Kind.DICTIONARY: rb"SQLite format 3\0",
    Kind.MODEL: rb"\x89KEYFST\n",
    Kind.LOG: rb'\s*\{(?!.*"candidates"\s*:).*"strokes"\s*:',
    Kind.PAGE: rb"(?i)\s*<(!doctype html|html)",
    Kind.PICTURE: rb"(?s)\x89PNG|%PDF|\s*<(\?xml.*<)?svg",
}
_PRECIOUS = Kind.DICTIONARY, Kind.MODEL, Kind.LOG  # Replaced only by their own kind.
_DRAWN = Kind.PAGE, Kind.PICTURE  # Replace only their own kind.
_OPENING_BYTES = 4096


@contextmanager
def nothing_destroyed(options: Namespace) -> Iterator[None]:
    outputs = [
        value for value in vars(options).values() if isinstance(value, Output) and value != "-"
    ]
    with inputs.guarded([*outputs, 1]):
        for path in _named_inputs(options):
            inputs.note_input(path)
        for at, output in enumerate(outputs):
            _check_kind(output)
            for other in outputs[:at]:
                if Path(other).resolve() == Path(output).resolve() and not Path(other).is_fifo():
                    raise InputError("two outputs would share this file; name another", output)
        yield


def _named_inputs(options: Namespace) -> Iterator[files.StrPath]:
    for name in _INPUT_OPTIONS.split():
        value = getattr(options, name, None) or []
        yield from (path for path in (value if isinstance(value, list) else [value]) if path != "-")
    for name in _CHECKPOINT_OPTIONS.split():
        if path := getattr(options, name, None):
            yield path
            for pattern in _CHECKPOINT_FILES.split():
                yield from Path(path).glob(pattern)


def _check_kind(output: Output) -> None:
    """`--report *.jsonl` makes the first log an output, and so no input."""
    if not (Path(output).is_file() and Path(output).stat().st_size):
        return
    opening = files.opening(output, _OPENING_BYTES)
    found = next((kind for kind, start in _OPENINGS.items() if re.match(start, opening)), None)
    if found != output.kind and (found in _PRECIOUS or output.kind in _DRAWN):
        old = found.value if found else "a file of another kind"
        problem = f"{output.kind.value} would overwrite {old}"
        raise InputError(f"{problem}; name another output, or delete this file first", output)
