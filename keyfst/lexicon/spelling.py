"""How units are spelled on a keyboard."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from keyfst.language import Language
from keyfst.lexicon.units import HYPHEN, MAX_LETTERS, Unit

# What it costs to leave out a mark that the decoder then supplies, and to spell ä as ae.
OMISSION_COSTS = {"'": 0.25, HYPHEN: 1.5}
SEVERAL_KEYS_COST = 2.0
CONFUSION_COST = 5.5  # To write another word that sounds alike.


class Spelling(NamedTuple):
    symbols: Sequence[str]
    unit: int
    cost: float


def key_spellings(
    units: Sequence[Unit], language: Language, unit_costs: Mapping[int, float]
) -> Iterator[Spelling]:
    """Every way to type each unit. Which key gives a single letter is the layout's business."""
    rewrites = [(str.maketrans({mark: ""}), cost) for mark, cost in OMISSION_COSTS.items()]
    # Someone who spells one such letter with two keys spells them all so; but ß stands apart,
    # since keyboards that have ä often lack it.
    plain = {letter: keys for letter, keys in language.spellings.items() if len(set(keys)) > 1}
    doubled = {letter: keys for letter, keys in language.spellings.items() if letter not in plain}
    rewrites += [(str.maketrans(table), SEVERAL_KEYS_COST) for table in (plain, doubled)]
    hidden = _slurs(units, language).union(language.context_marks.split())
    confused = defaultdict(list)
    for written, words in language.confusions.items():
        for meant in words.split():
            confused[meant].append(written)
    special = {*OMISSION_COSTS, *language.spellings}
    for number, unit in enumerate(units):
        text = unit.text.lower()
        if unit.is_placeholder or len(text) > MAX_LETTERS or text in hidden:
            continue
        variants = {text: unit_costs.get(number, 0.0)}
        if not special.isdisjoint(text):
            for table, price in rewrites:
                for variant, cost in list(variants.items()):
                    variants.setdefault(variant.translate(table) or variant, cost + price)
        if text in confused and not (unit.left or unit.right):
            variants |= dict.fromkeys(confused[text], CONFUSION_COST)
        for variant, cost in variants.items():
            yield Spelling(variant, number, cost)


def _slurs(units: Sequence[Unit], language: Language) -> set[str]:
    """The language's slurs, and the words that join one to another word."""
    slurs = tuple(language.slurs.split())
    words = {unit.text.lower() for unit in units if len(unit.text) > 2}
    endings = language.compounding.suffixes.split() if language.compounding else ()
    return {
        word
        for word in words
        if word.startswith(slurs) or word.endswith(slurs)
        for slur in slurs
        for rest in (word.removeprefix(slur), word.removesuffix(slur))
        if rest != word
        if not (rest[:1].isalpha() and rest[-1].isalpha())
        or (rest in words and rest not in endings)
    }
