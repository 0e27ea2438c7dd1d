"""From all that a participant did for one prompt to a line of a touch log."""

from contextlib import suppress
from typing import Annotated

import msgspec
from msgspec.structs import replace
from rapidfuzz.distance import LCSseq

from keyfst.editor.dictionary import UserDictionary
from keyfst.errors import InputError
from keyfst.logs import Utterance
from keyfst.logs.actions import Action
from keyfst.text.place import UNREAD_WORD
from keyfst.web.keyboards import Keyboards
from keyfst.web.typist import Typist

MAX_PROMPTS, MAX_PROMPT_LENGTH, MAX_ACTIONS = 1000, 500, 3000
Label = Annotated[str, msgspec.Meta(max_length=MAX_PROMPT_LENGTH)]


class Trial(msgspec.Struct, forbid_unknown_fields=True):
    """It says all there is to know, so a restarted server can take it."""

    user: Annotated[str, msgspec.Meta(pattern=r"\Ap[0-9]{1,6}-[0-9a-f]{6}\Z")]
    keyboard: str
    number: Annotated[int, msgspec.Meta(ge=1, le=MAX_PROMPTS)]
    prompt: Label
    actions: Annotated[list[Action], msgspec.Meta(max_length=MAX_ACTIONS)]
    condition: Label = ""
    device: Label = ""
    attempt: int = 1
    unfinished: bool = False


def recorded(trial: Trial, keyboards: Keyboards) -> Utterance:
    """Types it all again, to see what each action erased and which strokes are left."""
    offer, done = keyboards.offer(trial.keyboard), []
    typist = Typist(keyboards.decoder(trial.keyboard, UserDictionary()))
    for action in trial.actions:
        erased = 0
        with suppress(InputError):  # It was refused when it was typed, too.
            erased = _erased_by(action, typist)
        done.append(replace(action, erased=erased))
    return Utterance(
        id=f"{trial.user}-{trial.number}",
        user=trial.user,
        condition=trial.condition or None,
        language=offer.language.name,
        device=trial.device or None,
        layout=offer.layout.name,
        text=trial.prompt,
        strokes=typist.stream.strokes(),
        transcribed=typist.stream.commit(),
        input_stream=done,
        attempt=trial.attempt if trial.attempt > 1 else None,
        unfinished=trial.unfinished or None,
    )


def _erased_by(action: Action, typist: Typist) -> int:
    """Only the typist's own fixes count: not the decoder's revisions, and no completion."""
    stream, shown = typist.stream, typist.shown
    old, pending = stream.text, stream.pending
    typist.do(action)
    match action.type:
        case "backspace" if pending and not typist.spaced:  # In characters, not in their letters.
            return max(len(old) - len(stream.text), 0)
        case "backspace" if pending.endswith(UNREAD_WORD) and shown:
            return len(shown[0].text)
        case "backspace":
            return int(bool(pending) or old != stream.text)
        case "choose" if pending and not typist.spaced:  # Pending pinyin is not text yet.
            return 0
        case "choose" if any(s.text == action.text and s.completes for s in shown):
            return 0
        case "choose" | "undo" | "redo" | "join":
            old = old.rstrip(" ").lower()
            return len(old) - LCSseq.similarity(old, stream.text.lower())
    return 0
