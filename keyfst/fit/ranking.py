"""Training rankers on lists of rival readings, by softmax cross-entropy."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from itertools import pairwise

import numpy as np

from keyfst.arrays import Array, offsets, ranges

log = logging.getLogger(__name__)

BATCH, EPOCHS, RATE, DECAY = 64, 10, 4e-3, 0.3
HELD_BACK, MOST_HELD_BACK = 0.1, 4000
# Some strokes are not of their reference at all. One whose reference is far less likely than this
# hardly counts.
MISLABELLED = 1e-3


@dataclass
class Ranking:
    """Lists of readings, each with at least one that is correct.

    Each sample has a weight of its own for the language model's costs. Otherwise the spatial costs
    would learn to make up for a text that the language model does not suit, such as a list of rare
    words. What is fitted is scaled to the weight of sample 0.
    """

    sizes: Array  # For each list.
    correct: Array  # This and the next four: for each reading.
    language: Array
    sample: Array
    coarse: Array
    letters: Array
    fine: Array  # For each letter.

    @classmethod
    def joined(cls, parts: Sequence["Ranking"]) -> "Ranking":
        if not parts:
            return cls(*(np.empty(0, int) for _ in fields(cls)))
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    def __len__(self) -> int:
        return len(self.sizes)

    def batches(self, lists: Array) -> Iterator["Ranking"]:
        first_reading, first_letter = offsets(self.sizes), offsets(self.letters)
        by_reading = self.correct, self.language, self.sample, self.coarse, self.letters
        for start in range(0, len(lists), BATCH):
            chosen = lists[start : start + BATCH]
            readings = ranges(first_reading[chosen], self.sizes[chosen])
            rows = ranges(first_letter[readings], self.letters[readings])
            own = [values[readings] for values in by_reading]
            yield Ranking(*[self.sizes[chosen], *own, self.fine[rows]])

    def language_by_sample(self, samples: int) -> Array:
        """A column for each sample."""
        return np.eye(samples, dtype=np.float32)[self.sample] * self.language[:, None]

    def loss(self, costs: Array) -> tuple[float, Array]:
        """The mean loss, and its gradient with respect to each reading's cost."""
        starts = offsets(self.sizes)[:-1]
        above_best = costs - np.repeat(np.minimum.reduceat(costs, starts), self.sizes)
        odds = np.exp(-above_best.clip(max=60))
        chances = odds / np.repeat(np.add.reduceat(odds, starts), self.sizes)
        right = np.add.reduceat(chances * self.correct, starts)
        each = np.repeat(right, self.sizes)
        gradient = chances * (self.correct - each) / (each + MISLABELLED) / len(self)
        return float(-np.log(right + MISLABELLED).mean()), gradient.astype(np.float32)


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


def fit_linear(ranking: Ranking, start: Array, steps: int = 200) -> Array:
    """Weights for the coarse features: none negative, and on the language model's scale."""
    if not ranking:
        return start
    samples = ranking.sample.max() + 1
    features = np.column_stack([ranking.coarse, ranking.language_by_sample(samples)])
    weights = np.append(start, np.ones(samples)).astype(np.float32)
    optimiser = _Adam([weights])
    for step in range(steps):
        optimiser.step([ranking.loss(features @ weights)[1] @ features], 0.1 * (1 - step / steps))
        weights.clip(min=0.01, out=weights)
    return weights[:-samples] / weights[-samples]


def random_layers(sizes: Sequence[int]) -> list[Array]:
    random = np.random.default_rng(0)
    return [
        random.normal(0, inputs**-0.5 / (1 if outputs > 1 else 10), (inputs + 1, outputs)).astype(
            np.float32
        )
        for inputs, outputs in pairwise(sizes)
    ]


class _Ranker:
    """A reading costs `scale` × the perceptron's output, plus `trust` × its other costs."""

    def __init__(self, weights: Array, layers: Sequence[Array], scale: float, samples: int) -> None:
        self._weights, self._layers, self._scale = weights.astype(np.float32), layers, scale
        self._trust = np.append(scale, np.ones(samples)).astype(
            np.float32
        )  # Coarse, and languages.
        self._optimiser = _Adam([*layers, self._trust])

    def loss(self, batch: Ranking) -> float:
        return batch.loss(self._forward(batch)[0])[0]

    def learn(self, batch: Ranking, rate: float) -> None:
        costs, others, inputs = self._forward(batch)
        _, by_cost = batch.loss(costs)
        back, gradients = self._scale * np.repeat(by_cost, batch.letters)[:, None], []
        for layer, values in zip(self._layers[::-1], inputs[::-1], strict=True):
            gradients.append(np.vstack([values.T @ back, back.sum(axis=0)]))
            if layer is not self._layers[0]:
                back = back @ layer[:-1].T * (values > 0)
            layer *= 1 - rate * DECAY
        self._optimiser.step([*gradients[::-1], by_cost @ others], rate)

    def for_the_search(self) -> tuple[list[Array], float]:
        """Layers and a scale, for a cost of scale × (coarse + perceptron) + language."""
        coarse, language = self._trust[:2].clip(min=0.01).tolist()
        *first, last = self._layers
        return [*map(np.copy, first), last * (self._scale / coarse)], coarse / language

    def _forward(self, batch: Ranking) -> tuple[Array, Array, list[Array]]:
        """Each reading's cost, its costs besides the perceptron's, and the input of each layer."""
        inputs = [batch.fine.astype(np.float32)]
        for layer in self._layers:
            output = inputs[-1] @ layer[:-1] + layer[-1]
            inputs.append(np.maximum(output, 0))
        fine = np.add.reduceat(output[:, 0], offsets(batch.letters)[:-1])
        language = batch.language_by_sample(len(self._trust) - 1)
        others = np.column_stack([batch.coarse @ self._weights, language])
        return self._scale * fine + others @ self._trust, others, inputs[:-1]


def fit_perceptron(
    ranking: Ranking, weights: Array, layers: list[Array], scale: float, gently: bool
) -> tuple[list[Array], float]:
    """The rescorer's layers and the spatial scale, as they were when held-back lists did best."""
    held = min(int(HELD_BACK * len(ranking)), MOST_HELD_BACK)
    if held < 10:
        return layers, scale
    random, learned = np.random.default_rng(0), len(ranking) - held
    checks = list(ranking.batches(np.arange(learned, len(ranking))))
    ranker = _Ranker(weights, layers, scale, ranking.sample.max() + 1)

    def checked_loss() -> float:
        return sum(ranker.loss(batch) * len(batch) for batch in checks) / held

    least, best = checked_loss(), ranker.for_the_search()
    for epoch in range(EPOCHS):
        for at, batch in enumerate(ranking.batches(random.permutation(learned))):
            done = (epoch + at * BATCH / learned) / EPOCHS
            ranker.learn(batch, RATE * (0.2 if gently else 1) * (1 - done))
        if (loss := checked_loss()) < least:
            least, best = loss, ranker.for_the_search()
        log.info("Epoch %d: held-back loss %.4f", epoch + 1, loss)
    return best
