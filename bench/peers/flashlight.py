"""flashlight-text's LexiconDecoder with KenLM. It merges repeated tokens, so two sets alternate."""

import sys

import numpy as np
from flashlight.lib.text.decoder import (
    CriterionType,
    LexiconDecoder,
    LexiconDecoderOptions,
    SmearingMode,
    Trie,
)
from flashlight.lib.text.decoder.kenlm import KenLM
from flashlight.lib.text.dictionary import Dictionary

from bench.peers.ngrams import unigram_costs
from bench.peers.taps import IMPOSSIBLE, KEYS, measure, spelling

SILENCE = 2 * len(KEYS)
TO_LOG10 = 1 / np.log(10)


def alternate(matrix):
    emissions = np.full((len(matrix), SILENCE + 1), IMPOSSIBLE, np.float32)
    emissions[0::2, : len(KEYS)], emissions[1::2, len(KEYS) : SILENCE] = matrix[0::2], matrix[1::2]
    return emissions * np.float32(TO_LOG10)


def main(folder, log, scores, beam, hypotheses, keys):
    words = list(unigram_costs(f"{folder}/lm.arpa"))
    model, trie = KenLM(f"{folder}/lm.arpa", Dictionary(words)), Trie(SILENCE + 1, SILENCE)
    start = model.start(True)
    for number, word in enumerate(words):
        for parity in (0, 1) if (spelled := spelling(word)) else ():
            tokens = [key + len(KEYS) * ((at + parity) % 2) for at, key in enumerate(spelled)]
            trie.insert(tokens, number, model.score(start, number)[1])
    trie.smear(SmearingMode.MAX)
    options = LexiconDecoderOptions(
        int(hypotheses),
        int(keys),
        float(beam) * TO_LOG10,
        1,
        0,
        -np.inf,
        0,
        False,
        CriterionType.ASG,
    )
    transitions = [0] * (SILENCE + 1) ** 2
    decoder = LexiconDecoder(
        options, trie, model, SILENCE, -1, words.index("<unk>"), transitions, False
    )

    def search(emissions):
        found = decoder.decode(emissions.ctypes.data, *emissions.shape)
        return (
            [words[n] for n in max(found, key=lambda path: path.score).words if n >= 0]
            if found
            else []
        )

    measure(log, scores, search, alternate)


if __name__ == "__main__":
    main(*sys.argv[1:])
