"""A word trigram with slips. The nearest keys give the spaces, and the literal is a candidate."""

import ctypes
import sys
from itertools import pairwise

import numpy as np

from bench.peers.ngrams import Sentences, unigram_costs
from bench.peers.taps import LAYOUT, SLIPS, SPACE, measure, spelling

# Chosen on the development log.
CANDIDATES, LANGUAGE_WEIGHT = 12, 1.0
LITERAL_COST, LITERAL_COST_PER_LETTER = 10.0, 1.0


def main(folder, log, scores, beam):
    library, priors = ctypes.CDLL(f"{folder}/spellings.so"), unigram_costs(f"{folder}/lm.arpa")
    words = sorted((word for word in priors if spelling(word)), key=priors.__getitem__)
    for word in words:
        keys = bytes(spelling(word)[:-1])
        library.add_word(keys, len(keys), ctypes.c_float(LANGUAGE_WEIGHT * priors[word]))
    sentences = Sentences(f"{folder}/lm.arpa", LANGUAGE_WEIGHT)
    settings = (ctypes.c_float * 5)(SLIPS["omitted"], SLIPS["extra"], SLIPS["swapped"], float(beam))
    found, spatial = (ctypes.c_int * CANDIDATES)(), (ctypes.c_float * CANDIDATES)()
    labels = [key.label for key in LAYOUT.keys]

    def candidates(costs, literal):
        literal_cost = LITERAL_COST + LITERAL_COST_PER_LETTER * len(literal)
        settings[4] = literal_cost + LANGUAGE_WEIGHT * priors["<unk>"]
        count = library.spell(costs.tobytes(), *costs.shape, settings, CANDIDATES, found, spatial)
        return [*((words[found[at]], spatial[at]) for at in range(count)), (literal, literal_cost)]

    def search(costs):
        nearest = costs.argmin(axis=1)
        typed = "".join([labels[key] for key in nearest.tolist()])
        spaces = pairwise([-1, *np.flatnonzero(nearest == SPACE).tolist()])
        spans = (slice(before + 1, after) for before, after in spaces if after > before + 1)
        return sentences.best([candidates(costs[span], typed[span]) for span in spans])

    measure(log, scores, search, np.negative)


if __name__ == "__main__":
    main(*sys.argv[1:])
