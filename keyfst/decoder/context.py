"""What the text before the cursor means for the next word."""

import re

from keyfst.language import Language
from keyfst.lexicon.units import NUMBER_TEXT, UNKNOWN_TEXT, is_word
from keyfst.model import Model
from keyfst.text import composed

REACH = 200  # Characters; far more than any n-gram spans.
_SENTENCE_END = re.compile(
    r"(?:[!?]|(?<=[^\W\d]{2})\.|(?<=[\")'’”»“])\.|\n)[\"')’”»“]*(?:\s+|$)|\n"
)


def last_words(context: str) -> list[str]:
    """The words of the sentence that `context` leaves unfinished, as far back as matters."""
    from keyfst.text.tokens import tokeniser

    return tokeniser(Language("")).terms(_SENTENCE_END.split(composed(context[-REACH:]))[-1])


def history(model: Model, context: str) -> tuple[int, bool]:
    """The language model's state after `context`, and whether a sentence starts there."""
    start = model.native.start()
    words = last_words(context) if context else ()
    if not words:
        return start, True
    opening = [words[0].lower(), words[0]]  # A sentence's first capital says nothing.
    forms = [opening, *([word, word.lower(), word.capitalize()] for word in words[1:])]
    tokens = [token for casings in forms[-4:] for token in _tokens(model, casings)]
    return model.native.score(start, tokens)[1], False


def _tokens(model: Model, casings: list[str]) -> list[int]:
    word = casings[0]
    if word[0].isdigit():
        casings = [NUMBER_TEXT]
    known = [token for form in casings if (token := model.token(form)) is not None]
    if known:
        return known[:1]
    if model.info.classes > 1 and is_word(word):  # A compound is remembered by its last part.
        for cut in range(2, len(word) - 2):
            head = word[cut:].capitalize() if word[0].isupper() else word[cut:]
            if (token := model.token(head, left=1)) is not None:
                return [token]
    return [model.token(UNKNOWN_TEXT) or 0]
