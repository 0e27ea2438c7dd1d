"""Vertanen and Kristensson's Noisy Typing data, in its JSON or its text release."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import msgspec

from keyfst import files
from keyfst.errors import InputError
from keyfst.logs.conversion import Conversion
from keyfst.logs.jsonl import Utterance
from keyfst.spatial.layout import Layout
from keyfst.strokes import Stroke, rounded_point

_CURE = "use the release's own files"


class _Sample(msgspec.Struct):
    x: float
    y: float


class _Tap(msgspec.Struct):
    input: list[_Sample]


class _Chunk(msgspec.Struct):
    taps: list[_Tap]
    deleted: bool | int = False


class _Sentence(msgspec.Struct):
    keyboard: str
    ref: str
    chunks: list[_Chunk]
    participant: str | int | None = None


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

    def tap(self, x: float, y: float, time: float = 0) -> Stroke:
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
    for number, sentence in enumerate(files.read_json(path, list[_Sentence], _CURE), 1):
        name = sentence.keyboard
        if name not in frames:
            frames[name] = _Frame(name, boxes.get(name, {}), conversion)
        conversion.dropped["a tap that the typist deleted"] += sum(
            len(c.taps) for c in sentence.chunks if c.deleted
        )
        taps = [
            tap.input[0]
            for chunk in sentence.chunks
            if not chunk.deleted
            for tap in chunk.taps
            if tap.input
        ]
        strokes = [frames[name].tap(tap.x, tap.y) for tap in taps]
        yield Utterance(
            id=number,
            user=sentence.participant,
            layout=frames[name].name,
            text=sentence.ref,
            strokes=strokes,
        )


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
        if name.strip().upper() == "IN":
            firsts = (tap.split(";")[0].split(",") for tap in value.split("|") if tap.strip())
            strokes = [frame.tap(*_numbers(first, 3, path, number)) for first in firsts]
            yield Utterance(
                id=fields.get("ID", number),
                layout=frame.name,
                text=fields.get("REF"),
                strokes=strokes,
            )
            fields = {}


def _numbers(texts: Sequence[str], count: int, path: files.StrPath, line: int) -> list[float]:
    try:
        return [float(texts[at]) for at in range(count)]
    except (ValueError, IndexError):
        raise InputError(
            f"expected {count} numbers in {texts[:count]}; {_CURE}", path, line
        ) from None
