"""Letting words join compounds in which the corpus never showed them.

A borrowed part is in the lexicon but not in the language model, where the <unk> of its binding
type stands for it. It pays that token's cost, and its share among the borrowed parts of its type.
Both follow from the language model alone, so a model imported from ARPA gets the same parts.
"""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from keyfst.language import Compounding, Link
from keyfst.lexicon.units import UNKNOWN_TEXT, Unit, is_letters

# How many parts each binding type may borrow, and from how many of the commonest words.
QUOTAS = {(0, 1): 30_000, (1, 1): 8_000, (1, 0): 30_000}
LENDERS = 80_000
MIN_LETTERS = 3
# Common words make more compounds, but far from in proportion.
FREQUENCY_POWER = 0.6
# The share of words that is expected to be a part as it is, or with one link, before any is seen.
PLAIN_PRIOR, LINKED_PRIOR = 0.2, 0.04


def borrowed_parts(
    units: Sequence[Unit], unigram_costs: Sequence[float], rules: Compounding
) -> dict[Unit, float]:
    """Each borrowed part, with its cost within its token."""
    known = set(units)
    excluded = set(f"{rules.function_words} {rules.prefixes} {rules.suffixes}".split())
    lenders = heapq.nsmallest(
        LENDERS,
        (
            (cost, unit.text)
            for unit, cost in zip(units, unigram_costs, strict=True)
            if unit.left == unit.right == 0
            and len(unit.text) >= MIN_LETTERS
            and is_letters(unit.text)
            and unit.text[1:] == unit.text[1:].lower()
            and unit.text.lower() not in excluded
        ),
    )
    words = {text: math.exp(-FREQUENCY_POWER * cost) for cost, text in lenders}
    borrowed: dict[Unit, float] = {}
    for (left, right), quota in QUOTAS.items():
        if Unit(UNKNOWN_TEXT, left, right) not in known:
            continue
        taken = {unit.text for unit in units if (unit.left, unit.right) == (left, right)}
        weights: defaultdict[str, float] = defaultdict(float)
        for link in (Link(), *rules.links) if right else (None,):
            prior = PLAIN_PRIOR if link in (None, Link()) else LINKED_PRIOR
            _lend(words, taken, _former(link), prior, weights)
        if left and right:  # What opens a compound can also stand within one.
            for unit, cost in zip(units, unigram_costs, strict=True):
                if (unit.left, unit.right) == (0, 1) and not unit.is_placeholder:
                    weights[unit.text] += math.exp(-FREQUENCY_POWER * cost)
        ranked = sorted((-w, text) for text, w in weights.items() if text not in taken)[:quota]
        total = sum(weight for weight, _ in ranked)
        for weight, text in ranked:
            borrowed[Unit(text, left, right)] = round(4 * math.log(total / weight)) / 4
    return borrowed


def _former(link: Link | None) -> Callable[[str], str | None]:
    """A last part keeps its case; any other is lower-cased and linked."""
    return (lambda word: word) if link is None else (lambda word: link.apply(word.lower()))


def _lend(
    words: dict[str, float],
    taken: set[str],
    form_of: Callable[[str], str | None],
    prior: float,
    weights: defaultdict[str, float],
) -> None:
    """Weigh each word's form by how often words with its case and ending are known in that form."""
    forms = [
        (form, (word[0].isupper(), word[-3:]), weight)
        for word, weight in words.items()
        if (form := form_of(word)) and len(form) >= MIN_LETTERS
    ]
    tried = Counter(kind for _, kind, _ in forms)
    found = Counter(kind for form, kind, _ in forms if form in taken)
    overall = (found.total() + 10 * prior) / (tried.total() + 10)
    for form, kind, weight in forms:
        weights[form] += weight * (found[kind] + 5 * overall) / (tried[kind] + 5)
