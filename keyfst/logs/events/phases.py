"""What a table's names and numbers for events mean."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from keyfst.errors import InputError
from keyfst.logs.events.sheet import Sheet

DOWN, MOVE, UP, CANCEL, TAP, OTHER = "down", "move", "up", "cancel", "tap", "other"
_ENDINGS = {
    OTHER: r"hover.*|\bout|outside|over|enter|leave",
    DOWN: r"down|start(ed)?|beg[ai]n|press(ed)?|^d",
    MOVE: r"mov(e|ed|ing)|drag(ged)?|stationary|changed?|updated?|^m",
    UP: r"up|end(ed)?|released?|lift(ed)?|stop(ped)?|^u",
    CANCEL: r"cancel(l?ed)?",
    TAP: r"tap|click",
}
# Android puts a second finger's index in the byte above the action.
_ANDROID = {"0": DOWN, "1": UP, "2": MOVE, "3": CANCEL} | {
    str(256 * finger + action): phase
    for finger in range(4)
    for action, phase in ((5, DOWN), (6, UP))
}
_NUMBERINGS = (
    _ANDROID,
    {"0": DOWN, "1": MOVE, "2": MOVE, "3": UP, "4": CANCEL},  # iOS and Unity.
    {"0": DOWN, "1": MOVE, "2": UP},
    {"1": DOWN, "2": MOVE, "3": UP},
    {"1": DOWN, "2": MOVE, "0": UP},
)
_ECHO = re.compile("mouse|pointer|click")  # A browser reports a touch again as these.
MAX_FINGERS = 2
LOST_EVENTS = 0.05  # The share of rows that may be out of turn, under the right numbering.


def meanings(sheet: Sheet, heading: str, given: Mapping[str, str]) -> dict[str, str]:
    """The phase for each name in the column. `given` holds the user's, by name."""
    if unknown := set(given.values()) - set(_ENDINGS):
        raise InputError(f"--event knows {', '.join(_ENDINGS)}, but not {', '.join(unknown)}")
    names = list(filter(None, sheet[heading]))
    folded = {name.strip().lower(): phase for name, phase in given.items()}
    found = {name: folded.get(name.lower()) or by_name(name) for name in dict.fromkeys(names)}
    if any(name.lower().startswith("touch") for name in found):
        found |= {name: OTHER for name in found if _ECHO.match(name) and name.lower() not in folded}
    elif DOWN in found.values() and "click" in found and "click" not in folded:
        found["click"] = OTHER
    if not any(found.values()) and (numbering := _numbering(names)):
        return numbering
    if unclear := [name for name, phase in found.items() if not phase]:
        raise sheet.error(
            sheet[heading].index(unclear[0]),
            f"it is not clear what {', '.join(map(repr, unclear[:5]))} in the column {heading} "
            f"stands for; say so as in --event down=NAME --event move=NAME --event up=NAME, "
            "or leave the column out with --column event=",
        )
    return found


def by_name(name: str) -> str:
    """As in touchstart, ACTION_POINTER_DOWN(1), TouchPhase.Began and key release."""
    bare = re.sub(r"[\W\d_]+$", "", name.lower())
    return next((phase for phase, end in _ENDINGS.items() if re.search(f"({end})$", bare)), "")


def _numbering(names: Sequence[str]) -> dict[str, str] | None:
    """The numbering under which fingers come down, move and lift in turn, if only one fits."""
    codes = {name: re.sub(r"\.0+$", "", name) for name in set(names)}
    readings = {
        tuple(numbering[code] for code in codes.values())
        for numbering in _NUMBERINGS
        if numbering.keys() >= set(codes.values())
    }
    readings = {reading for reading in readings if UP in reading}
    fitting = [
        meaning
        for meaning in (dict(zip(codes, reading, strict=True)) for reading in readings)
        if _out_of_turn([meaning[name] for name in names]) <= LOST_EVENTS * len(names)
    ]
    return fitting[0] if len(fitting) == 1 else None


def _out_of_turn(phases: Sequence[str]) -> int:
    fingers = faults = 0
    for phase in phases:
        if phase == DOWN:
            faults += fingers == MAX_FINGERS
            fingers = min(fingers + 1, MAX_FINGERS)
        else:
            faults += fingers == 0
            fingers = max(fingers - (phase != MOVE), 0)
    return faults + fingers


def all_lift(phases: Sequence[str]) -> bool:
    """Whether each finger that comes down is seen to lift."""
    counts = Counter(phases)
    return counts[DOWN] == counts[UP] + counts[CANCEL]
