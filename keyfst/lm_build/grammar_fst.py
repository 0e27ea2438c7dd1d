"""G as an OpenFst acceptor. Token t has the label t + 1."""

from functools import cache

import numpy as np

from keyfst.errors import needs_extra
from keyfst.lm_build.ngrams import BEGIN, END, Ngrams

with needs_extra("build"):
    import pynini


def grammar_fst(ngrams: Ngrams, backoff_label: int = 0) -> pynini.Fst:
    """A state for each history, which backs off on an arc with `backoff_label`.

    With a label that composition treats as failure, G is exact. With epsilon it is the usual
    approximation, in which a path may back off although it need not. Final weights are exact.
    """
    rows, following = ngrams.states()
    weight = cache(lambda cost: pynini.Weight("tropical", cost))
    grammar = pynini.Fst()
    grammar.add_states(len(rows))
    grammar.set_start(following[BEGIN + 1])
    for state, cost in enumerate(ngrams.score(rows, np.full(len(rows), END)).tolist()):
        grammar.set_final(state, weight(cost))

    words, histories = np.flatnonzero(ngrams.token > END), rows[1:]
    sources = following[np.concatenate([ngrams.parent[words], histories])]
    labels = np.concatenate([ngrams.token[words] + 1, np.full(len(histories), backoff_label)])
    costs = np.concatenate([ngrams.cost[words], ngrams.backoff[histories]])
    targets = following[np.concatenate([words, ngrams.suffix[histories]])]
    columns = sources.tolist(), labels.tolist(), costs.tolist(), targets.tolist()
    for source, label, cost, target in zip(*columns, strict=True):
        grammar.add_arc(source, pynini.Arc(label, label, weight(cost), target))
    return grammar.arcsort()
