"""Binding the swipe parameters to a layout and to a model's symbols."""

import math
from collections.abc import Sequence

from keyfst import _native
from keyfst.language import Language
from keyfst.spatial.layout import Layout, key_for
from keyfst.spatial.parameters import Parameters


def swipe_model(
    layout: Layout,
    symbols: Sequence[str],
    language: Language,
    parameters: Parameters,
    word_break: float = math.inf,
) -> _native.SwipeModel:
    """`word_break` is the price of a second word within one stroke."""
    keys, (across, down) = layout.key_numbers(), layout.to_key_widths
    symbol_keys = (key_for(symbol, keys, language) for symbol in symbols)
    first, hidden, output = parameters.swipes.layers()
    return _native.SwipeModel(
        [(key.x * across, key.y * down) for key in layout.keys],
        [_native.NONE if key is None else key for key in symbol_keys],
        [0 if symbol in keys else parameters.words.borrowed_key for symbol in symbols],
        [keys[vowel] for vowel in parameters.swipes.vowels if vowel in keys],
        parameters.swipes.weights,
        first,
        hidden,
        output,
        parameters.swipes.scale,
        parameters.swipes.beam,
        word_break,
        parameters.swipes.second_word,
    )
