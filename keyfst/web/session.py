"""One page's typing: messages in, the state to show out."""

from functools import cache
from typing import Annotated, Any, Literal

import msgspec

from keyfst import files
from keyfst.decoder import Decoder
from keyfst.editor.dictionary import UserDictionary
from keyfst.editor.stream import Stream
from keyfst.editor.suggestions import Suggestion
from keyfst.errors import InputError
from keyfst.language import Language
from keyfst.model import Model
from keyfst.pinyin import Converter
from keyfst.spatial.layout import Layout
from keyfst.strokes import Points

MAX_EVENTS = 20_000


class Message(msgspec.Struct, forbid_unknown_fields=True):
    type: Literal["open", "stroke", "text", "choose", "backspace", "shift", "undo", "join"]
    language: str = ""
    points: Points = []
    text: Annotated[str, msgspec.Meta(max_length=200)] = ""
    index: Annotated[int, msgspec.Meta(ge=0)] = 0


class Engines:
    """One decoder for each language, loaded when it is first asked for, and shared by all pages."""

    def __init__(self, dictionary: UserDictionary | None = None) -> None:
        names = sorted(path.stem for path in (files.DATA / "models").glob("*.keyfst"))
        self.titles = {name: Language.load(name).title for name in names}

        @cache
        def engine(language: str) -> Decoder | Converter:
            if language not in self.titles:
                raise InputError(f"choose one of the languages {', '.join(self.titles)}")
            model = Model(language)
            return (Decoder if model.language.spaced else Converter)(model, dictionary=dictionary)

        self.get = engine


class Session:
    def __init__(self, engines: Engines) -> None:
        self._engines = engines
        self._stream: Stream | None = None
        self._shown: list[Suggestion] = []
        self._events = 0

    def answer(self, raw: str | bytes) -> dict[str, Any]:
        """A bad message gets an error, and changes nothing."""
        try:
            message = msgspec.json.decode(raw, type=Message)
            opening = self._open(message.language) if message.type == "open" else {}
            if self._stream is None or self._events >= MAX_EVENTS:
                raise InputError("open a new text first")
            self._apply(message, self._stream)
            return opening | self._state(self._stream)
        except (msgspec.DecodeError, RecursionError, InputError) as error:
            return {"error": str(error)}

    def _open(self, language: str) -> dict[str, Any]:
        self._engine = self._engines.get(language)
        self._stream, self._events = self._engine.stream(), 0
        prompts = files.read_text(files.DATA / "samples" / f"{language}.txt").splitlines()
        rules = self._engine.model.language
        return {"layout": Layout.load(rules.layout), "prompts": prompts, "spaced": rules.spaced}

    def _apply(self, message: Message, stream: Stream) -> None:
        self._events += 1
        if message.type == "text":
            stream.type(message.text)
        elif message.type == "choose":
            if message.index >= len(self._shown):
                raise InputError("no such candidate is shown")
            stream.choose(self._shown[message.index])
        elif message.type == "stroke":
            stream.feed(message.points)
        elif message.type != "open":
            getattr(stream, message.type)()

    def _state(self, stream: Stream) -> dict[str, Any]:
        self._shown = stream.candidates(3 if isinstance(self._engine, Decoder) else 7)
        candidates = [
            {
                "text": suggestion.text,
                "source": suggestion.source,
                "confidence": suggestion.confidence,
                "units": [u for word in suggestion.candidate.words for u in word.units]
                if suggestion.candidate
                else [],
                "spatial": suggestion.candidate and suggestion.candidate.spatial,
                "language": suggestion.candidate and suggestion.candidate.language,
            }
            for suggestion in self._shown
        ]
        committed, pending, path = stream.committed, stream.pending, []
        if isinstance(self._engine, Decoder):
            pending = stream.text[len(committed) :]
            if stream.literal and self._shown:
                path = self._engine.keyboard.ideal_path(self._shown[0].text).tolist()
        return {"committed": committed, "pending": pending, "candidates": candidates, "path": path}
