"""Keeping back-off from predicting what the text shows not to follow.

`ich` often follows `bin`, so what `ich bin` leaves to its shorter history goes largely to `ich`.
Smoothing never notices that thousands of `ich bin` were followed by something else, and pruning
leaves still more to the shorter history. Such n-grams get rows of their own, with lower chances.
"""

import numpy as np

from keyfst.arrays import Array
from keyfst.lm_build.kneser_ney import Estimate, Vocabulary
from keyfst.lm_build.ngrams import Ngrams
from keyfst.lm_build.prune import recompute_backoffs
from keyfst.lm_build.shelves import Shelves

ROOM = 0.015  # The share of a model's rows to keep free for these.
LEAST_EXPECTED = 2  # Not seeing an n-gram says little unless it was expected this often.
TRUST = 1.5  # In the model's expectation, as a number of occurrences.


def restrain(ngrams: Ngrams, estimate: Estimate, vocabulary: Vocabulary, max_ngrams: int) -> Ngrams:
    """`ngrams` were pruned from the estimate's. The result's back-off weights are stale."""
    whole = estimate.ngrams
    origin = whole.rows_of(ngrams)
    recompute_backoffs(ngrams)
    evidence = np.minimum(estimate.occurrences[origin], estimate.weights[origin])

    history, token = _expected_by_backoff(ngrams, evidence)
    # The text cannot speak against what it is known to lack: <unk>, and the words of lists.
    in_text = estimate.weights[whole.unigrams] > vocabulary.prior_counts
    in_text[vocabulary.unknown] = False
    judged = in_text[token] & vocabulary.admits(ngrams.token[history], token)
    history, token = history[judged], token[judged]
    chance = np.exp(-ngrams.score(history, token))
    expected = evidence[history] * chance
    found = whole.find(origin[history], token)
    seen = evidence[history] * estimate.weights[found] / estimate.weights[origin[history]]
    factor = (TRUST + seen) / (TRUST + expected)  # By a gamma prior on a Poisson rate.
    gain = np.where(factor < 0.5, expected * (factor * np.log(factor) - factor + 1), 0)

    rows = ngrams.find(history, token)
    present, absent = (np.flatnonzero((gain > 0) & kind) for kind in (rows > 0, rows == 0))
    room = max(max_ngrams - len(origin) + 1, 0)
    added = absent[np.argsort(-gain[absent], kind="stable")[:room]]
    changed = np.concatenate([present, added])
    # What is taken goes to all other followers alike, and not to the unseen ones alone.
    taken = np.bincount(history[changed], (chance * (1 - factor))[changed], len(origin))
    ngrams.cost[rows[present]] -= np.log(factor[present])
    ngrams.cost += np.log1p(-taken)[ngrams.parent]
    costs = np.log1p(-taken)[history[added]] - np.log(chance * factor)[added]
    return ngrams.with_rows(history[added], token[added], costs)


def _expected_by_backoff(ngrams: Ngrams, evidence: Array) -> tuple[Array, Array]:
    """Histories and tokens that backing off one step would put in the text several times."""
    histories = np.unique(ngrams.parent)[1:]
    with np.errstate(divide="ignore"):
        dearest = np.log(evidence[histories] / LEAST_EXPECTED) - ngrams.backoff[histories]
    followers = Shelves(ngrams.parent[1:], ngrams.cost[1:])
    asked, rows = followers.cheaper(ngrams.suffix[histories], dearest)
    return histories[asked], ngrams.token[1:][rows]
