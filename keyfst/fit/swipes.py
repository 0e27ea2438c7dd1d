"""Fitting the swipe models, so that the true word outranks the search's other readings.

The language model's cost enters the loss as a given, and the spatial models see geometry and
timing alone: neither can learn which words the logs hold.
"""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from keyfst import _native, files
from keyfst._native import COARSE_FEATURES
from keyfst.arrays import Array
from keyfst.decoder.context import history
from keyfst.decoder.keyboard import Keyboard
from keyfst.evaluation.error_rates import plain_words
from keyfst.fit.ranking import Ranking, fit_linear, fit_perceptron, random_layers
from keyfst.fit.variations import variations
from keyfst.logs import Utterance
from keyfst.model import Model
from keyfst.spatial.layout import Layout
from keyfst.spatial.parameters import Parameters
from keyfst.spatial.swipes import swipe_model

log = logging.getLogger(__name__)

BEAM, READINGS = 20.0, 80
# The rivals that the true word is ranked against: how many at most, and how many nats behind it.
RIVALS, RIVAL_MARGIN = 20, 14
# With fewer swipes than this, the rescorer is only adjusted and the coarse weights stay.
ENOUGH_TO_START_OVER = 4000
COARSE_ROUNDS, COARSE_SWIPES = 2, 25_000  # Better weights give better alignments and harder rivals.


@dataclass
class SwipedWord:
    model: Model
    layout: Layout
    points: Array  # In key widths and milliseconds.
    word: str
    state: int  # Of the language model, after the true words before it.
    sample: int = 0  # The language model suits each sample's text differently.
    made_up: bool = False


def swiped_words(utterance: Utterance, keyboard: Keyboard) -> list[SwipedWord]:
    """The utterance's swipes, if it has one stroke for each word."""
    words = (utterance.text or "").split()
    strokes = [s for s in utterance.strokes if not isinstance(s, str) or any(map(str.isalnum, s))]
    if len(words) != len(strokes):
        return []
    found = []
    for at, (word, stroke) in enumerate(zip(words, strokes, strict=True)):
        if isinstance(stroke, str) or len(stroke) < 3:
            continue
        points = np.multiply(stroke, (*keyboard.layout.to_key_widths, 1))
        if np.linalg.norm(points[:, :2] - points[0, :2], axis=1).max() > _native.TAP_LENGTH:
            state = history(keyboard.model, " ".join([utterance.context or "", *words[:at]]))
            plain = "".join(plain_words(word))
            found.append(SwipedWord(keyboard.model, keyboard.layout, points, plain, state))
    return found


def fit_swipes(words: Sequence[SwipedWord], parameters: Parameters) -> None:
    swipes, random = parameters.swipes, np.random.default_rng(0)
    distinct = list({word.points.tobytes(): word for word in words}.values())
    examples = []  # A swipe and its variations stay together, so that few straddle a split.
    for at in random.permutation(len(distinct)):
        word = distinct[at]
        varied = [] if word.made_up else variations(word.points, random)
        examples += [word, *(replace(word, points=points) for points in varied)]

    layers = [np.array(layer, np.float32) for layer in swipes.layers()]
    weights = np.array([swipes.weights[name] for name in COARSE_FEATURES])
    start_over = len(distinct) >= ENOUGH_TO_START_OVER
    for _ in range(COARSE_ROUNDS if start_over else 0):
        chosen = [examples[at] for at in random.permutation(len(examples))[:COARSE_SWIPES]]
        weights = fit_linear(_ranking(chosen, parameters), weights)
        swipes.weights = dict(zip(COARSE_FEATURES, weights.tolist(), strict=True))
    ranking = _ranking(examples, parameters)
    log.info("The true word is among the readings of %d of %d strokes", len(ranking), len(examples))
    if start_over:
        layers, swipes.scale = random_layers(_native.RESCORER_SIZES), 1.0
    layers, swipes.scale = fit_perceptron(
        ranking, weights, layers, swipes.scale, gently=not start_over
    )
    swipes.rescorer = [
        "\n".join(" ".join(f"{w:.3f}" for w in row) for row in layer) for layer in layers
    ]


def _ranking(words: Sequence[SwipedWord], parameters: Parameters) -> Ranking:
    @cache
    def bound(model: Model, layout: Layout) -> _native.SwipeModel:
        return swipe_model(layout, model.info.symbols, model.language, parameters)

    @cache
    def spelled(model: Model, *units: int) -> list[str]:
        return plain_words("".join(map(model.text, units)))

    lists = []
    for word in files.progress(words, "swipes"):
        model = word.model
        readings = _native.describe_swipe(
            model.native, bound(model, word.layout), word.points, word.state, BEAM, READINGS
        )
        correct = np.array([spelled(model, *units) == [word.word] for units in readings.units])
        if correct.any():
            lists.append(_closest(readings, correct, word.sample))
    return Ranking.joined(lists)


def _closest(readings: _native.Readings, correct: Array, sample: int) -> Ranking:
    """The true word and its closest rivals."""
    language, letters = np.array(readings.language, np.float32), np.array(readings.letters)
    costs = readings.spatial + language
    truth = costs[correct].min()
    kept = costs <= min(np.sort(costs)[:RIVALS][-1], truth + RIVAL_MARGIN)
    kept |= costs == truth
    return Ranking(
        np.array([kept.sum()]),
        correct[kept],
        language[kept],
        np.full(kept.sum(), sample),
        readings.coarse[kept],
        letters[kept],
        readings.fine[np.repeat(kept, letters)].astype(np.float16),
    )
