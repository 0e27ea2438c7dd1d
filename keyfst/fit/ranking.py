"""Training rankers on lists of rival readings, by softmax cross-entropy."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from keyfst.arrays import Array, offsets, ranges

log = logging.getLogger(__name__)

BATCH, EPOCHS, RATE, DECAY = 64, 24, 5e-3, 0.05
HELD_BACK = 0.1


@dataclass
class Ranking:
    """Lists of readings, each with at least one that is correct."""

    sizes: Array  # For each list.
    correct: Array  # This and the next three: for each reading.
    language: Array
    coarse: Array
    letters: Array
    fine: Array  # For each letter.

    def __len__(self) -> int:
        return len(self.sizes)

    def batches(self, lists: Array) -> list["Ranking"]:
        first_reading, first_letter = offsets(self.sizes), offsets(self.letters)
        batches = []
        for start in range(0, len(lists), BATCH):
            chosen = lists[start : start + BATCH]
            readings = ranges(first_reading[chosen], self.sizes[chosen])
            rows = ranges(first_letter[readings], self.letters[readings])
            own = self.correct[readings], self.language[readings], self.coarse[readings]
            batches.append(
                Ranking(self.sizes[chosen], *own, self.letters[readings], self.fine[rows])
            )
        return batches

    def loss(self, costs: Array) -> tuple[float, Array]:
        """The mean loss, and its gradient with respect to each reading's cost."""
        starts = offsets(self.sizes)[:-1]
        above_best = costs - np.repeat(np.minimum.reduceat(costs, starts), self.sizes)
        odds = np.exp(-above_best.clip(max=60))
        everyone, right = (
            np.add.reduceat(odds, starts),
            np.add.reduceat(odds * self.correct, starts),
        )
        gradient = odds * (
            self.correct / np.repeat(right, self.sizes) - 1 / np.repeat(everyone, self.sizes)
        )
        return float(np.log(everyone / right).mean()), (gradient / len(self)).astype(np.float32)


class _Adam:
    def __init__(self, values: Sequence[Array]) -> None:
        self._values, self._steps = values, 0
        self._moments = [np.zeros((2, *value.shape), np.float32) for value in values]

    def step(self, gradients: Sequence[Array], rate: float) -> None:
        self._steps += 1
        rate *= np.sqrt(1 - 0.99**self._steps) / (1 - 0.9**self._steps)
        for value, gradient, moments in zip(self._values, gradients, self._moments, strict=True):
            moments[0] += 0.1 * (gradient - moments[0])
            moments[1] += 0.01 * (gradient**2 - moments[1])
            value -= rate * moments[0] / (np.sqrt(moments[1]) + 1e-8)


def fit_linear(ranking: Ranking, start: Array, steps: int = 300) -> Array:
    """Weights for the coarse features: none negative, and on the language model's scale."""
    features = np.column_stack([ranking.coarse, ranking.language])
    weights = np.append(start, 1).astype(np.float32)
    optimiser = _Adam([weights])
    for step in range(steps if len(ranking) else 0):
        optimiser.step([ranking.loss(features @ weights)[1] @ features], 0.1 * (1 - step / steps))
        weights.clip(min=0.01, out=weights)
    return weights[:-1] / weights[-1]


def random_layers(sizes: Sequence[int]) -> list[Array]:
    random = np.random.default_rng(0)
    return [
        random.normal(0, inputs**-0.5 / (1 if outputs > 1 else 10), (inputs + 1, outputs)).astype(
            np.float32
        )
        for inputs, outputs in pairwise(sizes)
    ]


def _forward(batch: Ranking, weights: Array, layers: Sequence[Array]) -> tuple[Array, list[Array]]:
    """Each reading's spatial cost, and the input of each layer."""
    inputs = [batch.fine.astype(np.float32)]
    for layer in layers:
        output = inputs[-1] @ layer[:-1] + layer[-1]
        inputs.append(np.maximum(output, 0))
    return batch.coarse @ weights + np.add.reduceat(
        output[:, 0], offsets(batch.letters)[:-1]
    ), inputs[:-1]


def fit_perceptron(
    ranking: Ranking, weights: Array, layers: list[Array], scale: float, gently: bool
) -> tuple[list[Array], float]:
    """The rescorer's layers and the spatial scale, as they were when held-back lists did best."""
    held = int(HELD_BACK * len(ranking))
    if held < 10:
        return layers, scale
    random, weights = np.random.default_rng(0), weights.astype(np.float32)
    checks = ranking.batches(np.arange(len(ranking) - held, len(ranking)))
    # The language model's weight is learned too, and then moved into the scale.
    trust = np.ones(1, np.float32)

    def checked_loss() -> float:
        costs = (scale * _forward(b, weights, layers)[0] + trust * b.language for b in checks)
        return sum(b.loss(c)[0] * len(b) for b, c in zip(checks, costs, strict=True)) / held

    best = checked_loss(), [layer.copy() for layer in layers], scale
    optimiser = _Adam([*layers, trust])
    for epoch in range(EPOCHS):
        rate = RATE * (0.1 if gently else 1) * (1 - epoch / EPOCHS)
        for batch in ranking.batches(random.permutation(len(ranking) - held)):
            spatial, inputs = _forward(batch, weights, layers)
            _, by_cost = batch.loss(scale * spatial + trust * batch.language)
            back, gradients = scale * np.repeat(by_cost, batch.letters)[:, None], []
            for layer, values in zip(layers[::-1], inputs[::-1], strict=True):
                gradients.append(np.vstack([values.T @ back, back.sum(axis=0)]))
                back = back @ layer[:-1].T * (values > 0)
                layer *= 1 - rate * DECAY
            optimiser.step([*gradients[::-1], by_cost[None] @ batch.language], rate)
        if (loss := checked_loss()) < best[0]:
            best = loss, [layer.copy() for layer in layers], scale / float(trust[0])
        log.info("Epoch %d: held-back loss %.4f", epoch + 1, loss)
    return best[1], best[2]
