"""Writing a model as OpenFst, symbol and ARPA files."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from keyfst import files
from keyfst.arrays import Array
from keyfst.fst_table import Arcs, only_final, vector_fst
from keyfst.lexicon.fsts import word_acceptor
from keyfst.lexicon.tree import LexiconTree
from keyfst.lm_build.arpa import write_arpa
from keyfst.lm_build.grammar_fst import grammar_table
from keyfst.model import Model
from keyfst.model.stored import UnitTable, opened

FAILURE, SPACE = "#phi", "<space>"


def export(model: Model, folder: Path) -> None:
    """docs/fsts.md says what each file is."""
    with opened(model.path) as stored:
        units, tree = stored.units.unpack(), stored.lexicon.unpack()
        ngrams = stored.language.unpack()
    folder.mkdir(parents=True, exist_ok=True)
    names = [*map(str, units), FAILURE]
    for name, symbols in (("keys.txt", [*model.info.symbols, SPACE]), ("units.txt", names)):
        lines = [f"{symbol}\t{label}\n" for label, symbol in enumerate(["<eps>", *symbols])]
        with files.write_text(folder / name) as file:
            file.write("".join(lines))
    with files.write_text(folder / "lm.arpa") as file:
        write_arpa(ngrams, names, file)

    def transducers() -> Iterator[tuple[str, bytes]]:
        yield "Ls", _subword_lexicon(tree)
        yield "W", word_acceptor(list(units)).arcsort().write_to_string()
        yield "Lw", _word_lexicon(tree, units)
        yield "U", _token_mapper(model.units["token"])
        start, finals, words, backoffs = grammar_table(ngrams)
        yield "G", vector_fst(start, finals, words, backoffs)
        failures = backoffs._replace(input=len(names), output=len(names))
        yield "G.phi", vector_fst(start, finals, words, failures)

    for name, content in transducers():
        with files.replacing(folder / f"{name}.fst") as output:
            output.write(content)


def _subword_lexicon(tree: LexiconTree) -> bytes:
    """The trees of all classes, merged into one."""
    parents, merged = tree.parents(), np.zeros(len(tree.depth), np.int64)
    arcs, end = [], 1
    for level in tree.levels()[1:]:
        keys = merged[parents[level]] << 32 | tree.symbol[level]
        _, first, number = np.unique(keys, return_index=True, return_inverse=True)
        merged[level], kept = end + number, level[first]
        arcs.append(Arcs(merged[parents[kept]], merged[kept], tree.symbol[kept] + 1, 0))
        end += len(kept)
    exits = Arcs(np.repeat(merged, tree.exit_count), end, 0, tree.exit_unit + 1, tree.exit_cost)
    return vector_fst(0, only_final(end), *arcs, exits)


def _word_lexicon(tree: LexiconTree, units: UnitTable) -> bytes:
    """The tree is L_w already, as the build composed it."""
    end, inner = len(tree.depth), np.flatnonzero(tree.depth)
    letters = Arcs(tree.parents()[inner], inner, tree.symbol[inner] + 1, 0)
    after_class = np.append(end, np.flatnonzero(tree.depth == 0)[1:])
    targets = after_class[units.right[tree.exit_unit]]
    exits = Arcs(tree.exit_states(), targets, 0, tree.exit_unit + 1, tree.exit_cost)
    return vector_fst(0, only_final(end), letters, exits)


def _token_mapper(tokens: Array) -> bytes:
    """From each unit to the token that stands for it in G, which is mostly itself."""
    return vector_fst(0, only_final(0), Arcs(0, 0, np.arange(len(tokens)) + 1, tokens + 1))
