"""Correcting typed text with pynini and the files of `keyfst export` alone.

keyfst export en -o fsts
python examples/decode_with_fsts.py fsts "see you tomorriw"
"""

import sys
from pathlib import Path

import pynini

ROWS = "qwertyuiop", "asdfghjkl", "zxcvbnm"
SLIP_COST = 6.0  # In nats, for hitting the key beside the one that was meant.


def taps(text: str, keys: pynini.SymbolTable) -> pynini.Fst:
    """The input: a step for each tap, with an arc for each key that it may have meant."""
    fst = pynini.Fst()
    fst.set_start(fst.add_state())
    for state, typed in enumerate(text.lower()):
        fst.add_state()
        for key in ("<space>",) if typed == " " else (typed, *beside(typed)):
            if keys.member(key):
                label, cost = keys.find(key), SLIP_COST * (key not in (typed, "<space>"))
                fst.add_arc(state, pynini.Arc(label, label, cost, state + 1))
    return fst.set_final(fst.num_states() - 1)


def beside(key: str) -> list[str]:
    return [
        row[at]
        for row in ROWS
        if key in row
        for at in range(len(row))
        if abs(at - row.index(key)) == 1
    ]


def written(units: list[str]) -> str:
    """`foot|1 1|ball` is one word, which takes its case from its last unit."""
    words, begun = [], ""
    for unit in units:
        text = unit.partition("|")[2] if begun else unit
        text, binds, _ = text.partition("|")
        if binds:
            begun += text
        else:
            words.append((begun + text).capitalize() if begun and text.istitle() else begun + text)
            begun = ""
    return " ".join(words)


def decode(folder: Path, text: str) -> str:
    """The shortest path through input ∘ Lw (space Lw)* ∘ U ∘ G."""
    keys, units = (pynini.SymbolTable.read_text(folder / f"{n}.txt") for n in ("keys", "units"))
    word, tokens, grammar = (pynini.Fst.read(folder / f"{n}.fst") for n in ("Lw", "U", "G"))
    space = pynini.cross(pynini.accep("<space>", token_type=keys), "")
    readings = taps(text, keys) @ (word + (space + word).star)
    # With the units on both sides, they are still there once U has turned them into tokens.
    best = pynini.shortestpath(readings.project("output").rmepsilon() @ tokens @ grammar)
    if not best.num_states():
        sys.exit("no words of this model fit the text")
    return written(best.project("input").string(units).split())


if __name__ == "__main__":
    print(decode(Path(sys.argv[1]), sys.argv[2]))
