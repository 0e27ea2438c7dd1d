"""What each of the page's actions does to a stream, and what the page then shows."""

from typing import Any

from keyfst.decoder import Decoder, TouchDecoder
from keyfst.editor.suggestions import Suggestion, distinct
from keyfst.editor.touches import SYLLABLE_END
from keyfst.errors import InputError
from keyfst.logs.actions import Action
from keyfst.logs.order import in_order
from keyfst.pinyin.rules import rules
from keyfst.results import MAX_CANDIDATES, Candidate
from keyfst.text.place import REACH
from keyfst.text.tokens import graphemes, last_grapheme

WORDS_SHOWN, CONVERSIONS_SHOWN = 3, 12
MAX_TEXT, LAST_WORD = 20_000, 500  # A full text may grow by its last word, and must still reopen.
_WRITING = ("stroke", "accept", "text", "key", "choose", "paste")


class Typist:
    def __init__(self, decoder: TouchDecoder) -> None:
        self.stream, self._decoder = decoder.stream(), decoder
        self.spaced = decoder.spaced
        self.shown: list[Suggestion] = []
        self._asked, self._text, self._cursor = 0, "", 0
        self._refresh()

    def do(self, action: Action) -> None:
        """A bad action raises InputError, and changes nothing."""
        room = MAX_TEXT - len(self._text) if self._text else MAX_TEXT + LAST_WORD
        if action.type in _WRITING and len(action.text) > room:
            raise InputError(f"the page holds {MAX_TEXT:,} characters; copy the text and clear it")
        if action.type == "more":
            self._asked = min(3 * self._asked, MAX_CANDIDATES)
            self.shown = distinct([*self.shown, *self.stream.candidates(self._asked)], self._asked)
        elif action.type != "page":
            self._edit(action)
            self._refresh()

    def state(self) -> dict[str, Any]:
        stream = self.stream
        before, pending, after = self._parts()
        return {
            "text": self._text,
            "cursor": self._cursor,
            "before": before,
            "pending": pending,
            "after": after,
            "shift": "locked" if stream.caps_locked else "on" if stream.shifted else "off",
            "undoable": stream.can_undo,
            "candidates": list(map(_explained, self.shown)),
            "more": not self.spaced and len(self.shown) == self._asked < MAX_CANDIDATES,
            "path": self._ideal_path(),
        }

    def _refresh(self) -> None:
        self._asked = WORDS_SHOWN if self.spaced else CONVERSIONS_SHOWN
        self.shown = self.stream.candidates(self._asked)
        self._text, self._cursor = self.stream.text, self.stream.cursor

    def _parts(self) -> tuple[str, str, str]:
        """The text as it is shown. Pending pinyin stays letters until a candidate is chosen."""
        stream = self.stream
        before, text, cursor = stream.committed, self._text, self._cursor
        converting = not self.spaced and stream.pending
        return before, stream.literal if converting else text[len(before) : cursor], text[cursor:]

    def _edit(self, action: Action) -> None:
        stream, keyboard = self.stream, self._decoder.keyboard
        match action.type:
            case "stroke":
                stream.feed(action.points)
            case "accept":
                in_order([action.points or " "])  # Only to check it.
                stream.accept(action.points)
            case "key" if self.spaced and action.text.isalpha() and keyboard.for_text is keyboard:
                for stroke in keyboard.strokes(action.text):
                    stream.feed(stroke)
            case "key" if not self.spaced:
                self._convert_key(action.text)
            case "text" | "key":
                self._enter(action.text)
            case "choose":
                self._choose(action.text)
            case "shift" if stream.caps_locked:
                stream.caps_lock()
            case "lock":
                stream.caps_lock()
                if stream.shifted:
                    stream.shift()
            case "move":
                self._move(action.position)
            case "left":
                stream.move(stream.cursor - len(last_grapheme(stream.text[: stream.cursor])))
            case "right":
                following = graphemes(stream.text[stream.cursor :][:REACH])
                stream.move(stream.cursor + len("".join(following[:1])))
            case "paste":
                stream.paste(action.text)
            case _:
                getattr(stream, action.type)()

    def _enter(self, text: str) -> None:
        stream = self.stream
        if (
            self.spaced
            or (stream.pending and text == SYLLABLE_END)
            or (text.isascii() and text.isalpha())
        ):
            stream.type(text)
            if text == "\n":
                stream.commit()
        elif stream.pending and text == "\n":  # As in every input method: the letters themselves.
            stream.choose(Suggestion(stream.literal, "literal"))
        else:
            stream.paste(text)

    def _convert_key(self, key: str) -> None:
        """A digit picks a candidate, and a mark is the language's own, except within a number."""
        numbered = {str(number): shown for number, shown in enumerate(self.shown[:9], 1)}
        if self.stream.pending and key in numbered:
            self.stream.choose(numbered[key])
        elif not self.stream.pending and self.stream.committed[-1:].isdigit():
            self._enter(key)
        else:
            self._enter(rules().punctuation.get(key, key))

    def _choose(self, text: str) -> None:
        """By its text, since the page may have sent this before it saw newer suggestions."""
        chosen = next((suggestion for suggestion in self.shown if suggestion.text == text), None)
        if chosen is None:
            raise InputError("that suggestion is no longer offered")
        insisted = chosen.source == "literal" and text.lower() != self.shown[0].text.lower()
        self.stream.choose(chosen)
        if insisted and isinstance(self._decoder, Decoder):
            self._decoder.words.teach(text)

    def _move(self, position: int) -> None:
        """To a position in the text as it is shown."""
        before, pending, _ = self._parts()
        if position >= len(before + pending):
            position += self.stream.cursor - len(before + pending)
        elif position > len(before) and not self.spaced:
            position = self.stream.cursor
        self.stream.move(position)

    def _ideal_path(self) -> list[list[float]]:
        if not (self.spaced and self.stream.pending and self.stream.literal and self.shown):
            return []
        return self._decoder.keyboard.ideal_path(self.shown[0].text).round(3).tolist()


def _explained(suggestion: Suggestion) -> dict[str, Any]:
    found: Candidate | None = suggestion.candidate
    return {
        "text": suggestion.text,
        "source": suggestion.source,
        "confidence": suggestion.confidence,
        "words": [word.units or [word.text] for word in found.words] if found else [],
        "spatial": found and found.spatial,
        "language": found and found.language,
    }
