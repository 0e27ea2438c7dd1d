"""A SHARK2 template matcher (Kristensson and Zhai, 2004) in numpy, over 50,000 English words.

Given a word list it reads each swipe alone. Given an ARPA file it takes that model's likeliest
words, and the model chooses among each swipe's best.
"""

import json
import math
import sys
import time
from collections import defaultdict

import numpy as np

from bench.peers.ngrams import Sentences, unigram_costs
from keyfst import read_log
from keyfst.evaluation.error_rates import Tally
from keyfst.lm_build.word_lists import read_word_list
from keyfst.spatial.layout import Layout

POINTS, WORDS, CANDIDATES = 32, 50_000, 16
LANGUAGE_WEIGHT = 0.85  # From 0.7 to 1.3 it matters little.
LAYOUT = Layout.load("hws-qwerty")
TO_KEY_WIDTHS = np.array([10, 10 / LAYOUT.aspect])


def resample(points):
    distance = np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1))])
    even = np.linspace(0, distance[-1], POINTS)
    return np.complex64(
        np.interp(even, distance, points[:, 0]) + 1j * np.interp(even, distance, points[:, 1])
    )


def in_unit_box(paths):
    size = np.maximum(np.ptp(paths.real, axis=-1), np.ptp(paths.imag, axis=-1)).clip(min=1e-3)
    return (paths - paths.mean(axis=-1, keepdims=True)) / size[..., None]


class Matcher:
    def __init__(self, priors):
        """`priors` has each word's cost. Words that are swiped alike share a template."""
        centres = {key.label: (key.x, key.y) * TO_KEY_WIDTHS for key in LAYOUT.keys}
        self.forms = defaultdict(list)
        for word in sorted(priors, key=priors.__getitem__):
            keys = word.lower().replace("'", "")
            if (
                keys
                and set(keys) <= set(centres)
                and (keys in self.forms or len(self.forms) < WORDS)
            ):
                self.forms[keys].append(word)
        self._keys = list(self.forms)
        self._priors = LANGUAGE_WEIGHT * np.array(
            [priors[forms[0]] for forms in self.forms.values()]
        )
        self._templates = np.array(
            [resample(np.array([centres[k] for k in keys])) for keys in self._keys]
        )
        self._shapes = in_unit_box(self._templates)
        self._starts, self._ends = self._templates[:, 0].copy(), self._templates[:, -1].copy()

    def match(self, stroke, limit):
        """The best words, with their spatial costs."""
        path = resample(np.array(stroke)[:, :2] * TO_KEY_WIDTHS)
        start, end = np.abs(self._starts - path[0]), np.abs(self._ends - path[-1])
        near = np.flatnonzero((start < 2) & (end < 2.5))
        if not len(near):
            return [("?", 0)]
        costs = (
            8.0 * np.abs(self._templates[near] - path).mean(axis=1)
            + 7.6 * np.abs(self._shapes[near] - in_unit_box(path)).mean(axis=1)
            + 4.6 * start[near] ** 2
            + 1.15 * end[near] ** 2
        )
        best = np.argpartition(costs + self._priors[near], min(limit, len(near)) - 1)[:limit]
        found = zip(near[best].tolist(), costs[best].tolist(), strict=True)
        return [(word, cost) for at, cost in found for word in self.forms[self._keys[at]]]


def main(log, source):
    if source.endswith(".arpa"):
        matcher, sentences = Matcher(unigram_costs(source)), Sentences(source, LANGUAGE_WEIGHT)
    else:
        counts = read_word_list(source).items()
        matcher, sentences = Matcher({word: -math.log(count) for word, count in counts}), None
    tally, start = Tally(), time.process_time()
    for utterance in read_log(log):
        found = [matcher.match(s, CANDIDATES if sentences else 1) for s in utterance.strokes]
        words = sentences.best(found) if sentences else [best[0][0] for best in found]
        tally.add(utterance.text, " ".join(words))
    print(json.dumps({"seconds": time.process_time() - start, "wer": tally.wer}))


if __name__ == "__main__":
    main(*sys.argv[1:])
