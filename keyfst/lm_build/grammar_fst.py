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


def compose_with_failures(left: pynini.Fst, grammar: pynini.Fst, failure: int) -> pynini.Fst:
    """`left ∘ grammar`, where `grammar` takes an arc labelled `failure` only if no other fits.

    pynini's own composition reads that label as a word, and so never backs off. `left` should be
    one input's readings: the whole lexicon would spell out every history of the grammar.
    """
    leaving = cache(lambda state: {arc.ilabel: arc for arc in grammar.arcs(state)})

    def follow(state: int, label: int) -> tuple[float, int] | None:
        cost = 0.0
        while (arc := leaving(state).get(label) or leaving(state).get(failure)) is not None:
            cost, state = cost + float(arc.weight), arc.nextstate
            if arc.ilabel == label:
                return cost, state
        return None

    result = pynini.Fst()
    if left.start() == pynini.NO_STATE_ID:
        return result
    pairs = [(left.start(), grammar.start())]
    numbers = {pairs[0]: result.add_state()}
    for number, (state, history) in enumerate(pairs):
        result.set_final(number, pynini.times(left.final(state), grammar.final(history)))
        for arc in left.arcs(state):
            if step := follow(history, arc.olabel) if arc.olabel else (0.0, history):
                if (pair := (arc.nextstate, step[1])) not in numbers:
                    numbers[pair] = result.add_state()
                    pairs.append(pair)
                weight = float(arc.weight) + step[0]
                result.add_arc(number, pynini.Arc(arc.ilabel, arc.olabel, weight, numbers[pair]))
    return result.set_start(0).connect()
