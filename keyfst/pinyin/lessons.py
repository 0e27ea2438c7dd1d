"""What a dictionary learns from a typist's choices."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from keyfst.editor.presses import Press
from keyfst.pinyin.rules import is_han

if TYPE_CHECKING:
    from keyfst.editor.dictionary import UserDictionary

LONGEST_PHRASE = 8  # Anything longer is a sentence, which nobody types twice.


class Phrase(NamedTuple):
    text: str
    reading: str  # Empty if it is not known.

    def followed_by(self, other: "Phrase") -> "Phrase":
        known = self.reading and other.reading
        return Phrase(self.text + other.text, known and f"{self.reading} {other.reading}")

    @property
    def is_learnable(self) -> bool:
        return len(self.text) <= LONGEST_PHRASE and bool(is_han(self.text))


@dataclass
class PhraseLesson:
    """The `Lesson` of one choice or commit."""

    dictionary: "UserDictionary"
    phrases: list[Phrase]
    pair: tuple[str, str] | None
    so_far: Phrase  # What has been chosen, part by part, for one run of presses.
    following: Press | None  # The first press that is left of that run.

    def learn(self) -> None:
        self.dictionary.add(*self._entries())

    def take_back(self) -> None:
        self.dictionary.subtract(*self._entries())

    def _entries(self) -> tuple[list[tuple[str, float, str]], list[tuple[str, float]]]:
        words = [(p.text, 1.0, p.reading) for p in self.phrases if p.is_learnable and p.reading]
        paired = self.pair and all(Phrase(text, "").is_learnable for text in self.pair)
        return words, [(" ".join(self.pair), 1.0)] if self.pair and paired else []
