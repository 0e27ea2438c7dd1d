"""Reading another system's output, and the references that it is scored against."""

from collections.abc import Iterator, Sequence
from itertools import chain

import msgspec

from keyfst import files
from keyfst.errors import InputError, place_of
from keyfst.evaluation.error_rates import reference_of
from keyfst.logs import Utterance
from keyfst.logs.jsonl import parse_lines
from keyfst.text import composed


class _Decoded(msgspec.Struct):
    """A line of `decode --format jsonl`, or of a log."""

    text: str | None = None
    strokes: msgspec.Raw = msgspec.Raw()
    transcribed: str | None = None


def read_references(path: files.StrPath) -> list[Utterance]:
    """From a log, or from a text with one on each line. They have no strokes."""
    lines, is_json = _opened(path)
    if not is_json:
        return [
            Utterance(id=number, text=files.line_text(line, path, number), strokes=[])
            for number, line in lines
        ]
    references = []
    for utterance in parse_lines(lines, path, None, [reference_of]):
        utterance.strokes, utterance.input_stream = [], None
        references.append(utterance)
    return references


def read_outputs(path: files.StrPath) -> list[str]:
    """From lines of text, from JSON Lines with a `text`, or from what a study's typists left."""
    lines, is_json = _opened(path)
    if not is_json:
        return [files.line_text(line, path, number) for number, line in lines]
    return [
        _output(text, path, n)
        for n, line in lines
        if (text := files.line_text(line, path, n).strip())
    ]


def paired(
    references: Sequence[Utterance], outputs: Sequence[str], path: files.StrPath
) -> list[str]:
    """An output for each reference that is not blank. An empty line is an empty output."""
    wanted = [not is_blank(reference) for reference in references]
    written = max((at + 1 for at, text in enumerate(outputs) if text.strip()), default=0)
    needed = max((at + 1 for at, there in enumerate(wanted) if there), default=0)
    filled = [text for text in outputs if text.strip()]
    if len(filled) == sum(wanted):
        return filled
    if written <= needed <= len(outputs):
        kept = list(zip(outputs, wanted, strict=False))
        if not any(text.strip() for text, there in kept if not there):
            return [text for text, there in kept if there]
    if written <= sum(wanted) <= len(outputs):
        return list(outputs[: sum(wanted)])
    raise InputError(
        f"{place_of(path)} has {len(outputs)} lines, which do not pair up with {sum(wanted)} "
        "references; give a line for each, in order, and an empty one where there is no output"
    )


def is_blank(reference: Utterance) -> bool:
    """An empty line of a text is no utterance, but a log's line always is."""
    return reference.place[0] is None and not (reference.text or "").strip()


def _opened(path: files.StrPath) -> tuple[Iterator[tuple[int, bytes]], bool]:
    """A file's lines, and whether the first that is not blank opens a JSON object."""
    lines, first = files.read_byte_lines(path), []
    for line in lines:
        first.append(line)
        if line[1].strip():
            break
    opening = b"".join(b"".join(line for _, line in first).split())
    return chain(first, lines), opening.startswith(b'{"')


def _output(line: str, path: files.StrPath, number: int) -> str:
    try:
        found = msgspec.json.decode(line, type=_Decoded)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f'{error}; each line is text, or {{"text": ...}}', path, number) from None
    text = found.transcribed if found.strokes else found.text
    if text is None:
        problem = "this is a touch log" if found.strokes else 'there is no "text"'
        raise InputError(f"{problem}; give a system's output here", path, number)
    return composed(text)
