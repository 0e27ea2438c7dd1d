"""Readers for public studies of touch typing. docs/logs.md describes each."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

import msgspec
import numpy as np

from keyfst import files
from keyfst.errors import InputError
from keyfst.logs.conversion import Conversion
from keyfst.logs.jsonl import Utterance
from keyfst.logs.tables import Row, Table
from keyfst.spatial.layout import Layout
from keyfst.strokes import Points, Stroke, rounded_point


def scaled(row: Row, value: str, size: str) -> float:
    if not row.number(size) > 0:
        raise row.error(f"{size} must be above 0; mend or drop the row")
    return row.number(value) / row.number(size)


def read_how_we_swipe(path: files.StrPath, conversion: Conversion) -> Iterator[Utterance]:
    """A sentence is kept if each of its words has exactly one accepted swipe."""
    user = Path(path).name.partition(".")[0]
    rows = Table(
        path, "sentence timestamp keyb_width keyb_height event x_pos y_pos word is_err".split()
    )
    for number, (sentence, events) in enumerate(groupby(rows, lambda row: row.get("sentence"))):
        swipes = list(_accepted_swipes(events, conversion))
        if [word for word, _ in swipes] != sentence.split("_"):
            conversion.dropped["a sentence whose accepted swipes do not match its words"] += 1
            continue
        start = swipes[0][1][0][2]
        strokes: list[Stroke] = [[(x, y, t - start) for x, y, t in points] for _, points in swipes]
        text, layout = sentence.replace("_", " "), conversion.layout or "hws-qwerty"
        yield Utterance(id=f"{user}-{number}", user=user, layout=layout, text=text, strokes=strokes)


def _accepted_swipes(rows: Iterable[Row], conversion: Conversion) -> Iterator[tuple[str, Points]]:
    points: Points = []
    starts = set()
    for row in rows:
        if row.get("event") == "touchstart":
            conversion.dropped["a swipe that never ended"] += bool(points)
            points = []
        points.append(
            rounded_point(
                scaled(row, "x_pos", "keyb_width"),
                scaled(row, "y_pos", "keyb_height"),
                row.number("timestamp"),
            )
        )
        if row.get("event") != "touchend":
            continue
        if points[0][2] in starts or len(points) == 1:
            conversion.dropped["a swipe that was logged twice"] += 1
        elif row.get("is_err") != "0":
            conversion.dropped["a swipe that the study rejected"] += 1
        else:
            yield row.get("word"), points
        starts.add(points[0][2])
        points = []


class _FutoPoint(msgspec.Struct):
    x: float
    y: float
    t: float


class _FutoSwipe(msgspec.Struct):
    word: str
    data: list[_FutoPoint]
    id: int | str | None = None
    session: str | None = None
    sentence: str = ""
    word_idx: int = 0
    layout: str = "qwerty"
    dual_finger: bool | int = False


def read_futo(path: files.StrPath, conversion: Conversion) -> Iterator[Utterance]:
    """An utterance for each swipe, with the words before it as its context."""
    for number, line in files.read_lines(path):
        if not line.strip():
            continue
        try:
            swipe = msgspec.json.decode(line, type=_FutoSwipe)
        except (msgspec.DecodeError, RecursionError) as error:
            raise InputError(f"{error}; give FUTO's JSON Lines files", path, number) from None
        if swipe.dual_finger:
            conversion.dropped["a swipe made with two fingers"] += 1
            continue
        yield Utterance(
            id=number if swipe.id is None else swipe.id,
            user=swipe.session,
            layout=conversion.layout or f"futo-{swipe.layout}",
            text=swipe.word.strip('.,;:!?"()'),
            context=" ".join(swipe.sentence.split()[: swipe.word_idx]) or None,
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
    rows = Table(path, [*trial, "timestamp_ms", "ref_char", x, y, "was_deleted"])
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


def read_invisible_keyboard(path: files.StrPath, conversion: Conversion) -> Iterator[Utterance]:
    """No keyboard was shown, so each typist's taps are moved and scaled onto a nominal one.

    That takes the references of every eighth sentence, which are then left out of the log.
    """
    layout = Layout.load("imk-qwerty")
    centres = {key.label: (key.x, key.y) for key in layout.keys}
    typists = defaultdict(list)
    for row in Table(path, ["name", "sentence", "x_list", "y_list"]):
        text, xs, ys = row.get("sentence").lower(), row.numbers("x_list"), row.numbers("y_list")
        if len(text) == len(xs) == len(ys) and set(text.removesuffix(".")) <= set(centres):
            typists[row.get("name")].append((text.removesuffix("."), np.array([xs, ys]).T))
        else:
            conversion.dropped["a sentence without one tap for each letter or space"] += 1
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
