"""What the readers, the builders and the decoder must agree on about plain text."""

import re
import unicodedata

# A word or number, a hyphen within or after a word, or a line's end. Other marks are dropped:
# typing them leaves the language model's history alone.
_WORDS = re.compile(r"\w+(?:(?:'|(?<=\d)[.,](?=\d))\w+)*|(?<=\w)-|\n")
_INNER_STOP = re.compile(r"[.!?](?<=[a-zß-ÿ]{4}[.!?]) +(?=[A-ZÀ-Þ])")
_TOTALS = {"total", "totals", "grand total", "sum", "summe", "gesamt", "totaal", "i alt"}


def split_words(text: str) -> list[str]:
    """The words of running text, with a line break where a sentence ends."""
    return _WORDS.findall(_INNER_STOP.sub("\n", text.replace("’", "'").replace("\u00ad", "")))


def composed(text: str) -> str:
    """Typed text as models hold it: accents composed, and no lone surrogates."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", text.encode(errors="replace").decode())


def upper(text: str) -> str:
    """Upper case that keeps ß one letter."""
    return text.replace("ß", "ẞ").upper()


def is_total(label: str) -> bool:
    """Whether a spreadsheet labels a row of sums so."""
    return label.lower().rstrip(":") in _TOTALS
