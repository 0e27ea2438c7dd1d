"""kaldi-decoder's FasterDecoder on the static graph min(det(L ∘ G))."""

import sys
from collections import Counter
from pathlib import Path

import kaldifst

from bench.peers.taps import KEYS, arpa_words, measure, spelling

DISAMBIGUATION = len(KEYS) + 1  # The first such label; it also marks backing off.


def build(folder):
    import kaldilm

    words = ["<eps>", *arpa_words(folder / "lm.arpa"), "#0"]
    (folder / "words.txt").write_text(
        "".join(f"{word} {n}\n" for n, word in enumerate(words)), "utf-8"
    )
    kaldilm.arpa2fst(
        str(folder / "lm.arpa"),
        str(folder / "kaldi-G.fst"),
        disambig_symbol="#0",
        read_symbol_table=str(folder / "words.txt"),
    )
    arcs, states, uses = [f"0 0 {DISAMBIGUATION} {len(words) - 1}"], 1, Counter()
    for number, word in enumerate(words):
        if keys := spelling(word):
            uses[tuple(keys)] += 1
            labels = [key + 1 for key in keys] + [DISAMBIGUATION + uses[tuple(keys)]]
            path = [0, *range(states, states + len(labels) - 1), 0]
            arcs += [
                f"{path[at]} {path[at + 1]} {label} {0 if at else number}"
                for at, label in enumerate(labels)
            ]
            states += len(labels) - 1
    lexicon = kaldifst.compile("\n".join([*arcs, "0"]))
    grammar = kaldifst.StdVectorFst.read(str(folder / "kaldi-G.fst"))
    kaldifst.arcsort(lexicon, sort_type="olabel")
    kaldifst.arcsort(grammar, sort_type="ilabel")
    graph = kaldifst.compose(lexicon, grammar)
    kaldifst.determinize_star(graph, use_log=True)
    kaldifst.minimize_encoded(graph)
    for state in kaldifst.StateIterator(graph):
        for arc in kaldifst.ArcIterator(graph, state):
            if arc.ilabel >= DISAMBIGUATION:
                arc.ilabel = 0
    kaldifst.StdConstFst(graph).write(str(folder / "graph.fst"))


def decode(folder, log, scores, beam):
    from kaldi_decoder import DecodableCtc, FasterDecoder, FasterDecoderOptions

    words = [line.split()[0] for line in (folder / "words.txt").read_text("utf-8").splitlines()]
    graph = kaldifst.StdConstFst.read(str(folder / "graph.fst"))
    decoder = FasterDecoder(
        graph, FasterDecoderOptions(beam=float(beam), max_active=1000, min_active=0)
    )

    def search(matrix):
        decoder.decode(DecodableCtc(matrix))
        _, path = decoder.get_best_path()
        return [words[label] for label in kaldifst.get_linear_symbol_sequence(path)[2]]

    measure(log, scores, search)


if __name__ == "__main__":
    {"build": build, "decode": decode}[sys.argv[1]](Path(sys.argv[2]), *sys.argv[3:])
