"""Live pinyin typing."""

from keyfst.decoder.suggestions import Suggestion, distinct, with_confidence
from keyfst.errors import InputError
from keyfst.pinyin.converter import Converter

MAX_PENDING = 200
WHOLE_CANDIDATES = 3


class PinyinStream:
    """Letters are pending until a candidate is chosen for them. What is chosen stays.

    A suggestion's `start` is where the letters that it leaves pending begin.
    """

    def __init__(self, converter: Converter, context: str = "") -> None:
        self._converter, self._context = converter, context
        self._chosen: list[tuple[str, str]] = []  # Each text, and the letters that it stands for.
        self.pending = ""

    def type(self, letters: str) -> None:
        if len(self.pending) + len(letters) > MAX_PENDING:
            raise InputError(f"over {MAX_PENDING} letters are pending; choose a candidate first")
        self.pending += letters

    def backspace(self) -> None:
        if self.pending:
            self.pending = self.pending[:-1]
        elif self._chosen:
            text, _ = self._chosen.pop()
            self._chosen += [(text[:-1], "")] * (len(text) > 1)

    @property
    def committed(self) -> str:
        return "".join(text for text, _ in self._chosen)

    @property
    def text(self) -> str:
        return self.committed + self._converter.convert(self.pending, self._before(), 1).text

    def candidates(self, limit: int = 10) -> list[Suggestion]:
        """The best conversions of all pending letters, some of a leading part, then the rest."""
        converted = self._converter.convert(self.pending, self._before(), limit).candidates
        whole = with_confidence(converted, "correction", 0)
        for suggestion in whole:
            suggestion.start = len(self.pending)
        parts = self._converter.leading(self.pending, self._before(), 2)
        leading = [
            Suggestion(text, "correction", 0, end) for text, end in parts if end < len(self.pending)
        ]
        return distinct([*whole[:WHOLE_CANDIDATES], *leading[-limit // 2 :], *whole], limit)

    def choose(self, suggestion: Suggestion) -> None:
        self._chosen.append((suggestion.text, self.pending[: suggestion.start]))
        self.pending = self.pending[suggestion.start :]

    def commit(self) -> str:
        """Choose the best conversion of all pending letters, and return all the text."""
        if self.pending:
            best = self._converter.convert(self.pending, self._before(), 1).text
            self.choose(Suggestion(best, "correction", 1, len(self.pending)))
        return self.committed

    def undo(self) -> None:
        """Make the last choice's letters pending again."""
        if self._chosen and self._chosen[-1][1]:
            self.pending = self._chosen.pop()[1] + self.pending

    def _before(self) -> str:
        return self._context + "".join(text for text, _ in self._chosen[-40:])
