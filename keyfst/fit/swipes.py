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
from keyfst.logs import Utterance
from keyfst.model import Model
from keyfst.spatial.layout import Layout
from keyfst.spatial.parameters import Parameters
from keyfst.spatial.swipes import swipe_model
from keyfst.strokes import Points

log = logging.getLogger(__name__)

BEAM, READINGS = 16.0, 32
# With fewer swipes than this, the rescorer is only adjusted and the coarse weights stay.
ENOUGH_TO_START_OVER = 4000
SPARSE_INTERVALS = (50, 100)  # Milliseconds: every third swipe is also shown this thinly sampled.
# Studies often discard swipes that start on the wrong key, so some are made to. In key widths.
SLOPPY_START = 0.6


@dataclass
class SwipedWord:
    model: Model
    layout: Layout
    points: Points
    word: str
    state: int  # Of the language model, after the true words before it.

    def touches(self) -> Array:
        """The points, in key widths."""
        return np.multiply(self.points, (*self.layout.to_key_widths, 1))


def swiped_words(utterance: Utterance, keyboard: Keyboard) -> list[SwipedWord]:
    """The utterance's swipes, if it has one stroke for each word."""
    words = (utterance.text or "").split()
    if len(words) != len(utterance.strokes):
        return []
    found = []
    for at, (word, stroke) in enumerate(zip(words, utterance.strokes, strict=True)):
        if not isinstance(stroke, str) and len(stroke) > 2:
            state = history(keyboard.model, " ".join([utterance.context or "", *words[:at]]))
            found.append(
                SwipedWord(
                    keyboard.model, keyboard.layout, stroke, "".join(plain_words(word)), state
                )
            )
    return found


def thinned(points: Points, interval: float) -> Points:
    """The stroke as a device that samples every `interval` milliseconds would report it."""
    kept = points[:1]
    for point in points[1:-1]:
        if point[2] >= points[0][2] + len(kept) * interval:
            kept.append(point)
    return kept + points[1:][-1:]


def _started_off(points: Points, slip: Array) -> Points:
    """The stroke, begun `slip` away and back on course a third of the way in."""
    moved = np.array(points)
    moved[:, :2] += slip * np.linspace(1, -2, len(points)).clip(min=0)[:, None]
    return moved.tolist()


def fit_swipes(words: Sequence[SwipedWord], parameters: Parameters) -> None:
    swipes = parameters.swipes
    layers = [np.array(layer, np.float32) for layer in swipes.layers()]
    random = np.random.default_rng(0)
    examples = []
    for at, word in enumerate(words):
        examples.append(word)
        if at % 3 == 0:
            examples.append(replace(word, points=thinned(word.points, SPARSE_INTERVALS[at % 2])))
        elif at % 9 == 1:
            slip = random.normal(0, SLOPPY_START, 2) / word.layout.to_key_widths
            examples.append(replace(word, points=_started_off(word.points, slip)))
    weights = np.array([swipes.weights[name] for name in COARSE_FEATURES])
    start_over = len(words) >= ENOUGH_TO_START_OVER
    if start_over:
        for part in (0, 1):  # Better weights give better alignments and harder rivals.
            weights = fit_linear(_ranking(examples[part::2], parameters), weights)
            swipes.weights = dict(zip(COARSE_FEATURES, weights.tolist(), strict=True))
        layers, swipes.scale = random_layers(_native.RESCORER_SIZES), 1.0
    ranking = _ranking(examples, parameters)
    log.info("The true word is among the readings of %d of %d strokes", len(ranking), len(examples))
    layers, swipes.scale = fit_perceptron(
        ranking, weights, layers, swipes.scale, gently=not start_over
    )
    swipes.rescorer = [
        "\n".join(" ".join(f"{w:.3f}" for w in row) for row in layer) for layer in layers
    ]


def _ranking(words: Sequence[SwipedWord], parameters: Parameters) -> Ranking:
    bound = cache(
        lambda model, layout: swipe_model(layout, model.info.symbols, model.language, parameters)
    )
    coarse, fine, language, correct, sizes = [], [], [], [], []
    for word in files.progress(words, "swipes"):
        model = word.model
        readings = _native.describe_swipe(
            model.native, bound(model, word.layout), word.touches(), word.state, BEAM, READINGS
        )
        right = [plain_words("".join(map(model.text, r.units))) == [word.word] for r in readings]
        if not any(right):
            continue
        sizes.append(len(readings))
        correct += right
        for reading in readings:
            language.append(reading.language)
            coarse.append(np.array(reading.coarse, np.float32))
            fine.append(reading.letters.astype(np.float16))
    return Ranking(
        np.array(sizes, int),
        np.array(correct),
        np.array(language, np.float32),
        np.array(coarse).reshape(-1, len(COARSE_FEATURES)),
        np.array([len(rows) for rows in fine], int),
        np.concatenate([np.empty((0, _native.RESCORER_SIZES[0]), np.float16), *fine]),
    )
