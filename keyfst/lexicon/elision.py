"""Words that lose their last vowel and join the next one, as French le does in l'ami.

The language model reads `l'` and `ami` as two words, so that a word's counts serve it in both
places. The lexicon binds them by a class of their own: `l'|2` and `2|ami` are further units for the
same two tokens. So any elided word joins any word that fits, in one stroke or one run of taps.
"""

from collections.abc import Iterable, Sequence

from keyfst.language import Language
from keyfst.lexicon.units import Unit


def elision_class(units: Sequence[Unit], language: Language) -> int:
    """A binding class that is free, and not that of compounds; 0 if no unit is an elided word."""
    if not language.elisions or set(map(Unit, language.elisions.split())).isdisjoint(units):
        return 0
    return 1 + max(1, *(max(unit.left, unit.right) for unit in units))


def bound_units(units: Iterable[Unit], language: Language, binding: int) -> dict[Unit, Unit]:
    """The units of the class `binding`, each with the one among `units` that it stands for."""
    elided, bound = set(language.elisions.split()), {}
    for unit in units if binding else ():
        if unit.left == unit.right == 0 and unit.text in elided:
            bound[unit._replace(right=binding)] = unit
        elif unit.left == 0 and not unit.is_placeholder and language.elides_before(unit.text):
            bound[unit._replace(left=binding)] = unit
    return bound


def unbound(unit: Unit, binding: int) -> Unit:
    """The unit whose token scores this one."""
    return Unit(unit.text, *(0 if side == binding else side for side in (unit.left, unit.right)))


def unbound_numbers(units: Iterable[Unit], binding: int) -> list[int]:
    """For each of a model's units, the number of its `unbound` one."""
    numbers = {unit: number for number, unit in enumerate(units)}
    return [numbers[unbound(unit, binding)] for unit in numbers]
