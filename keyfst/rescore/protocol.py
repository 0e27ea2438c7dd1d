"""What a second pass asks of a language model."""

from collections.abc import Sequence
from typing import Protocol

import msgspec


class Choice(msgspec.Struct, frozen=True):
    """One place where readings differ, and the text around it. The first option is the search's."""

    before: str
    options: tuple[str, ...]
    after: str

    @property
    def texts(self) -> list[str]:
        return [self.before + option + self.after for option in self.options]


class Scorer(Protocol):
    """A language model. It may also have a `name`, and the `weights` that suit it."""

    def costs(self, choices: Sequence[Choice]) -> Sequence[Sequence[float]]:
        """For each option of each choice: its negative log probability, in nats.

        Only the differences within one choice matter. Several threads may call at once.
        """
