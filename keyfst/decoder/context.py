"""What the text before the cursor means for the next word."""

from collections.abc import Iterator
from functools import partial

from keyfst._native import NO_HISTORY, SENTENCE_END, UNKNOWN
from keyfst.lexicon.units import NUMBER_TEXT, is_word
from keyfst.model import Model
from keyfst.text import composed
from keyfst.text.place import REACH

TERMS = 4  # The longest history of any model.
SHORTEST_PART = 3


def history(model: Model, before: str) -> int:
    """The language model's state after this text: the one that typing it would lead to."""
    state = model.native.start()
    if not before:
        return state
    from keyfst.text import tokens

    terms = tokens.tokeniser(model.language).terms(composed(before[-REACH:]))[-TERMS - 1 :]
    opens = True
    for term in terms:
        if term == tokens.SENTENCE_END:
            state, opens = model.native.start(), True
        else:
            state, opens = model.native.score(state, tokens_of(model, term, state, opens))[1], False
    return state


def tokens_of(model: Model, term: str, state: int = NO_HISTORY, opens: bool = False) -> list[int]:
    """A term's likeliest tokens. A sentence's first capital says nothing of its word's case."""
    if term in ("", "\n"):
        return [SENTENCE_END] if term else []
    if term[0].isdigit():
        return [model.token(NUMBER_TEXT) or UNKNOWN]
    if not opens and (token := model.token(term)) is not None:
        return [token]
    casings = model.casing.forms(term)
    analyses = [[token] for form in casings if (token := model.token(form)) is not None]
    if not analyses and model.info.classes > 1 and is_word(term):
        analyses = list(_as_compound(model, term))
    unknown = [UNKNOWN] if any(map(str.isalnum, term)) else []
    return min(analyses, key=partial(model.native.score, state), default=unknown)


def _as_compound(model: Model, word: str) -> Iterator[list[int]]:
    """Each way to read `word` as two parts; failing that, its longest last part."""
    last_parts, lower = [], word.lower()
    for cut in range(2, len(word) - SHORTEST_PART + 1):
        head = lower[cut:].capitalize() if word[0].isupper() else lower[cut:]
        if last := model.token(head, left=1) or model.token(lower[cut:], left=1):
            last_parts.append((model.token(lower[:cut], right=1), last))
    pairs = [[first, last] for first, last in last_parts if first]
    yield from pairs or ([last] for _, last in last_parts[:1])
