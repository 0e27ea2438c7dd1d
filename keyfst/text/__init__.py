"""What a word, a mark, an address, a sentence's end and a capital are, by a language's file.

Building, context, decoding and scoring all read text through `tokens.Tokeniser`.
"""

import unicodedata


def composed(text: str) -> str:
    """Typed text as models hold it: accents composed, and no lone surrogates."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", text.encode(errors="replace").decode())


def with_composed_letters(text: str) -> str:
    """Like `composed`, but every mark, symbol and space stays the character that it is."""
    if text.isascii():
        return text
    text = text.encode(errors="replace").decode()
    if unicodedata.is_normalized("NFC", text):
        return text
    import regex

    return regex.sub(r"\p{L}[\p{M}\p{HST=V}\p{HST=T}]+", lambda match: composed(match[0]), text)
