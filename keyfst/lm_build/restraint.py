"""Keeping back-off from predicting what the text shows not to follow.

`ich` often follows `bin`, so what `ich bin` leaves to its shorter history goes largely to `ich`.
Smoothing never notices that thousands of `ich bin` were followed by something else, and pruning
leaves still more to the shorter history. Such n-grams get rows of their own, with lower chances.
"""

import numpy as np

from keyfst.arrays import Array
from keyfst.lm_build.grams import extended, grams_of
from keyfst.lm_build.kneser_ney import Estimate, Vocabulary
from keyfst.lm_build.ngrams import Ngrams
from keyfst.lm_build.shelves import Shelves

ROOM = 0.015  # The share of a model's rows to keep free for these.
LEAST_EXPECTED = 2  # Not seeing an n-gram says little unless it was expected this often.
MOST_JUDGED = 1_000_000  # Or as many as the model has rows.
TRUST = 1.5  # In the model's expectation, as a number of occurrences.


def restrain(ngrams: Ngrams, estimate: Estimate, vocabulary: Vocabulary, max_ngrams: int) -> Ngrams:
    """`ngrams` were pruned from the estimate. Only the result's back-off weights are stale."""
    counts, rows = estimate.counts, np.unique(ngrams.parent)[1:]
    evidence, weights = np.zeros((2, len(ngrams.token)), np.float32)
    occurrences, weights[rows] = counts.look_up(grams_of(ngrams, rows, counts.order))
    evidence[rows] = np.minimum(occurrences, weights[rows])

    history, token = _expected_by_backoff(ngrams, rows, evidence)
    # The text cannot speak against what it is known to lack: <unk>, and the words of lists.
    in_text = estimate.weights > vocabulary.prior_counts
    in_text[vocabulary.unknown] = False
    judged = in_text[token] & vocabulary.admits(ngrams.token[history], token)
    history, token = history[judged], token[judged]
    chance = np.exp(-ngrams.score(history, token))
    expected = evidence[history] * chance
    _, found = counts.look_up(extended(grams_of(ngrams, history, counts.order), token))
    seen = evidence[history] * found / weights[history]
    factor = (TRUST + seen) / (TRUST + expected)  # By a gamma prior on a Poisson rate.
    gain = np.where(factor < 0.5, expected * (factor * np.log(factor) - factor + 1), 0)

    rows = ngrams.find(history, token)
    present, absent = (np.flatnonzero((gain > 0) & kind) for kind in (rows > 0, rows == 0))
    room = max(max_ngrams - len(evidence) + 1, 0)
    added = absent[np.argsort(-gain[absent], kind="stable")[:room]]
    changed = np.concatenate([present, added])
    # What is taken goes to all other followers alike, and not to the unseen ones alone.
    taken = np.bincount(history[changed], (chance * (1 - factor))[changed], len(evidence))
    ngrams.cost[rows[present]] -= np.log(factor[present])
    ngrams.cost += np.log1p(-taken)[ngrams.parent]
    costs = np.log1p(-taken)[history[added]] - np.log(chance * factor)[added]
    return ngrams.with_rows(history[added], token[added], costs)


def _expected_by_backoff(ngrams: Ngrams, histories: Array, evidence: Array) -> tuple[Array, Array]:
    """Histories and tokens that backing off one step would put in the text several times."""
    with np.errstate(divide="ignore"):
        dearest = np.log(evidence[histories] / LEAST_EXPECTED) - ngrams.backoff[histories]
    followers = Shelves(ngrams.parent[1:], ngrams.cost[1:])
    shorter = ngrams.suffix[histories]
    while followers.count_cheaper(shorter, dearest) > max(MOST_JUDGED, len(evidence)):
        dearest -= np.log(2)  # A long text expects more than memory holds: judge the likeliest.
    asked, rows = followers.cheaper(shorter, dearest)
    return histories[asked], ngrams.token[1:][rows]
