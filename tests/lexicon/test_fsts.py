import numpy as np
import pynini
import pytest
import pywrapfst
from hypothesis import given
from hypothesis import strategies as st

from keyfst.build.export import export
from keyfst.lexicon import fsts
from keyfst.lexicon.spelling import Spelling
from keyfst.lexicon.tree import flatten
from keyfst.lexicon.units import Unit

PAPER = [Unit.parse(n) for n in "base base|1 foot foot|1 ball 1|ball un|2 happy 2|happy".split()]
LETTERS = "abcdefghijklmnopqrstuvwxyz"
units = st.builds(
    Unit, st.text("abc", min_size=1, max_size=3), st.integers(0, 2), st.integers(0, 2)
)


def lexicon_of(units):
    spellings = [Spelling(unit.text, number, number / 4) for number, unit in enumerate(units)]
    return fsts.word_lexicon(
        fsts.subword_lexicon(spellings, LETTERS, len(units)), fsts.word_acceptor(units)
    )


def spellings_in(tree):
    exits, path = zip(tree.exit_unit, tree.exit_cost, strict=True), ""
    for depth, symbol, count in zip(tree.depth, tree.symbol, tree.exit_count, strict=True):
        path = path[: depth - 1] + LETTERS[symbol] if depth else ""
        yield from ((path, *next(exits)) for _ in range(count))


def chain(labels):
    return pynini.accep("".join(f"[{label}]" for label in labels))


@pytest.mark.parametrize(
    ("word", "analyses"),
    [
        ("baseball", ["base|1 1|ball"]),
        ("football", ["foot|1 1|ball"]),
        ("base", ["base"]),
        ("unhappy", ["un|2 2|happy"]),
        ("basebase", []),
        ("unball", []),
        ("foothappy", []),
        ("un", []),
    ],
)
def test_the_papers_examples(word, analyses):
    found = chain(LETTERS.index(letter) + 1 for letter in word) @ lexicon_of(PAPER)
    assert (
        list(found.paths(output_token_type=fsts.symbol_table(map(str, PAPER))).ostrings())
        == analyses
    )


@given(st.lists(units, min_size=1, max_size=8, unique=True))
def test_a_state_for_each_class_equals_the_papers_recursion(units):
    both = fsts.word_acceptor(units), fsts.word_acceptor_by_recursion(units)
    assert pynini.equivalent(*(pynini.determinize(fst.rmepsilon()) for fst in both))


@given(st.lists(units, max_size=12, unique=True))
def test_flattening_keeps_each_unit_that_some_word_can_hold(units):
    units = [Unit("cccc"), *units]
    tree = flatten(lexicon_of(units), np.array([unit.right for unit in units]), 3)
    useful = fsts.word_acceptor(units).connect()
    numbers = {arc.ilabel - 1 for state in useful.states() for arc in useful.arcs(state)}
    assert sorted(spellings_in(tree)) == sorted((units[n].text, n, n / 4) for n in numbers)


@given(units)
def test_notation_round_trips(unit):
    assert Unit.parse(str(unit)) == unit


def test_exported_fsts_compose_to_the_models_own_scores(german, tmp_path):
    export(german, tmp_path)
    keys, names = (
        pywrapfst.SymbolTable.read_text(tmp_path / name) for name in ("keys.txt", "units.txt")
    )
    ls, w, lw, u, g = (
        pynini.Fst.read(tmp_path / f"{name}.fst") for name in ("Ls", "W", "Lw", "U", "G")
    )
    assert all(fst.verify() for fst in (ls, w, lw, u, g))
    labels = pynini.EncodeMapper(encode_labels=True)
    both = (fst.rmepsilon().encode(labels) for fst in (lw.copy(), ls.plus @ w))
    assert pynini.equivalent(*map(pynini.determinize, both))
    best = pynini.shortestpath(chain(map(keys.find, "dampfhaus")) @ lw)
    assert best.string(names) == "dampf|1 1|Haus"
    assert (best @ u @ g).num_states() > 0

    # Follow the failure arcs by hand.
    exact, sentence = pynini.Fst.read(tmp_path / "G.phi.fst"), "der Winter ist grün".split()
    state, cost = exact.start(), 0
    for word in sentence:
        while True:
            arcs = {names.find(arc.ilabel): arc for arc in exact.arcs(state)}
            arc = arcs.get(word) or arcs["#phi"]
            state, cost = arc.nextstate, cost + float(arc.weight)
            if word in arcs:
                break
    tokens = [german.token(word) for word in [*sentence, "</s>"]]
    assert cost + float(exact.final(state)) == pytest.approx(
        german.native.score(german.native.start(), tokens)[0], abs=1e-3
    )
