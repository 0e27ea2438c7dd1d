"""A finite-state keyboard decoder for taps, swipes, compounds and pinyin."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from keyfst.decoder import Candidate, Decoder, Result, Word
    from keyfst.editor.dictionary import UserDictionary
    from keyfst.editor.stream import Stream
    from keyfst.errors import InputError
    from keyfst.logs import Utterance, read_log
    from keyfst.model import Model

__version__ = "0.3.0"
__all__ = [
    "Candidate",
    "Decoder",
    "InputError",
    "Model",
    "Result",
    "Stream",
    "UserDictionary",
    "Utterance",
    "Word",
    "read_log",
]

_HOMES = {
    "Candidate": "decoder",
    "Decoder": "decoder",
    "InputError": "errors",
    "Model": "model",
    "Result": "decoder",
    "Stream": "editor.stream",
    "UserDictionary": "editor.dictionary",
    "Utterance": "logs",
    "Word": "decoder",
    "read_log": "logs",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that each command loads only what it needs."""
    if name == "pinyin":
        return import_module("keyfst.pinyin")
    if name not in _HOMES:
        raise AttributeError(f"module 'keyfst' has no attribute {name!r}")
    return getattr(import_module(f"keyfst.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "pinyin", *(name for name in globals() if name.startswith("__"))]
