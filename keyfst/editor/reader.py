"""What a stream needs of a language: keyboards and pinyin each have one of these."""

from collections.abc import Sequence
from typing import Protocol, Self, runtime_checkable

from keyfst.editor.presses import Press, Presses
from keyfst.editor.suggestions import Suggestion
from keyfst.language import Language
from keyfst.results import Candidate
from keyfst.strokes import Stroke
from keyfst.text.place import Place


class Keys(Protocol):
    def presses(self, strokes: Sequence[Stroke]) -> list[Press]:
        """The keys that were hit, shift and backspace included. Bad strokes raise InputError."""

    def taps(self, text: str) -> list[Press]:
        """`text`, as taps on the centres of its keys."""


class Reader(Protocol):
    """It reads what it last followed. It may remember its work, but no text of its own."""

    language: Language
    max_pending: int
    usual_suggestions: int

    @property
    def keyboard(self) -> Keys: ...

    def fresh(self) -> Self:
        """Another reader for the same typist."""

    def follow(self, presses: Presses, place: Place) -> None: ...

    def readings(self, limit: int) -> list[Candidate]: ...

    def literal(self) -> str:
        """The last word without any correction; empty between words."""

    def suggestions(self, limit: int, finished: bool = False) -> list[Suggestion]:
        """The first is the best reading's last word, if any. A finished one has no completions."""

    def written(self, choice: Suggestion | None = None) -> Candidate:
        """The best reading, perhaps with a choice as its last word. Its spans count presses."""


@runtime_checkable
class WordReader(Reader, Protocol):
    """Of a language that is typed as it is spelled, and so can be corrected and compounded."""

    def joinings(self, first: str, second: str, place: Place) -> list[str]:
        """The compounds of two words, best first."""

    def teach(self, word: str) -> bool:
        """Learn a word that the typist insists on, and say whether it is new."""

    def forget(self, words: str) -> None: ...


class Lesson(Protocol):
    """What a dictionary is to learn from one choice or commit."""

    def learn(self) -> None: ...

    def take_back(self) -> None: ...


@runtime_checkable
class LearningReader(Reader, Protocol):
    """Of a language in which each word is chosen among its homophones."""

    def lesson(self, choice: Suggestion | None, last: Lesson | None) -> Lesson | None:
        """Of writing a choice, or else the best reading, just after the text that taught `last`."""
