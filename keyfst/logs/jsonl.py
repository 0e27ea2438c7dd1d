"""The touch log: JSON Lines, one utterance on each."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import msgspec

from keyfst import files
from keyfst.errors import InputError
from keyfst.logs.order import in_order
from keyfst.strokes import Stroke
from keyfst.text import composed

_SHAPE = 'each line is an object like {"strokes": [[[x, y, ms], ...], "exact text", ...]}'


class Utterance(msgspec.Struct, omit_defaults=True, kw_only=True, dict=True):
    id: str | int | None = None
    user: str | int | None = None
    # Labels, which may be any JSON. Decoding reads none of them.
    condition: Any = None
    language: Any = None
    set: Any = None
    device: Any = None
    experiment: Any = None
    layout: str | None = None
    text: str | None = None  # The reference. Decoding never reads it.
    context: str | None = None
    strokes: list[Stroke]
    # What a live keyboard adds. Decoding reads none of this either.
    transcribed: Any = None  # The text that the typist ended with.
    input_stream: Any = None  # All that they did, as `actions.Action`s.
    attempt: Any = None
    unfinished: Any = None

    @property
    def place(self) -> tuple[files.StrPath | None, int | None]:
        """The file and line that this was read from."""
        return self.__dict__.get("_place", (None, None))

    @property
    def ordered_strokes(self) -> list[Stroke]:
        """By when they came down, as those that were read from a log already are."""
        return self.strokes if "_place" in self.__dict__ else in_order(self.strokes)

    def with_strokes(self, strokes: list[Stroke], context: str = "") -> "Utterance":
        """Other strokes, already in order, on the same keyboard."""
        other = Utterance(layout=self.layout, context=context, strokes=strokes)
        other.__dict__.update(self.__dict__)
        return other

    def __reduce__(self) -> tuple[Any, ...]:
        """msgspec would leave out the place, by which a layout is found."""
        return *super().__reduce__(), self.__dict__


_decode = msgspec.json.Decoder(Utterance).decode


def _parse(line: bytes, path: files.StrPath, number: int) -> Utterance | None:
    """None for a blank line."""
    try:
        utterance = _decode(line)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        text = files.line_text(line, path, number)
        if not text.strip():
            return None
        problem = f"{error}; {_SHAPE}"
        if "NaN" in text or "Infinity" in text:
            problem = "a number is NaN or infinite; remove that point"
        raise InputError(problem, path, number) from None
    try:
        utterance.strokes = in_order(utterance.strokes)
    except InputError as error:
        raise InputError(str(error), path, number) from None
    for field in ("id", "user", "condition", "layout", "text", "context"):
        if isinstance(value := getattr(utterance, field), str) and not value.isascii():
            setattr(utterance, field, composed(value))
    if utterance.id is None:
        utterance.id = str(number)
    utterance.__dict__["_place"] = path, number
    return utterance


def read_log(
    path: files.StrPath, on_error: Callable[[InputError], None] | None = None
) -> Iterator[Utterance]:
    """The utterances of a log, plain or compressed; "-" is standard input.

    A bad line raises InputError. With `on_error` it is reported there instead, and gives an
    utterance without strokes or place, so that the output stays aligned with the input.
    """
    return parse_lines(files.read_byte_lines(path), path, on_error)


def parse_lines(
    lines: Iterable[tuple[int, bytes]],
    path: files.StrPath,
    on_error: Callable[[InputError], None] | None,
    checks: Sequence[Callable[[Utterance], object]] = (),
) -> Iterator[Utterance]:
    """The `checks` may find further fault with an utterance."""
    for number, line in lines:
        try:
            utterance = _parse(line, path, number)
            if utterance is None:
                continue
            for check in checks:
                check(utterance)
        except InputError as error:
            if on_error is None:
                raise
            on_error(error)
            utterance = Utterance(id=str(number), text="", strokes=[])
        yield utterance


def write_log(utterances: Iterable[Utterance], path: files.StrPath | None) -> None:
    with files.write_text(path) as file:
        for utterance in utterances:
            file.write(msgspec.json.encode(utterance).decode() + "\n")
