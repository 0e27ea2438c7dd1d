"""Committed text, as tokens that remember how they came about, and the cursor in it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import msgspec

from keyfst.editor.presses import Press
from keyfst.text.place import REACH
from keyfst.text.tokens import is_within_word, last_grapheme


class Token(msgspec.Struct, frozen=True):
    text: str
    typed: tuple[Press, ...] | None = None  # None if its text is all that is known of that.
    edit: int = 0  # The number of the commit, choice or join that wrote it, if that can be undone.
    supplied: bool = False  # A space that gives way to a mark. While it is not shown it is empty.
    corrected: str = ""  # The word as typed, if it was replaced unasked.
    completed: bool = False  # It was chosen before all of it was typed.
    replaced: tuple["Token", ...] = ()  # What a choice or a join put it in place of.
    rivals: tuple[str, ...] = ()  # The other ways to join those.

    def edited(self, text: str) -> "Token":
        return Token(text, edit=0 if self.replaced else self.edit)


class Changes(NamedTuple):
    """What restores a document: its cursor, and the tokens that stood in each span."""

    at: int
    inside: int
    spans: list[tuple[slice, Sequence[Token]]]


class Document:
    """Only its methods change `tokens`. They keep the text, so that none need walk all of it."""

    def __init__(self) -> None:
        self.tokens: list[Token] = []
        self.at = self.inside = 0  # The cursor: a token, and how far into it.
        self._text, self._edited = "", 0  # How many tokens belong to an edit.
        self._known = 0, 0  # Some token, and where in the text it starts.
        self._changes: Changes | None = None

    @property
    def has_edits(self) -> bool:
        return self._edited > 0

    def left(self) -> str:
        return self._text[: self._start(self.at) + self.inside]

    def right(self) -> str:
        return self._text[self._start(self.at) + self.inside :]

    def before(self, index: int | None = None) -> str:
        """The end of the text before a token, or else before the cursor."""
        text = self._around_cursor()[: self.inside] if index is None else ""
        index = self.at if index is None else index
        return (text_of(self.tokens[max(index - REACH // 2, 0) : index]) + text)[-REACH:]

    def next_character(self) -> str:
        following = (self.tokens[index].text for index in range(self.at, len(self.tokens)))
        return next(filter(None, following), "")[self.inside : self.inside + 1]

    def supplied_space(self) -> Token | None:
        """The one just before the cursor, if any."""
        last = self.tokens[self.at - 1] if self.at and not self.inside else None
        return last if last and last.supplied else None

    def move(self, position: int) -> None:
        index, start = self._known
        while index and start >= position:
            index -= 1
            start -= len(self.tokens[index].text)
        while index < len(self.tokens) and start + len(self.tokens[index].text) < position:
            start += len(self.tokens[index].text)
            index += 1
        if index < len(self.tokens):
            self._known = index, start
            at_its_end = 0 < position == start + len(self.tokens[index].text)
            self.at, self.inside = (index + 1, 0) if at_its_end else (index, position - start)

    def word(self, index: int | None = None) -> slice:
        """The tokens of the word that touches the cursor, or the start of this token."""
        start = stop = self.at if index is None else index
        while stop < len(self.tokens) and is_within_word(self.tokens[stop].text):
            stop += 1
        if index is None and self.inside and stop == start:
            return slice(start, stop)
        while start > 0 and is_within_word(self.tokens[start - 1].text):
            start -= 1
        return slice(start, stop)

    def last_two_words(self) -> slice | None:
        """Their tokens, if a single space stands between them."""
        end = self.at
        while end and not self.inside and not self.tokens[end - 1].text.strip(" "):
            end -= 1
        second = self.word(end)
        first = self.word(max(second.start - 1, 0))
        are_words = text_of(self.tokens[first]) and text_of(self.tokens[second])
        apart = text_of(self.tokens[first.stop : second.start]) == " "
        return slice(first.start, second.stop) if are_words and apart else None

    def last_edit(self) -> slice | None:
        """From the first to the last token that is left of the latest edit."""
        edits = [token.edit for token in self.tokens]
        if not (latest := max(edits, default=0)):
            return None
        return slice(edits.index(latest), len(edits) - edits[::-1].index(latest))

    def insert(self, tokens: Sequence[Token]) -> None:
        self.split()
        self.replace(slice(self.at, self.at), tokens)

    def replace(self, span: slice, tokens: Sequence[Token]) -> list[Token]:
        """Returns the old tokens. A cursor that touched them ends up after the new ones."""
        old = self._splice(span, tokens)
        if self.at >= span.stop:
            self.at += len(tokens) - len(old)
        elif self.at >= span.start:
            self.at, self.inside = span.start + len(tokens), 0
        return old

    def replace_previous(self, token: Token) -> None:
        self._splice(slice(self.at - 1, self.at), [token])

    @contextmanager
    def recording(self) -> Iterator[Changes]:
        self._changes = Changes(self.at, self.inside, [])
        try:
            yield self._changes
        finally:
            self._changes = None

    def take_back(self, changes: Changes) -> None:
        """They must be the last that were made."""
        for span, tokens in reversed(changes.spans):
            self._splice(span, tokens)
        self.at, self.inside = changes.at, changes.inside

    def delete_back(self) -> None:
        self.split()
        self._drop_hidden_spaces()
        if self.at:
            token = self.tokens[self.at - 1]
            rest = token.text.removesuffix(last_grapheme(token.text))
            self.replace(slice(self.at - 1, self.at), [token.edited(rest)] if rest else [])
        self._drop_hidden_spaces()

    def take_word(self, longest: int) -> str:
        """Remove the word that ends at the cursor, if one does and is no longer than this."""
        self.split()
        span = slice(self.word().start, self.at)
        if not 0 < len(word := text_of(self.tokens[span])) <= longest:
            return ""
        self.replace(span, [])
        self._drop_hidden_spaces()
        return word

    def split(self) -> None:
        """Put the cursor between two tokens, by cutting the one that it is in."""
        if self.inside:
            token, cut = self.tokens[self.at], self.inside
            halves = token.edited(token.text[:cut]), token.edited(token.text[cut:])
            self._splice(slice(self.at, self.at + 1), halves)
            self.at, self.inside = self.at + 1, 0

    def _start(self, index: int) -> int:
        """Where a token starts. The work follows its distance from the last one asked for."""
        known, start = self._known
        start += len(text_of(self.tokens[known:index])) - len(text_of(self.tokens[index:known]))
        self._known = index, start
        return start

    def _splice(self, span: slice, tokens: Sequence[Token]) -> list[Token]:
        start, old = self._start(span.start), self.tokens[span]
        self.tokens[span] = tokens
        self._text = self._text[:start] + text_of(tokens) + self._text[start + len(text_of(old)) :]
        self._edited += sum(t.edit > 0 for t in tokens) - sum(t.edit > 0 for t in old)
        if self._changes:
            self._changes.spans.append((slice(span.start, span.start + len(tokens)), tuple(old)))
        return old

    def _drop_hidden_spaces(self) -> None:
        while self.at and not self.tokens[self.at - 1].text:
            self.replace(slice(self.at - 1, self.at), [])

    def _around_cursor(self) -> str:
        return self.tokens[self.at].text if self.inside else ""


def text_of(tokens: Iterable[Token]) -> str:
    return "".join([token.text for token in tokens])
