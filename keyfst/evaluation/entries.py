"""How a logged utterance was entered: its text, its keystrokes, what was erased, and the time."""

import math
from collections.abc import Iterator, Sequence

import msgspec

from keyfst._native import SWIPE_LENGTH
from keyfst.decoder import TouchDecoder
from keyfst.decoder.keyboard import CONTROL_KEYS
from keyfst.editor.presses import BACKSPACE, CAPS_LOCK, SHIFT
from keyfst.errors import InputError
from keyfst.evaluation.measures import Entry
from keyfst.logs import Utterance
from keyfst.logs.actions import Action
from keyfst.spatial.layout import Layout
from keyfst.spatial.rows import SPACE
from keyfst.strokes import Points, Stroke
from keyfst.text import composed
from keyfst.text.tokens import graphemes


class _Keystroke(msgspec.Struct, gc=False):
    text: str | None  # None if only a model can tell.
    stroke: Stroke


def entry_of(utterance: Utterance, layout: Layout, decoder: TouchDecoder | None) -> Entry:
    """With a decoder, the text is what that reads; without, what the typist saw or typed."""
    decoded = decoder.decode_utterance(utterance).text if decoder else None
    if isinstance(utterance.input_stream, list) and isinstance(utterance.transcribed, str):
        return _recorded(utterance, utterance.transcribed if decoded is None else decoded, layout)
    keystrokes = list(_keystrokes(utterance.ordered_strokes, layout))
    kept: list[_Keystroke] = []
    erased = []
    for keystroke in keystrokes:
        if keystroke.text == BACKSPACE:
            erased += [kept.pop()] if kept else []
        elif keystroke.text not in (SHIFT, CAPS_LOCK):
            kept.append(keystroke)

    def text_of(keystroke: _Keystroke) -> str:
        if keystroke.text is not None:
            return keystroke.text
        if decoder is None:
            problem = "a swipe, or a key of several letters, has no text as typed; give --model"
            raise InputError(problem, *utterance.place)
        return decoder.decode_utterance(utterance.with_strokes([keystroke.stroke])).text

    touches = [k.stroke for k in keystrokes if not isinstance(k.stroke, str)]
    return Entry(
        "".join(map(text_of, kept)) if decoded is None else decoded,
        len(keystrokes),
        sum(len(graphemes(text_of(keystroke))) for keystroke in erased),
        _duration(touches, layout),
    )


def _recorded(utterance: Utterance, text: str, layout: Layout) -> Entry:
    try:
        actions = msgspec.convert(utterance.input_stream, list[Action])
    except msgspec.ValidationError as error:
        problem = f'"input_stream" is not as the page writes it ({error}); mend or remove it'
        raise InputError(problem, *utterance.place) from None
    pressed = [action for action in actions if action.type != "more"]
    times = [action.points or [(0, 0, action.time)] for action in pressed]
    return Entry(text, len(pressed), sum(a.erased for a in actions), _duration(times, layout))


def _duration(touches: Sequence[Points], layout: Layout) -> float:
    """A tap counts when it comes down, and a swipe when it lifts."""
    if not touches or (len(touches) > 1 and touches[-1][0][2] <= touches[0][0][2]):
        return 0  # There are no times, or each stroke has a clock of its own.
    return touches[-1][-1 if _is_swipe(touches[-1], layout) else 0][2] - touches[0][0][2]


def _keystrokes(strokes: Sequence[Stroke], layout: Layout) -> Iterator[_Keystroke]:
    for stroke in strokes:
        if isinstance(stroke, str):
            yield from (_Keystroke(text, text) for text in graphemes(composed(stroke)))
            continue
        key = layout.nearest_key(stroke)
        shared = len(key.label) > 1 and len(key.letters) > 1
        unread = shared or (key.label != SPACE and len(stroke) > 1 and _is_swipe(stroke, layout))
        yield _Keystroke(None if unread else CONTROL_KEYS.get(key.label, key.label), stroke)


def _is_swipe(points: Points, layout: Layout) -> bool:
    (across, down), (left, top, _) = layout.to_key_widths, points[0]
    reaches = (math.hypot((x - left) * across, (y - top) * down) for x, y, _ in points)
    return any(reach > SWIPE_LENGTH for reach in reaches)
