"""Vertanen and Kristensson's Noisy Typing data, in its JSON or its text release."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import msgspec

from keyfst import files
from keyfst.errors import InputError
from keyfst.logs.conversion import Conversion
from keyfst.logs.jsonl import Utterance
from keyfst.logs.order import clock_restart
from keyfst.spatial.layout import Layout
from keyfst.strokes import Points, Stroke, rounded_point

_CURE = "use the release's own files"
_UNREADABLE, _UNPROMPTED = "a record that cannot be read", "a task without a reference"


class _Sample(msgspec.Struct):
    x: float
    y: float
    time: float | None = None


class _Tap(msgspec.Struct):
    input: list[_Sample]


class _Chunk(msgspec.Struct):
    taps: list[_Tap]
    deleted: bool | int = False


class _Sentence(msgspec.Struct):
    keyboard: str
    chunks: list[_Chunk]
    ref: str | None = None
    participant: str | int | None = None
    set: str | None = None
    device: str | None = None
    experiment: str | int | None = None
    condition: str | int | None = None


class _Key(msgspec.Struct):
    character: str
    x_center: float
    y_center: float
    width: float
    height: float


class _Keyboard(msgspec.Struct):
    keyboard: str
    keys: list[_Key]


class _Frame:
    """A keyboard in its own pixels, which the box around its keys turns into 0..1."""

    def __init__(
        self, name: str, boxes: Mapping[str, Sequence[float]], conversion: Conversion
    ) -> None:
        if not boxes:
            raise InputError(f"the keyboard {name!r} has no keys; {_CURE}")
        self.left = min(x - w / 2 for x, _, w, _ in boxes.values())
        self.top = min(y - h / 2 for _, y, _, h in boxes.values())
        self.width = max(x + w / 2 for x, _, w, _ in boxes.values()) - self.left
        self.height = max(y + h / 2 for _, y, _, h in boxes.values()) - self.top
        self.name = "vertanen-" + re.sub(r"\W+", "-", name)
        moved = {
            label.replace("<sp>", " "): (x - self.left, y - self.top, w, h)
            for label, (x, y, w, h) in boxes.items()
        }
        conversion.layouts[self.name] = Layout.from_pixels(
            self.name, moved, self.width, self.height
        )

    def tap(self, x: float, y: float, time: float) -> Points:
        return [rounded_point((x - self.left) / self.width, (y - self.top) / self.height, time)]


def read_noisy_typing(path: files.StrPath, conversion: Conversion) -> Iterator[Utterance]:
    """A tap is taken where the finger came down."""
    return (_read_json if ".json" in Path(path).suffixes else _read_text)(path, conversion)


def _read_json(path: files.StrPath, conversion: Conversion) -> Iterator[Utterance]:
    keyboards = files.read_json(
        conversion.layout or Path(path).with_name("keyboards.json"), list[_Keyboard], _CURE
    )
    boxes = {
        k.keyboard: {key.character: msgspec.structs.astuple(key)[1:] for key in k.keys}
        for k in keyboards
    }
    frames: dict[str, _Frame] = {}
    for number, sentence in _sentences(path, conversion):
        name = sentence.keyboard
        if (sentence.set or "").endswith("_word"):
            conversion.dropped["a *_word copy of a sentence"] += 1
        elif not (sentence.ref or "").strip():
            conversion.dropped[_UNPROMPTED] += 1
        elif not boxes.get(name):
            conversion.dropped[f"a sentence on the unknown keyboard {name}"] += 1
        else:
            if name not in frames:
                frames[name] = _Frame(name, boxes[name], conversion)
            yield Utterance(
                id=number,
                user=sentence.participant,
                condition=sentence.condition,
                set=sentence.set,
                device=sentence.device,
                experiment=sentence.experiment,
                layout=frames[name].name,
                text=sentence.ref,
                strokes=_kept_taps(sentence, frames[name], conversion),
            )


def _sentences(path: files.StrPath, conversion: Conversion) -> Iterator[tuple[int, _Sentence]]:
    """The release is one array of some 400 MB, so each record is parsed only when it is due."""
    try:
        records = msgspec.json.decode(files.read_bytes(path), type=list[msgspec.Raw])
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{error}; {_CURE}", path) from error
    for number, record in enumerate(records, 1):
        try:
            yield number, msgspec.json.decode(record, type=_Sentence)
        except (msgspec.DecodeError, UnicodeError) as error:
            conversion.drop(_UNREADABLE, InputError(f"record {number}: {error}", path))


def _kept_taps(sentence: _Sentence, frame: _Frame, conversion: Conversion) -> list[Stroke]:
    deleted = sum(len(chunk.taps) for chunk in sentence.chunks if chunk.deleted)
    conversion.dropped["a tap that the typist deleted"] += deleted
    taps = (tap for chunk in sentence.chunks if not chunk.deleted for tap in chunk.taps)
    downs = (tap.input[0] for tap in taps if tap.input)
    return _timed([frame.tap(down.x, down.y, down.time or 0) for down in downs], conversion)


def _timed(taps: list[Points], conversion: Conversion) -> list[Stroke]:
    """The release lists taps as they were typed. Times that say otherwise must not reorder them."""
    if clock_restart(taps) is None:
        return list(taps)
    conversion.dropped["the times of a sentence whose clock starts again"] += 1
    return [[(x, y, 0)] for [(x, y, _)] in taps]


def _read_text(path: files.StrPath, conversion: Conversion) -> Iterator[Utterance]:
    if not conversion.layout:
        raise InputError("the text release keeps its keyboards apart; name one with --layout", path)
    boxes = {}
    for number, line in files.read_lines(conversion.layout):
        if line.strip():
            label, _, box = line[1:].partition(";")
            boxes[line[0] + label] = _numbers(box.split(";"), 4, conversion.layout, number)
    frame = _Frame(Path(conversion.layout).stem, boxes, conversion)
    fields: dict[str, str] = {}
    for number, line in files.read_lines(path):
        name, _, value = line.partition(":")
        fields[name.strip().upper()] = value.strip()
        if name.strip().upper() != "IN":
            continue
        with conversion.dropping(_UNREADABLE):
            firsts = (tap.split(";")[0].split(",") for tap in value.split("|") if tap.strip())
            taps = [frame.tap(*_numbers(first, 3, path, number)) for first in firsts]
            if text := fields.get("REF"):
                strokes = _timed(taps, conversion)
                yield Utterance(
                    id=fields.get("ID", number), layout=frame.name, text=text, strokes=strokes
                )
            else:
                conversion.dropped[_UNPROMPTED] += 1
        fields = {}


def _numbers(texts: Sequence[str], count: int, path: files.StrPath, line: int) -> list[float]:
    try:
        return [float(texts[at]) for at in range(count)]
    except (ValueError, IndexError):
        raise InputError(
            f"expected {count} numbers in {texts[:count]}; {_CURE}", path, line
        ) from None
