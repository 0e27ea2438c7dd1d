"""Words that are in the lexicon, but too many for the language model: its <unk> stands for them."""

import math
import warnings
from collections.abc import Mapping, Sequence

from keyfst.lexicon.units import Unit


def rare_words(
    weights: Mapping[str, float], tokens: Sequence[Unit], most: int
) -> dict[Unit, float]:
    """The `most` likeliest words that are no tokens in any case, with their costs within <unk>."""
    known = (
        {unit.text.lower() for unit in tokens if unit.left == unit.right == 0} if weights else ()
    )
    words = sorted((w for w in weights if w.lower() not in known), key=weights.__getitem__)[::-1]
    if len(words) > most:
        problem = f"{len(words) - most:,} of the dictionary's rarest forms are left out"
        warnings.warn(f"{problem}; raise --max-units to keep them", stacklevel=2)
        del words[most:]
    total = sum(map(weights.__getitem__, words))
    return {Unit(word): round(2 * math.log(total / weights[word])) / 2 for word in words}
