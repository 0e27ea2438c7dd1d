"""G as an OpenFst acceptor. Token t has the label t + 1."""

from functools import cache

import numpy as np

from keyfst.arrays import Array
from keyfst.errors import needs_extra
from keyfst.fst_table import Arcs, vector_fst
from keyfst.lm_build.ngrams import BEGIN, END, Ngrams

with needs_extra("build"):
    import pynini


def grammar_fst(ngrams: Ngrams, backoff_label: int = 0) -> pynini.Fst:
    """A state for each history, which backs off on an arc with `backoff_label`.

    With a label that composition treats as failure, G is exact. With epsilon it is the usual
    approximation, in which a path may back off although it need not. Final weights are exact.
    """
    start, finals, words, backoffs = grammar_table(ngrams)
    backoffs = backoffs._replace(input=backoff_label, output=backoff_label)
    return pynini.Fst.read_from_string(vector_fst(start, finals, words, backoffs))


def grammar_table(ngrams: Ngrams) -> tuple[int, Array, Arcs, Arcs]:
    """The start, the final costs, the arcs of words, and those that back off on epsilon."""
    rows, following = ngrams.states()
    words, histories = np.flatnonzero(ngrams.token > END), rows[1:]
    sources, labels = following[ngrams.parent[words]], ngrams.token[words] + 1
    shorter = following[ngrams.suffix[histories]]
    return (
        following[BEGIN + 1],
        ngrams.score(rows, np.full(len(rows), END)),
        Arcs(sources, following[words], labels, labels, ngrams.cost[words]),
        Arcs(following[histories], shorter, 0, 0, ngrams.backoff[histories]),
    )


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
