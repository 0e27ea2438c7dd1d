"""One page's typing: messages in, the state to show out."""

from functools import cache
from typing import Annotated, Any, Literal

import msgspec

from keyfst import files
from keyfst.decoder import Decoder
from keyfst.decoder.dictionary import UserDictionary
from keyfst.decoder.stream import Stream
from keyfst.decoder.suggestions import Suggestion
from keyfst.errors import InputError
from keyfst.model import Model
from keyfst.pinyin import Converter
from keyfst.pinyin.stream import PinyinStream
from keyfst.spatial.layout import Layout
from keyfst.strokes import Points

LanguageName = Literal["da", "de", "en", "nl", "zh"]
MAX_EVENTS = 20_000


class Message(msgspec.Struct, forbid_unknown_fields=True):
    type: Literal["open", "stroke", "text", "choose", "backspace", "shift", "undo", "join"]
    language: LanguageName = "en"
    points: Points = []
    text: Annotated[str, msgspec.Meta(max_length=200)] = ""
    index: Annotated[int, msgspec.Meta(ge=0)] = 0


class Engines:
    """One decoder for each language, loaded when it is first asked for, and shared by all pages."""

    def __init__(self, dictionary: UserDictionary | None = None) -> None:
        @cache
        def engine(language: LanguageName) -> Decoder | Converter:
            model = Model(language)
            return (Decoder if model.language.spaced else Converter)(model, dictionary=dictionary)

        self.get = engine


class Session:
    def __init__(self, engines: Engines) -> None:
        self._engines = engines
        self._stream: Stream | PinyinStream | None = None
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

    def _open(self, language: LanguageName) -> dict[str, Any]:
        self._engine = self._engines.get(language)
        self._stream, self._events = self._engine.stream(), 0
        prompts = files.read_text(files.DATA / "samples" / f"{language}.txt").splitlines()
        return {"layout": Layout.load(self._engine.model.language.layout), "prompts": prompts}

    def _apply(self, message: Message, stream: Stream | PinyinStream) -> None:
        self._events += 1
        if message.type == "text":
            stream.type(message.text)
        elif message.type == "choose":
            if message.index >= len(self._shown):
                raise InputError("no such candidate is shown")
            stream.choose(self._shown[message.index])
        elif message.type in ("backspace", "undo"):
            getattr(stream, message.type)()
        elif message.type == "open":
            pass
        elif isinstance(stream, PinyinStream):
            raise InputError("pinyin is typed letter by letter")
        elif message.type == "stroke":
            stream.feed(message.points)
        else:
            getattr(stream, message.type)()

    def _state(self, stream: Stream | PinyinStream) -> dict[str, Any]:
        self._shown = stream.candidates(3 if isinstance(stream, Stream) else 7)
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
        committed = stream.committed
        if isinstance(stream, PinyinStream):
            return {
                "committed": committed,
                "pending": stream.pending,
                "candidates": candidates,
                "path": [],
            }
        assert isinstance(self._engine, Decoder)
        path = (
            self._engine.keyboard.ideal_path(self._shown[0].text).tolist()
            if stream.literal and self._shown
            else []
        )
        return {
            "committed": committed,
            "pending": stream.text[len(committed) :],
            "candidates": candidates,
            "path": path,
        }
