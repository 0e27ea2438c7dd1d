"""Finding the layout that a log names."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import msgspec

from keyfst import files
from keyfst.errors import InputError
from keyfst.logs.jsonl import Utterance
from keyfst.spatial.layout import Layout
from keyfst.text import composed

Found = Layout | InputError


class UnknownLayoutError(InputError):
    pass


class _Naming(msgspec.Struct):
    layout: str | None = None


def layout_of(utterance: Utterance, own: Layout | None = None) -> Layout:
    """The layout of the utterance's name: one beside its log, a model's `own`, or a bundled one."""
    found = utterance.__dict__.get("_layout") or find(utterance.layout or "", utterance.place[0])
    if own and own.name == utterance.layout:
        is_beside = not isinstance(found, UnknownLayoutError) and found != find(own.name, None)
        found = found if is_beside else own
    if isinstance(found, InputError):
        raise type(found)(str(found), *utterance.place)
    return found


def find(name: str, log: files.StrPath | None) -> Found:
    beside = Path(log or "").parent / f"{name}.json"
    try:
        path = beside if log and beside.is_file() else files.find(name, "layouts", "")
    except (InputError, OSError) as error:
        return UnknownLayoutError(f"unknown layout: {error} with --layout")
    try:
        return Layout.load(path)
    except InputError as error:
        return error


def names_in(lines: Iterable[tuple[int, bytes]]) -> set[str]:
    """Far quicker than parsing the lines, which is where bad ones are reported."""
    names, decode = set(), msgspec.json.Decoder(_Naming).decode
    for _, line in lines:
        with suppress(msgspec.DecodeError, UnicodeError, RecursionError):
            names.add(decode(line).layout)
    return {composed(name) for name in names if name}


def attach(found: dict[str, Found], utterance: Utterance) -> None:
    """For a process that cannot see the log's folder: what `find` gave where the log is."""
    utterance.__dict__["_layout"] = found.get(utterance.layout or "")
