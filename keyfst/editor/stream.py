"""Live typing, in any language."""

from collections.abc import Sequence
from copy import copy
from itertools import count
from typing import NamedTuple, cast

from keyfst.editor.alternatives import LONGEST_WORD, alternatives, open_word, read_again
from keyfst.editor.document import Changes, Document, Token, text_of
from keyfst.editor.draft import SPACE, Draft
from keyfst.editor.presses import (
    BACKSPACE,
    CAPS_LOCK,
    CONTROLS,
    SHIFT,
    Press,
    exact,
    typed_text,
)
from keyfst.editor.reader import LearningReader, Lesson, Reader, WordReader
from keyfst.editor.suggestions import Suggestion
from keyfst.errors import InputError
from keyfst.results import Result, check_nbest
from keyfst.strokes import Points, Stroke
from keyfst.text.tokens import is_within_word, tokeniser


class _Undone(NamedTuple):
    """What `redo` restores."""

    changes: Changes
    pending: list[Press]
    taught: list[str]
    lesson: Lesson | None


class Stream:
    """Text is committed, or else pending at the cursor, where later strokes may still revise it.

    Pending strokes read exactly as `decode` reads them. If the decoder has no dictionary, what a
    stream learns stays in that stream's memory.
    """

    def __init__(self, reader: Reader, context: str = "") -> None:
        self._reader, self._draft = reader, Draft(reader, context)
        self._words = reader if isinstance(reader, WordReader) else None
        self._learns = isinstance(reader, LearningReader)
        self._lessons: dict[int, Lesson] = {}  # By edit.
        self._presses = self._draft.presses
        self._edits = count(1)
        self._undone: list[_Undone] = []

    def tap(self, x: float, y: float, time: float = 0) -> None:
        self.feed([(x, y, time)])

    def swipe(self, points: Sequence[Sequence[float]]) -> None:
        self.feed(cast(Stroke, points))

    def type(self, text: str) -> None:
        """Enter text exactly."""
        self.feed(text)

    def shift(self) -> None:
        self.feed(SHIFT)

    def caps_lock(self) -> None:
        self.feed(CAPS_LOCK)

    def backspace(self) -> None:
        """Take back the last pending stroke, or else delete the character before the cursor."""
        self.feed(BACKSPACE)

    def feed(self, stroke: Stroke) -> None:
        """Any stroke, as in a touch log. A bad one raises InputError and changes nothing."""
        presses, most = self._reader.keyboard.presses([copy(stroke)]), self._reader.max_pending
        added = sum(press.text not in CONTROLS for press in presses)
        if added and len(self._presses.items) + added > most:
            raise InputError(f"over {most:,} strokes are pending; commit or choose now and then")
        for press in presses:
            self._press(press)

    @property
    def committed(self) -> str:
        """The text before the pending strokes."""
        return self._draft.left()

    @property
    def pending(self) -> str:
        """The pending strokes, as they type without any correction. A swipe is U+FFFC."""
        return typed_text(self._presses.items)

    @property
    def text(self) -> str:
        """The committed text, with the best reading of the pending strokes at the cursor."""
        middle = self._draft.middle()
        space = " " * self._draft.needs_space_after(middle)
        return self.committed + middle + space + self._document.right()

    @property
    def cursor(self) -> int:
        """How many characters of `text` precede it."""
        return len(self.committed + self._draft.middle())

    @property
    def literal(self) -> str:
        """The last word, as its strokes type it without any correction."""
        if word := open_word(self._draft):
            return text_of(self._document.tokens[word])
        return self._draft.reader().literal()

    @property
    def shifted(self) -> bool:
        return self._presses.shifted

    @property
    def caps_locked(self) -> bool:
        return self._presses.caps_lock

    @property
    def can_undo(self) -> bool:
        return self._document.has_edits

    def result(self, nbest: int = 1) -> Result:
        """Readings of all pending strokes."""
        return Result(self._draft.reader().readings(check_nbest(nbest)))

    def candidates(self, limit: int | None = None) -> list[Suggestion]:
        """Suggestions for the word at the cursor, first the one that `text` shows; or the next."""
        limit = check_nbest(self._reader.usual_suggestions if limit is None else limit)
        if word := open_word(self._draft):
            return alternatives(word, self._draft, self._reader, limit)
        return self._draft.reader().suggestions(limit)

    def choose(self, suggestion: Suggestion) -> None:
        """Commit the pending text with `suggestion` as the word at the cursor, and a space."""
        edit = self._new_edit()
        if word := open_word(self._draft):
            old = self._document.tokens[word]
            typed, rivals = (old[0].typed, old[0].rivals) if len(old) == 1 else (None, ())
            completed = suggestion.completes or old[0].completed
            new = Token(
                suggestion.text,
                typed,
                edit,
                completed=completed,
                replaced=tuple(old),
                rivals=rivals,
            )
            lesson = None
            if self._learns:
                lesson = self._lesson(read_again(word, self._draft, self._reader), suggestion)
            self._document.replace(word, [new])
            self._learn(edit, lesson)
            self._presses.shifted, edit = False, 0  # The space outlasts an undo.
        else:
            self._settle(edit, suggestion)
        self._draft.supply_space(edit, shown=True)

    def accept(self, touch: Points | None = None) -> None:
        """A space bar: commit what `text` shows, and a space that gives way to a closing mark.

        The `touch` on the bar is only kept, for `strokes`.
        """
        typed = (Press(" ", touch) if touch else SPACE,)
        edit, pending = self._new_edit(), bool(self._presses.items)
        self._settle(edit)
        self._presses.shifted = False
        document, space = self._document, self._document.supplied_space()
        if pending and (document.before().endswith(" ") or not self._draft.spaced):
            self._draft.supply_space(edit, shown=False)
        elif space and not space.typed:  # The space that was supplied is this one.
            document.replace_previous(Token(" ", typed, space.edit))
        else:
            follows_word = bool(document.before()[-1:].strip()) and self._draft.spaced
            document.insert([Token(" ", typed, edit * pending, supplied=follows_word)])

    def commit(self) -> str:
        """Make the best reading of the pending strokes final, and return all the text."""
        if self._presses.items:
            self._commit(self._new_edit(), shown=False)
        return self.text.rstrip(" ")

    def paste(self, text: str) -> None:
        """Commit, and put `text` at the cursor just as it is. It gets no capital and no space."""
        self._settle(self._new_edit())
        self._document.insert(list(map(Token, tokeniser(self._reader.language).read(text))))

    def strokes(self) -> list[Stroke]:
        """Commit, and return the strokes that the text came from, for a touch log."""
        from keyfst.editor.touches import strokes_of

        self.commit()
        return strokes_of(self._document.tokens, self._draft.spaced)

    def move(self, position: int) -> None:
        """Commit, and put the cursor after this many characters of `text`. Its word reopens."""
        if not 0 <= position <= len(self.text):
            raise InputError(f"the text has {len(self.text)} characters; move within it")
        self.commit()
        self._document.move(position)

    def join(self) -> None:
        """Make one compound of the last two words. `candidates` then offers the other links."""
        if not self._words or len((self.committed + self._draft.middle()).split(maxsplit=1)) < 2:
            return
        if self._presses.items:
            self._commit(self._new_edit(), shown=True)
        if both := self._document.last_two_words():
            old = tuple(self._document.tokens[both])
            first, second = text_of(old).split(" ")
            ways = self._words.joinings(first, second, self._draft.place_at(both.start))
            joined = Token(ways[0], None, self._new_edit(), replaced=old, rivals=tuple(ways))
            self._document.replace(both, [joined])

    def undo(self) -> None:
        """Take back the last commit, choice or join, but nothing that was typed.

        A commit becomes pending again. If it corrected its last word, that word is learned.
        """
        if not (span := self._document.last_edit()):
            return
        if lesson := self._lessons.get(self._document.tokens[span.start].edit):
            lesson.take_back()
        pending, tokens = list(self._presses.items), self._document.tokens[span]
        with self._document.recording() as changes:
            self._undone.append(undone := _Undone(changes, pending, [], lesson))
            if tokens[0].replaced:
                self._document.replace(span, tokens[0].replaced)
                return
            self._reopen(span)
        for token in tokens:
            if token.corrected and self._words and self._words.teach(token.corrected):
                undone.taught.append(token.corrected)

    def redo(self) -> None:
        """Take back the last undo, if nothing was typed since."""
        if self._undone:
            changes, pending, taught, lesson = self._undone.pop()
            self._document.take_back(changes)
            self._presses.replace(pending)
            if self._words:
                self._words.forget(" ".join(taught))
            if lesson:
                lesson.learn()

    @property
    def _document(self) -> Document:
        return self._draft.document

    def _new_edit(self) -> int:
        self._undone.clear()
        return next(self._edits)

    def _reopen(self, span: slice) -> None:
        document = self._document
        if (document.at, document.inside) != (span.stop, 0):
            if self._presses.items:
                self._commit(edit=0, shown=False)
            span = document.last_edit() or span
            document.at, document.inside = span.stop, 0
        self._draft.reopen(span)

    def _commit(self, edit: int, shown: bool) -> None:
        self._settle(edit)
        self._draft.supply_space(edit, shown)

    def _settle(self, edit: int, choice: Suggestion | None = None) -> None:
        document, lesson = self._document, None
        if self._learns and edit and (choice or self._presses.items):
            last = self._lessons.get(document.tokens[document.at - 1].edit) if document.at else None
            lesson = self._lesson(self._draft.reader(), choice, last)
        self._draft.settle(edit, choice)
        self._learn(edit, lesson)  # Not before, or the reading that was shown might change.

    @staticmethod
    def _lesson(
        reader: Reader, choice: Suggestion | None, last: Lesson | None = None
    ) -> Lesson | None:
        return cast(LearningReader, reader).lesson(choice, last)

    def _learn(self, edit: int, lesson: Lesson | None) -> None:
        if lesson:
            lesson.learn()
            self._lessons[edit] = lesson

    def _press(self, press: Press) -> None:
        document, presses = self._document, self._presses
        if press.text not in (SHIFT, CAPS_LOCK):
            self._undone.clear()
        if presses.items or press.text in (SHIFT, CAPS_LOCK) or press.swiped:
            presses.add(press)
        elif press.text == BACKSPACE:
            document.delete_back()
        elif self._draft.spaced and document.next_character().isalnum():
            # Half a word is nothing to correct.
            document.insert([Token(presses.cased(press).text)])
        else:
            if self._draft.spaced and (is_within_word(press.text) or press.text.isdigit()):
                presses.items += exact(document.take_word(LONGEST_WORD))
            presses.add(press)
