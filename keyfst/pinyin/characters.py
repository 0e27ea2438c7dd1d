"""Single characters and their readings, as a model's lexicon has them."""

from collections import defaultdict
from functools import cached_property

from keyfst.model import Model


class Characters:
    def __init__(self, model: Model) -> None:
        self._model, self.syllables = model, model.info.symbols

    @cached_property
    def _readings(self) -> list[tuple[str, str]]:
        """Characters and syllables, the lesser readings first."""
        import numpy as np

        from keyfst.model.stored import opened

        with opened(self._model.path) as stored:
            tree = stored.lexicon.unpack()
        owners = tree.exit_states()
        exits = np.flatnonzero(tree.depth[owners] == 1)
        exits = exits[np.argsort(-tree.exit_cost[exits], kind="stable")]
        pairs = zip(
            tree.exit_unit[exits].tolist(), tree.symbol[owners[exits]].tolist(), strict=True
        )
        found = ((self._model.text(unit), self.syllables[symbol]) for unit, symbol in pairs)
        return [(text, syllable) for text, syllable in found if len(text) == 1]

    @cached_property
    def _usual(self) -> dict[str, str]:
        return dict(self._readings)

    @cached_property
    def _matching(self) -> dict[tuple[str, bool], str]:
        found = defaultdict(set)
        for character, syllable in self._readings:
            found[syllable, False].add(character)
            found[syllable[0], True].add(character)
        return {key: "".join(sorted(characters)) for key, characters in found.items()}

    def usual(self, character: str) -> str | None:
        return self._usual.get(character)

    def matching(self, syllable: str, abbreviated: bool) -> str:
        """The characters that can be read so, or with that first letter."""
        return self._matching.get((syllable[:1] if abbreviated else syllable, abbreviated), "")
