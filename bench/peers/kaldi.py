"""kaldi-decoder's FasterDecoder on the static graph min(det(L ∘ G))."""

import sys
from collections import Counter
from pathlib import Path

import kaldifst
import numpy as np

from bench.peers.ngrams import unigram_costs
from bench.peers.taps import KEYS, SLIPS, measure, spelling
from keyfst.fst_table import Arcs, vector_fst

DISAMBIGUATION = len(KEYS) + 1  # The first such label; it also marks backing off.
EXTRA = len(KEYS) + 1  # In the finished graph, the label of a tap that was not meant.
CONST_SIZES_AT = 41  # In a const FST's file. Its states follow these, and its arcs end it.


def build(folder):
    import kaldilm

    words = ["<eps>", *unigram_costs(folder / "lm.arpa"), "#0"]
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


def add_slips(folder):
    """Each arc of a key gets a twin that reads no tap, and its state a loop for extra taps."""
    data = (folder / "graph.fst").read_bytes()
    start, state_count, arc_count = np.frombuffer(data, "<i8", 3, CONST_SIZES_AT)
    states = np.frombuffer(data, "<i4", 5 * state_count, CONST_SIZES_AT + 24).reshape(-1, 5)
    read, written, cost, target = np.frombuffer(data[-16 * arc_count :], "<i4").reshape(-1, 4).T
    plain = Arcs(
        np.repeat(np.arange(state_count), states[:, 2]), target, read, written, cost.view("<f4")
    )
    keyed = Arcs(*(column[read > 0] for column in plain))
    omitted = keyed._replace(input=0, cost=keyed.cost + SLIPS["omitted"])
    waiting = np.unique(keyed.source)
    extra = Arcs(waiting, waiting, EXTRA, 0, SLIPS["extra"])
    # Before the first tap the decoder prunes nothing, and would follow such twins through the whole
    # graph. So it starts in copies, without them, of the states that it reaches by then.
    copies, opening = [start], []
    for number, state in enumerate(copies, state_count):
        arcs = Arcs(*(column[plain.source == state] for column in plain))
        copies += arcs.target[silent := arcs.input == 0].tolist()
        arcs.target[silent] = state_count + np.arange(len(copies) - silent.sum(), len(copies))
        opening.append(arcs._replace(source=number))
    finals, path = states[:, 0].view("<f4"), folder / "slips.fst"
    finals = np.append(finals, finals[copies])
    path.write_bytes(vector_fst(state_count, finals, plain, omitted, extra, *opening))
    kaldifst.StdConstFst(kaldifst.StdVectorFst.read(str(path))).write(str(path))


def decode(folder, graph_name, log, scores, beam):
    from kaldi_decoder import DecodableCtc, FasterDecoder, FasterDecoderOptions

    words = [line.split()[0] for line in (folder / "words.txt").read_text("utf-8").splitlines()]
    graph = kaldifst.StdConstFst.read(str(folder / graph_name))
    decoder = FasterDecoder(
        graph, FasterDecoderOptions(beam=float(beam), max_active=1000, min_active=0)
    )

    def search(matrix):
        decoder.decode(DecodableCtc(matrix))
        _, path = decoder.get_best_path()
        return [words[label] for label in kaldifst.get_linear_symbol_sequence(path)[2]]

    measure(log, scores, search, lambda matrix: np.pad(matrix, ((0, 0), (0, 1))))  # For EXTRA.


if __name__ == "__main__":
    {"build": build, "add_slips": add_slips, "decode": decode}[sys.argv[1]](
        Path(sys.argv[2]), *sys.argv[3:]
    )
