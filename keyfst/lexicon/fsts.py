"""The paper's lexicon: L_s, W, and L_w = (L_s L_s*) ∘ W.

Label 0 is epsilon; symbol i and unit i have the label i + 1.
"""

from collections.abc import Iterable, Sequence
from itertools import product

from keyfst.errors import needs_extra
from keyfst.lexicon.spelling import Spelling
from keyfst.lexicon.units import Unit

with needs_extra("build"):
    import pynini
    from pynini import Fst


def symbol_table(names: Iterable[str]) -> pynini.SymbolTable:
    table = pynini.SymbolTable()
    table.add_symbol("<eps>")
    for name in names:
        table.add_symbol(name)
    return table


def subword_lexicon(spellings: Iterable[Spelling], symbols: Sequence[str], unit_count: int) -> Fst:
    """L_s: from the symbols of one unit to that unit. A prefix tree, with the units at its tips."""
    # First an acceptor of each spelling followed by its unit, then the two are moved to their own
    # sides. Numbers stand in for names, which could hold characters that pynini gives a meaning.
    numbers = {symbol: str(unit_count + number) for number, symbol in enumerate(symbols)}
    table = symbol_table(map(str, range(unit_count + len(symbols))))
    paths = (
        (" ".join([*map(numbers.__getitem__, s.symbols), str(s.unit)]), s.cost) for s in spellings
    )
    lexicon = pynini.string_map(
        ((path, path, str(cost)) for path, cost in paths),
        input_token_type=table,
        output_token_type=table,
    )
    labels = range(1, unit_count + len(symbols) + 1)
    return lexicon.relabel_pairs(
        ipairs=[(label, max(label - unit_count, 0)) for label in labels],
        opairs=[(label, 0) for label in labels[unit_count:]],
    )


def word_acceptor(units: Sequence[Unit]) -> Fst:
    """W: the sequences of units that make exactly one word.

    This is the paper's recursion solved once and for all: a state for each binding class, with
    class 0 split into a start and an end.
    """
    end = 1 + max(max(unit.left, unit.right) for unit in units)
    acceptor = Fst()
    acceptor.add_states(end + 1)
    acceptor.set_start(0)
    acceptor.set_final(end)
    free = pynini.Weight.one("tropical")
    for label, unit in enumerate(units, 1):
        if not unit.is_placeholder:
            acceptor.add_arc(unit.left, pynini.Arc(label, label, free, unit.right or end))
    return acceptor


def word_acceptor_by_recursion(units: Sequence[Unit]) -> Fst:
    """W as the paper writes it. Equivalent to `word_acceptor`, and far larger."""
    classes = range(1 + max(max(unit.left, unit.right) for unit in units))
    paths = {binding: Fst() for binding in product(classes, classes)}
    for label, unit in enumerate(units, 1):
        if not unit.is_placeholder:
            paths[unit.left, unit.right] |= pynini.accep(f"[{label}]")
    for k in reversed(classes[1:]):
        paths = {
            (left, right): direct | paths[left, k] + paths[k, k].star + paths[k, right]
            for (left, right), direct in paths.items()
        }
    return paths[0, 0]


def word_lexicon(subwords: Fst, words: Fst) -> Fst:
    """L_w = (L_s L_s*) ∘ W: from the symbols of one word to each of its analyses."""
    return subwords.plus @ words
