"""Keeping back-off from predicting what the text shows not to follow.

`ich` often follows `bin`, so what `ich bin` leaves to its shorter history goes largely to `ich`.
Smoothing never notices that thousands of `ich bin` were followed by something else, and pruning
leaves still more to the shorter history. Such n-grams get rows of their own, with lower chances.
"""

import numpy as np

from keyfst.arrays import Array, offsets, ranges
from keyfst.lm_build.kneser_ney import Estimate
from keyfst.lm_build.ngrams import Ngrams
from keyfst.lm_build.prune import recompute_backoffs, worth_keeping

ROOM = 0.015  # Of a model's rows.
LEAST_EXPECTED = 2  # Not seeing an n-gram says little unless it was expected this often.
TRUST = 1.5  # In the model's expectation, as a number of occurrences.


def prune_and_restrain(estimate: Estimate, left_class: Array, max_ngrams: int) -> Ngrams:
    """The result's back-off weights are stale."""
    whole = estimate.ngrams
    kept = worth_keeping(whole, max_ngrams - int(ROOM * max_ngrams))
    ngrams, origin = whole.select(kept), np.flatnonzero(kept)
    recompute_backoffs(ngrams)
    evidence = np.minimum(estimate.occurrences[origin], estimate.weights[origin])

    history, token = _expected_by_backoff(ngrams, evidence)
    some_follower = ngrams.token[1:][np.searchsorted(ngrams.parent[1:], history)]
    admissible = left_class[token] == left_class[some_follower]
    history, token = history[admissible], token[admissible]
    cost = ngrams.score(history, token)
    expected = evidence[history] * np.exp(-cost)
    found = whole.find(origin[history], token)
    seen = evidence[history] * estimate.weights[found] / estimate.weights[origin[history]]
    believed = expected * (TRUST + seen) / (TRUST + expected)  # A gamma prior on a Poisson rate.
    cost -= np.log(believed / expected)
    gain = believed * np.log(believed / expected) - believed + expected
    too_likely, rows = believed < expected / 2, ngrams.find(history, token)

    present = too_likely & (rows > 0)
    ngrams.cost[rows[present]] = cost[present]
    absent = np.flatnonzero(too_likely & (rows == 0))
    room = max(max_ngrams - len(origin) + 1, 0)
    added = absent[np.argsort(-gain[absent], kind="stable")[:room]]
    return ngrams.with_rows(history[added], token[added], cost[added])


def _expected_by_backoff(ngrams: Ngrams, evidence: Array) -> tuple[Array, Array]:
    """Histories and tokens that backing off one step would put in the text several times."""
    children = np.bincount(ngrams.parent[1:], minlength=len(ngrams.cost))
    histories = np.flatnonzero(children)[1:]
    with np.errstate(divide="ignore"):
        dearest = np.log(evidence[histories] / LEAST_EXPECTED) - ngrams.backoff[histories]
    # Each row's children, from the cheapest. No cost that matters reaches `span`.
    span = 64.0
    places = ngrams.parent[1:] * span + ngrams.cost[1:].clip(0, span - 1)
    by_cost = np.argsort(places, kind="stable")
    shorter = ngrams.suffix[histories]
    first = offsets(children)[shorter]
    sizes = np.searchsorted(places[by_cost], shorter * span + dearest.clip(0, span - 2)) - first
    return np.repeat(histories, sizes), ngrams.token[1:][by_cost[ranges(first, sizes)]]
