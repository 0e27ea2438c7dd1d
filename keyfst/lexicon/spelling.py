"""How units are spelled on a keyboard."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from keyfst.language import Language
from keyfst.lexicon.units import HYPHEN, MAX_LETTERS, Unit
from keyfst.text.casing import Casing

# What it costs to leave out a mark that the decoder then supplies, and to spell ä as ae.
OMISSION_COSTS = {"'": 0.25, HYPHEN: 1.5}
SEVERAL_KEYS_COST = 2.0
OTHER_KEY_COST = 0.5  # For one letter in place of another: е for ё, and σ for ς.
UNJOINED_COST = 2.0  # For an elided word that has a space or a stroke's end for its apostrophe.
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
    spellings = _case_variants(units) | language.spellings
    single = {letter: keys for letter, keys in spellings.items() if len(keys) == 1}
    plain = {letter: keys for letter, keys in spellings.items() if len(set(keys)) > 1}
    doubled = {letter: keys for letter, keys in spellings.items() if letter not in single | plain}
    rewrites += [(str.maketrans(table), SEVERAL_KEYS_COST) for table in (plain, doubled)]
    rewrites += [(str.maketrans(single), OTHER_KEY_COST)]
    lower, elided = Casing(language).lower, set(language.elisions.split())
    hidden = _slurs(units, language).union(language.context_marks.split())
    hidden.update(language.offensive.split())
    confused = defaultdict(list)
    for written, words in language.confusions.items():
        for meant in words.split():
            confused[meant].append(written)
    special = {*OMISSION_COSTS, *spellings}
    for number, unit in enumerate(units):
        text = lower(unit.text)
        if unit.is_placeholder or len(text) > MAX_LETTERS or text in hidden or unit.text in hidden:
            continue
        variants = {text: unit_costs.get(number, 0.0)}
        if not special.isdisjoint(text):
            for table, price in rewrites:
                for variant, cost in list(variants.items()):
                    variants.setdefault(variant.translate(table) or variant, cost + price)
        if text in elided and not unit.right:
            variants[text[:-1]] += UNJOINED_COST
        if text in confused and not (unit.left or unit.right):
            variants = dict.fromkeys(confused[text], CONFUSION_COST) | variants
        for variant, cost in variants.items():
            yield Spelling(variant, number, cost)


def _case_variants(units: Sequence[Unit]) -> dict[str, str]:
    """Small letters that Unicode takes for another one's form, as with a final sigma."""
    letters = set("".join([unit.text for unit in units]).lower())
    return {c: c.casefold() for c in letters if c.casefold() != c and len(c.casefold()) == 1}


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
