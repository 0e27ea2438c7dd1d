"""The conventions of pinyin input, from data/pinyin.toml."""

import re
import unicodedata
from functools import cache

import msgspec

from keyfst import files

HAN = "\u3007\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U0003134f"
is_han = re.compile(f"[{HAN}]+").fullmatch
_TONE_MARKS = dict.fromkeys(
    map(ord, "\u0304\u0301\u030c\u0300\u0306")
)  # A breve passes for a caron.


def toneless(pinyin: str) -> str:
    """In lower case, without tone marks, and with v for ü."""
    if pinyin.isascii():
        return pinyin.lower()
    bare = unicodedata.normalize("NFD", pinyin.lower()).translate(_TONE_MARKS)
    return unicodedata.normalize("NFC", bare).replace("ü", "v")


class Shuangpin(msgspec.Struct):
    keys: str
    spelled_out: str
    no_initial: str = ""


class Rules(msgspec.Struct):
    initials: str
    fuzzy: list[str]
    units: str
    contractions: str
    address_endings: str
    readings: dict[str, dict[str, float]]
    punctuation: dict[str, str]
    quotes: dict[str, tuple[str, str]]
    shuangpin: dict[str, Shuangpin]

    def initial(self, syllable: str) -> str:
        """Empty for a syllable such as `an`, and for one such as `m` that is nothing else."""
        return next(
            (i for i in self.initials.split() if syllable.startswith(i) and syllable != i), ""
        )


@cache
def rules() -> Rules:
    return msgspec.toml.decode((files.DATA / "pinyin.toml").read_bytes(), type=Rules)
