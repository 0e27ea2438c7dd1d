"""The touch log: JSON Lines, one utterance on each."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator

import msgspec

from keyfst import _native, files
from keyfst.errors import InputError

Stroke = list[tuple[float, float, float]] | str
_SHAPE = 'each line is an object like {"strokes": [[[x, y, ms], ...], "exact text", ...]}'


class Utterance(msgspec.Struct, omit_defaults=True, kw_only=True, dict=True):
    id: str | int | None = None
    user: str | int | None = None
    layout: str | None = None
    text: str | None = None  # The reference. Decoding never reads it.
    context: str | None = None
    strokes: list[Stroke]

    @property
    def place(self) -> tuple[files.StrPath | None, int | None]:
        """The file and line that this was read from."""
        return self.__dict__.get("_place", (None, None))


_decode = msgspec.json.Decoder(Utterance).decode


def _parse(line: str, path: files.StrPath, number: int) -> Utterance:
    try:
        utterance = _decode(line)
    except (msgspec.DecodeError, RecursionError) as error:
        if "NaN" in line or "Infinity" in line:
            raise InputError(
                "a number is NaN or infinite; remove that point", path, number
            ) from None
        raise InputError(f"{error}; {_SHAPE}", path, number) from None
    try:
        _native.check_strokes(utterance.strokes)
    except ValueError as error:
        raise InputError(str(error), path, number) from None
    if utterance.text:  # Escapes hide accents from the file reader.
        utterance.text = unicodedata.normalize("NFC", utterance.text)
    if utterance.id is None:
        utterance.id = str(number)
    utterance.__dict__["_place"] = path, number
    return utterance


def read_log(
    path: files.StrPath, on_error: Callable[[InputError], None] | None = None
) -> Iterator[Utterance]:
    """The utterances of a log, plain or compressed; "-" is standard input.

    A bad line raises InputError. With `on_error` it is reported there instead, and gives an
    utterance without strokes, so that the output stays aligned with the input.
    """
    return parse_lines(files.read_lines(path), path, on_error)


def parse_lines(
    lines: Iterable[tuple[int, str]],
    path: files.StrPath,
    on_error: Callable[[InputError], None] | None,
    check: Callable[[Utterance], object] | None = None,
) -> Iterator[Utterance]:
    """`check` may find further fault with an utterance."""
    for number, line in lines:
        if not line or line.isspace():
            continue
        try:
            utterance = _parse(line, path, number)
            if check:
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
            print(msgspec.json.encode(utterance).decode(), file=file)
