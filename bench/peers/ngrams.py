"""The best sentence from each word's candidates, by Viterbi's search over KenLM's states."""

import math

import kenlm

from keyfst import files

NATS = -math.log(10)
BEAM = 8.0


def unigram_costs(path):
    """Of the words of an ARPA file, in its order."""
    lines = (line for _, line in files.read_lines(path))
    while next(lines) != "\\1-grams:":
        pass
    return {fields[1]: NATS * float(fields[0]) for fields in iter(lambda: next(lines).split(), [])}


class Sentences:
    def __init__(self, path, weight):
        settings = kenlm.Config()
        settings.show_progress, settings.arpa_complain = False, kenlm.ARPALoadComplain.NONE
        self._model, self._scale = kenlm.Model(str(path), settings), weight * NATS

    def best(self, candidates):
        """`candidates` has, for each word of the sentence, pairs of a word and its own cost."""
        start, score = kenlm.State(), self._model.BaseScore
        self._model.BeginSentenceWrite(start)
        paths = {start: (0.0, ())}
        for options in [*candidates, [("</s>", 0)]]:
            longer, cutoff = {}, math.inf
            for state, (before, words) in paths.items():
                for word, own in options:
                    if before + own < cutoff:
                        after = kenlm.State()
                        cost = before + own + self._scale * score(state, word, after)
                        if cost < longer.get(after, (cutoff,))[0]:
                            longer[after], cutoff = (cost, (*words, word)), min(cutoff, cost + BEAM)
            paths = {state: path for state, path in longer.items() if path[0] < cutoff}
        return min(paths.values())[1][:-1]
