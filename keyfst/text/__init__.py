"""What a word, a mark, an address, a sentence's end and a capital are, by a language's file.

Building, context, decoding and scoring all read text through `tokens.Tokeniser`.
"""

import unicodedata


def composed(text: str) -> str:
    """Typed text as models hold it: accents composed, and no lone surrogates."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", text.encode(errors="replace").decode())
