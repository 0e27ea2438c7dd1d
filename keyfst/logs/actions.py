"""What a typist does: a message from the keyboard page, and an entry in a log's input stream."""

from typing import Annotated, Literal

import msgspec

from keyfst.strokes import Points


class Action(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    type: Literal[
        "stroke",  # A tap or a swipe.
        "accept",  # The space bar.
        "text",  # A digit, a mark, a line break or a long-pressed letter.
        "key",  # A character from a physical keyboard.
        "choose",  # A suggestion.
        "backspace",
        "shift",
        "lock",  # Caps lock.
        "undo",
        "redo",
        "join",
        "move",  # The cursor, to a position.
        "left",
        "right",
        "more",  # Asks for further suggestions.
        "page",  # Turns a page of keys or suggestions, and changes nothing.
        "paste",
    ]
    time: float = 0  # In milliseconds, on the strokes' clock.
    points: Points = []
    text: str = ""
    position: Annotated[int, msgspec.Meta(ge=0)] = 0
    erased: Annotated[int, msgspec.Meta(ge=0)] = 0  # In a log: the characters that it took back.
