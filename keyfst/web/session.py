"""One page's socket: messages in, the state to show out."""

from typing import Annotated, Any, Literal

import msgspec

from keyfst.decoder.personal import INSISTENCE
from keyfst.editor.dictionary import UserDictionary
from keyfst.errors import InputError
from keyfst.logs.actions import Action
from keyfst.web.keyboards import Keyboards
from keyfst.web.keys import drawing
from keyfst.web.typist import Typist


class Opening(msgspec.Struct, forbid_unknown_fields=True):
    """Starts an empty text. The page restores its own by sending its actions again."""

    type: Literal["open"]
    language: str
    study: bool = False  # Then no personal words are used, and none outlast the prompt.
    learned: Annotated[list[str], msgspec.Meta(max_length=1000)] = []


class Session:
    """Without a dictionary, learned words go back to the page, which keeps them for its tab."""

    def __init__(self, keyboards: Keyboards, dictionary: UserDictionary | None) -> None:
        self._keyboards, self._dictionary = keyboards, dictionary
        self._typist: Typist | None = None
        self._learned = UserDictionary()

    def answer(self, raw: str | bytes) -> dict[str, Any]:
        """A bad message gets an error, and changes nothing."""
        try:
            message = msgspec.json.decode(raw, type=dict[str, Any])
            if message.get("type") == "open":
                return self._open(msgspec.convert(message, Opening))
            if self._typist is None:
                raise InputError("open a text first")
            self._typist.do(msgspec.convert(message, Action))
            return self._state(self._typist)
        except (msgspec.DecodeError, RecursionError, InputError) as error:
            return {"error": str(error)}

    def _open(self, opening: Opening) -> dict[str, Any]:
        offer, learned = self._keyboards.offer(opening.language), UserDictionary()
        learned.learn_all((word, INSISTENCE) for word in opening.learned if not opening.study)
        dictionary = learned if opening.study else self._dictionary or learned
        self._typist = Typist(self._keyboards.decoder(opening.language, dictionary))
        self._learned = learned
        keyboard = {
            "name": opening.language,
            "language": offer.language.name,
            "spaced": offer.language.spaced,
            "compounds": offer.language.compounding is not None,
            **drawing(offer.layout, offer.language),
        }
        return {"keyboard": keyboard, **self._state(self._typist)}

    def _state(self, typist: Typist) -> dict[str, Any]:
        return typist.state() | {"learned": [word for word, _, _ in self._learned.words()]}
