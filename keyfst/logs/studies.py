"""Readers for public studies of touch typing. docs/logs.md describes each."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np

from keyfst import files
from keyfst.errors import InputError
from keyfst.logs import layouts
from keyfst.logs.conversion import Conversion
from keyfst.logs.jsonl import Utterance
from keyfst.logs.tables import Row, Table
from keyfst.spatial.layout import Layout
from keyfst.strokes import Points, Stroke, Touch, rounded_point
from keyfst.text import composed

_HWS_HEADINGS = "sentence timestamp keyb_width keyb_height event x_pos y_pos word is_err"
_HWS_EVENTS = "touchstart", "touchmove", "touchend", "touchcancel"


class _HwsEvent(NamedTuple):
    sentence: str
    word: str
    event: str
    accepted: bool
    touch: Touch


def read_how_we_swipe(path: files.StrPath, conversion: Conversion) -> Iterator[Utterance]:
    """A sentence is kept if each of its words has exactly one accepted swipe."""
    user = Path(path).name.partition(".")[0]
    if Path(path).is_file() and not Path(path).stat().st_size:
        conversion.drop("an empty log", InputError("it has no rows", path))
        return
    rows = _hws_events(Table(path, _HWS_HEADINGS.split()), conversion)
    for number, (sentence, events) in enumerate(groupby(rows, attrgetter("sentence"))):
        swipes = list(_accepted_swipes(events, conversion))
        if [word for word, _ in swipes] != sentence.split("_"):
            conversion.dropped["a sentence whose accepted swipes do not match its words"] += 1
            continue
        start = swipes[0][1][0][2]
        strokes: list[Stroke] = [[(x, y, t - start) for x, y, t in points] for _, points in swipes]
        text, layout = sentence.replace("_", " "), conversion.layout or "hws-qwerty"
        yield Utterance(id=f"{user}-{number}", user=user, layout=layout, text=text, strokes=strokes)


def _hws_events(table: Table, conversion: Conversion) -> Iterator[_HwsEvent]:
    for row in table:
        with conversion.dropping("a row that is cut off or ill-formed"):
            if row.get("event") not in _HWS_EVENTS or not row.get("is_err").isdigit():
                raise row.error("it lacks an event, or the flag at its end")
            width, height = row.number("keyb_width"), row.number("keyb_height")
            if not min(width, height) > 0:
                raise row.error("the keyboard has no size")
            x, y = row.number("x_pos") / width, row.number("y_pos") / height
            touch = rounded_point(x, y, row.number("timestamp"))
            accepted = row.get("is_err") == "0"
            yield _HwsEvent(row.get("sentence"), row.get("word"), row.get("event"), accepted, touch)


def _accepted_swipes(
    events: Iterable[_HwsEvent], conversion: Conversion
) -> Iterator[tuple[str, Points]]:
    points: Points = []
    starts, current = set(), ""
    for _, word, event, accepted, touch in events:
        if event == "touchstart" or word != current:
            conversion.dropped["a swipe that never ended"] += bool(points)
            points, current = [], word
        points.append(touch)
        if event != "touchend":
            continue
        if points[0][2] in starts or len(points) == 1:
            conversion.dropped["a swipe that was logged twice"] += 1
        elif not accepted:
            conversion.dropped["a swipe that the study rejected"] += 1
        else:
            yield word, points
        starts.add(points[0][2])
        points = []


class _FutoPoint(msgspec.Struct):
    x: float
    y: float
    t: float


class _FutoSwipe(msgspec.Struct):
    word: str
    data: list[_FutoPoint] | dict[str, Any]  # Two fingers are told apart by name.
    id: int | str | None = None
    session: int | str | None = None
    sentence: str | None = None
    word_idx: int | None = None
    language: str | None = None
    layout: str | None = None
    dual_finger: bool | int | None = None


def read_futo(path: files.StrPath, conversion: Conversion) -> Iterator[Utterance]:
    """An utterance for each swipe, with the words before it as its context."""
    decode = msgspec.json.Decoder(_FutoSwipe).decode
    is_known = cache(lambda name: isinstance(layouts.find(name, conversion.output or "-"), Layout))
    for number, line in files.read_byte_lines(path):
        if not line.strip():
            continue
        try:
            swipe = decode(line)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            conversion.drop("a record that cannot be read", InputError(str(error), path, number))
            continue
        layout = f"futo-{(swipe.layout or 'qwerty').lower()}"
        if swipe.dual_finger or isinstance(swipe.data, dict):
            conversion.dropped["a swipe made with two fingers"] += 1
        elif not (is_known(layout) or conversion.layout):
            cure = f"put {layout}.json beside the output to keep it"
            conversion.dropped[f"a swipe on the unknown layout {swipe.layout}; {cure}"] += 1
        else:
            yield Utterance(
                id=number if swipe.id is None else swipe.id,
                user=swipe.session,
                language=swipe.language,
                layout=conversion.layout or layout,
                text=composed(swipe.word).strip('.,;:!?"()'),
                context=" ".join(composed(swipe.sentence or "").split()[: swipe.word_idx or 0])
                or None,
                strokes=[[rounded_point(p.x, p.y, p.t - swipe.data[0].t) for p in swipe.data]],
            )


class _TsiKey(msgspec.Struct):
    key_center_x: float
    key_center_y: float
    key_width: float
    key_height: float


class _TsiSize(msgspec.Struct):
    keyboard_width: float
    keyboard_height: float


class _TsiKeyboard(msgspec.Struct):
    keyboard_info: _TsiSize
    keys_info: dict[str, _TsiKey]


def read_touch_sensing(path: files.StrPath, conversion: Conversion) -> Iterator[Utterance]:
    """Reads touch_data.csv, with keyboard_data.json beside it.

    The reference is what the kept taps were aimed at: the study leaves out taps that it could not
    align, so the prompt would charge the decoder for them.
    """
    if Path(path).is_dir():
        path = Path(path) / "touch_data.csv"
    elif Path(path).name in ("keyboard_data.json", "prompt_data.csv"):
        return
    keyboard = files.read_json(
        Path(path).with_name("keyboard_data.json"), _TsiKeyboard, "use the study's own file"
    )
    width, height = msgspec.structs.astuple(keyboard.keyboard_info)
    boxes = {label: msgspec.structs.astuple(key) for label, key in keyboard.keys_info.items()}
    layout = conversion.layouts["tsi-pixel6pro"] = Layout.from_pixels(
        "tsi-pixel6pro", boxes, width, height
    )
    trial = ("participant_id", "task_id", "trial_id")
    x, y = "first_frame_touch_x", "first_frame_touch_y"
    table = Table(path, [*trial, "timestamp_ms", "ref_char", x, y, "was_deleted"])
    rows = _with_numbers(table, ("timestamp_ms", x, y), conversion)
    for names, group in groupby(rows, lambda row: [row.get(name) for name in trial]):
        taps = sorted(group, key=lambda row: row.number("timestamp_ms"))
        kept = [row for row in taps if row.get("was_deleted").lower() != "true"]
        conversion.dropped["a tap that the typist deleted"] += len(taps) - len(kept)
        start = taps[0].number("timestamp_ms")
        yield Utterance(
            id="-".join(names),
            user=names[0],
            layout=conversion.layout or layout.name,
            text="".join(row.get("ref_char").replace("SPACE", " ") for row in kept),
            strokes=[
                [
                    rounded_point(
                        r.number(x) / width, r.number(y) / height, r.number("timestamp_ms") - start
                    )
                ]
                for r in kept
            ],
        )


def _with_numbers(table: Table, headings: Iterable[str], conversion: Conversion) -> Iterator[Row]:
    for row in table:
        with conversion.dropping("a row that is cut off or ill-formed"):
            for heading in headings:
                row.number(heading)
            yield row


def read_invisible_keyboard(path: files.StrPath, conversion: Conversion) -> Iterator[Utterance]:
    """No keyboard was shown, so each typist's taps are moved and scaled onto a nominal one.

    That takes the references of every eighth sentence, which are then left out of the log.
    """
    layout = Layout.load("imk-qwerty")
    centres = {key.label: (key.x, key.y) for key in layout.keys}
    typists = defaultdict(list)
    for row in Table(path, ["name", "sentence", "x_list", "y_list"]):
        with conversion.dropping("a sentence without one tap for each letter or space"):
            text, xs, ys = row.get("sentence").lower(), row.numbers("x_list"), row.numbers("y_list")
            if not (
                len(text) == len(xs) == len(ys) and set(text.removesuffix(".")) <= set(centres)
            ):
                raise row.error(f"{len(xs)} taps for {text[:40]!r}")
            typists[row.get("name")].append((text.removesuffix("."), np.array([xs, ys]).T))
    for user, sentences in typists.items():
        taps = np.concatenate([points[: len(text)] for text, points in sentences[::8]])
        keys = np.array([centres[letter] for text, _ in sentences[::8] for letter in text])
        if len(keys) < 2 or not (keys.std(axis=0).all() and taps.std(axis=0).all()):
            conversion.dropped["a sentence by a typist who cannot be calibrated"] += len(sentences)
            continue
        slope, offset = np.array([np.polyfit(keys[:, axis], taps[:, axis], 1) for axis in (0, 1)]).T
        for at, (text, points) in enumerate(sentences):
            if at % 8 == 0:
                conversion.dropped["a sentence used to find its typist's keyboard"] += 1
                continue
            strokes: list[Stroke] = [
                [rounded_point(x, y, 0)]
                for x, y in ((points[: len(text)] - offset) / slope).tolist()
            ]
            yield Utterance(
                id=f"{user}-{at}", user=user, layout=layout.name, text=text, strokes=strokes
            )
