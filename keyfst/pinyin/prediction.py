"""What may come next, once nothing is pending."""

from collections.abc import Iterator

from keyfst import _native
from keyfst._native import NO_HISTORY
from keyfst.decoder.decoder import search_options
from keyfst.decoder.keyboard import Keyboard
from keyfst.decoder.touch import DEFAULT_BEAM
from keyfst.editor.suggestions import Suggestion, with_confidence
from keyfst.model import Model
from keyfst.pinyin.context import LONGEST_WORD, history
from keyfst.pinyin.lessons import LONGEST_PHRASE
from keyfst.pinyin.phrases import PersonalPhrases
from keyfst.pinyin.rules import is_han

DEPTH = 100  # More than the search proposes.
REMEMBERED = 3  # Suggestions from the user's own pairs.
CONTINUING_COST = 2.0  # In nats: a word that was committed is usually meant to be whole.


def predictions(keyboard: Keyboard, words: PersonalPhrases, context: str) -> list[Suggestion]:
    """First what followed before; then the likeliest words, and the rests of longer ones."""
    model, vocabulary = words.model, words.vocabulary()
    typing = _native.Typing(vocabulary, keyboard.native, search_options(DEFAULT_BEAM))
    typing.restart(history(model, context), vocabulary)
    paths = typing.completions(DEPTH, 0)
    found = [("".join(piece.text for piece in path.pieces), path.language) for path in paths]
    found = sorted([*found, *_rests(words, context)], key=lambda each: each[1])
    least = found[0][1] if found else 0
    endings = (context[-size:] for size in range(min(LONGEST_PHRASE, len(context)), 0, -1))
    own = [word for ending in endings for word in words.remembered(ending, "")][:REMEMBERED]
    return with_confidence(
        [
            (Suggestion(text, "prediction"), cost)
            for text, cost in [*((word, least) for word in own), *found]
            if not words.is_blocked(text)
        ]
    )


def _rests(words: PersonalPhrases, context: str) -> Iterator[tuple[str, float]]:
    """Of the words that start with the last one, as 国 is after 中."""
    model = words.model
    endings = (context[-size:] for size in range(LONGEST_WORD, 0, -1))
    if not (last := next((end for end in endings if is_han(end) and model.token(end)), "")):
        return
    paid = _cost(model, last) - CONTINUING_COST
    for text in map(model.text, model.containing(last)):
        if text.startswith(last) and text != last and not words.is_blocked(text):
            yield text.removeprefix(last), max(_cost(model, text) - paid, CONTINUING_COST)


def _cost(model: Model, word: str) -> float:
    token = model.token(word)
    return model.native.score(NO_HISTORY, [token])[0] if token != _native.UNKNOWN and token else 30
