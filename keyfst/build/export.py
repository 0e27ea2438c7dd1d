"""Writing a model as OpenFst, symbol and ARPA files."""

from pathlib import Path
from typing import Any

from keyfst import files
from keyfst.lexicon import fsts
from keyfst.lm_build.arpa import write_arpa
from keyfst.lm_build.grammar_fst import grammar_fst
from keyfst.model import Model
from keyfst.model.stored import opened

FAILURE, SPACE = "#phi", "<space>"


def export(model: Model, folder: Path) -> None:
    """docs/fsts.md says what each file is."""
    with opened(model.path) as stored:
        units, tree, ngrams = (
            list(stored.units.unpack()),
            stored.lexicon.unpack(),
            stored.language.unpack(),
        )
    folder.mkdir(parents=True, exist_ok=True)
    names = [*map(str, units), FAILURE]
    for name, symbols in (("keys.txt", [*model.info.symbols, SPACE]), ("units.txt", names)):
        with files.write_text(folder / name) as file:
            file.writelines(
                f"{symbol}\t{label}\n" for label, symbol in enumerate(["<eps>", *symbols])
            )
    with files.write_text(folder / "lm.arpa") as file:
        write_arpa(ngrams, names, file)

    def write(name: str, fst: Any) -> Any:
        with files.replacing(folder / name) as output:
            output.write(fst.arcsort().write_to_string())
        return fst

    spellings = tree.spellings(model.info.symbols)
    subwords = write("Ls.fst", fsts.subword_lexicon(spellings, model.info.symbols, len(units)))
    write("Lw.fst", fsts.word_lexicon(subwords, write("W.fst", fsts.word_acceptor(units))))
    write("U.fst", fsts.token_mapper(model.units["token"].tolist()))
    grammar = write("G.phi.fst", grammar_fst(ngrams, backoff_label=len(names)))
    failure = [(len(names), 0)]
    write("G.fst", grammar.relabel_pairs(ipairs=failure, opairs=failure))
