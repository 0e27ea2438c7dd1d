"""The GPT as a `keyfst.rescore.Scorer`: for any choice, where `rescorer` needs pinyin's lattice."""

from collections.abc import Sequence

import numpy as np

from keyfst import files
from keyfst.model import Model
from keyfst.pinyin.characters import Characters
from keyfst.pinyin.gpt.checkpoint import load_checkpoint
from keyfst.pinyin.gpt.network import Network
from keyfst.pinyin.gpt.predictor import CharacterScorer, Predictor
from keyfst.rescore import Choice, Weights

CONTEXT, FOLLOWING = 32, 4  # The characters that are read before an option, and scored after it.


class GptScorer:
    weights = Weights(scorer=0.6, first_pass=0.4, beam=10)

    def __init__(
        self, checkpoint: files.StrPath = "zh-gpt", model: files.StrPath | Model = "zh"
    ) -> None:
        self._sources = checkpoint, Model.of(model)
        network = Network(load_checkpoint(checkpoint), 1)
        self._scorer, self.name = (
            CharacterScorer(network, Characters(self._sources[1])),
            network.name,
        )

    def __reduce__(self) -> tuple[type["GptScorer"], tuple[files.StrPath, Model]]:
        return GptScorer, self._sources

    def costs(self, choices: Sequence[Choice]) -> list[list[float]]:
        return list(map(self._costs, choices))

    def _costs(self, choice: Choice) -> list[float]:
        """All options advance together, a character at a time."""
        texts = ["".join((option + choice.after[:FOLLOWING]).split()) for option in choice.options]
        longest = max(map(len, texts))
        syllables = [self._scorer.characters.usual(character) for character in texts[0]]
        predictor = Predictor(
            self._scorer, self._scorer.trees(), choice.before, syllables, longest, CONTEXT
        )
        totals = np.zeros(len(texts))
        for at in range(longest):
            going = [number for number, text in enumerate(texts) if at < len(text)]
            characters = "".join({texts[number][at] for number in going})
            rows, costs = predictor.costs([texts[number][:at] for number in going], characters)
            totals[going] += costs[rows, [characters.index(texts[number][at]) for number in going]]
        return totals.tolist()
