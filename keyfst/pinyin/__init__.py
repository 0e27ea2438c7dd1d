"""Pinyin to Chinese, on the keyboard's lexicon, language model and search."""

from typing import TYPE_CHECKING, Any

from keyfst.pinyin.cases import Case, Typed, read_cases
from keyfst.pinyin.converter import Converter

if TYPE_CHECKING:
    from keyfst.pinyin.taps import TapDecoder

__all__ = ["Case", "Converter", "TapDecoder", "Typed", "read_cases"]


def __getattr__(name: str) -> Any:
    """Only taps need numpy, which would double the time to a first conversion."""
    if name != "TapDecoder":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from keyfst.pinyin.taps import TapDecoder

    return TapDecoder


def __dir__() -> list[str]:
    return [*__all__, *(name for name in globals() if name.startswith("__"))]
