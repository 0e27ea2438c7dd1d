"""How each kind of model is shown its context and its pinyin. Training and inference share this."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import msgspec

Style = Literal["plain", "concat", "embed"]
NO_PINYIN = "[unk]"


class Habits(msgspec.Struct, frozen=True):
    """How a model was trained. A checkpoint keeps this in its config.json, under "pinyin"."""

    style: Style = "plain"
    abbreviated: bool = False  # It knows first letters only.
    constrained: bool = False  # Its softmax ran over the characters of one pinyin only.
    embedded: tuple[str, ...] = ()  # The pinyins that it knows, in the order of their embedding.

    @property
    def needs_pinyin(self) -> bool:
        return self.style != "plain" or self.constrained


@dataclass
class Prompt:
    tokens: list[int]
    positions: list[int]
    pinyins: list[int] = field(default_factory=list)  # For the embed style.

    def steps(self) -> list[tuple[int, int, int]]:
        """Each token with its position and its pinyin."""
        pinyins = self.pinyins or [0] * len(self.tokens)
        return list(zip(self.tokens, self.positions, pinyins, strict=True))


@dataclass
class Vocabulary:
    tokens: list[str]
    habits: Habits = field(default_factory=Habits)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {token: number for number, token in enumerate(self.tokens)}

    @cached_property
    def _embedded(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.habits.embedded)}

    def number(self, token: str) -> int:
        numbers = self._numbers
        return numbers[token] if token in numbers else numbers.get(token.lower(), numbers["[UNK]"])

    def pinyin_number(self, syllable: str | None) -> int:
        return self._embedded.get(self.shown(syllable or ""), 0)

    def shown(self, syllable: str) -> str:
        return syllable[:1] if self.habits.abbreviated else syllable

    def prompt(
        self,
        context: str,
        target: str,
        context_syllables: Sequence[str | None],
        syllables: Sequence[str | None],
    ) -> Prompt:
        """The input that predicts `target` and one more. `syllables` cover all that is to come."""
        tokens = [self.number(token) for token in ("[CLS]", *context)]
        first = len(tokens)  # The position of the first target character.
        if self.habits.style == "concat":
            pinyin = [f"[{self.shown(syllable or '')}]" for syllable in syllables]
            tokens += map(self.number, ("[SEP]", *pinyin, "[SEP]"))
            first += 1  # Each character takes the position of its pinyin.
        positions = [*range(len(tokens)), *range(first, first + len(target))]
        tokens += map(self.number, target)
        if self.habits.style != "embed":
            return Prompt(tokens, positions)
        following = [*context_syllables, *syllables, *[None] * len(tokens)][: len(tokens)]
        return Prompt(tokens, positions, [*map(self.pinyin_number, following)])
