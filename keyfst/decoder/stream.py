"""Live typing."""

import copy
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

from keyfst import _native
from keyfst.decoder.context import REACH, history
from keyfst.decoder.decoder import Decoder, check_nbest
from keyfst.decoder.dictionary import UserDictionary
from keyfst.decoder.results import Candidate, Path, Result
from keyfst.decoder.suggestions import Suggestion, distinct, with_confidence
from keyfst.decoder.writing import NO_SPACE_AFTER, NO_SPACE_BEFORE
from keyfst.errors import InputError
from keyfst.language import upper
from keyfst.logs import Stroke

RIVALS, UNDO_STEPS, MAX_PENDING = 8, 20, 100_000
# `accept` corrects a word only if it is this sure of the correction.
MIN_CONFIDENCE = 0.5


@dataclass
class _Step:
    """What `undo` restores."""

    committed: int
    pending: list[Stroke]
    corrected: Suggestion | None  # The literal, if the step replaced it unasked.


class Stream:
    """Text is committed, which is final, or pending, which later strokes may still revise.

    Pending strokes read exactly as `Decoder.decode` reads them. If the decoder has no dictionary,
    what a stream learns stays in that stream's memory.
    """

    def __init__(self, decoder: Decoder, context: str = "") -> None:
        self._decoder, self._context, self._words = decoder, context[-REACH:], decoder.words
        self._typing = decoder.new_typing(decoder.keyboard)
        self._committed: list[str] = []
        self._steps: deque[_Step] = deque(maxlen=UNDO_STEPS)
        self._caps_lock = self._shifted = False
        self._restart([])

    def tap(self, x: float, y: float, time: float = 0) -> None:
        self.feed([(x, y, time)])

    def swipe(self, points: Sequence[Sequence[float]]) -> None:
        self.feed(points)  # type: ignore[arg-type]

    def type(self, text: str) -> None:
        """Enter text exactly."""
        self.feed(text)

    def shift(self) -> None:
        self.feed("\x0e")

    def caps_lock(self) -> None:
        self.feed("\x0f")
        self._caps_lock = not self._caps_lock

    def backspace(self) -> None:
        """Take back the last pending stroke, or else delete a committed character."""
        if len(self._typing):
            self.feed("\b")
        elif self._committed:
            self._committed[-1:] = filter(None, [self._committed[-1][:-1]])
            self._steps.clear()
            self._restart([])

    def feed(self, stroke: Stroke) -> None:
        """Any stroke, as in a touch log. A bad one raises InputError and changes nothing."""
        if len(self._pending) >= MAX_PENDING:
            raise InputError(f"over {MAX_PENDING:,} strokes are pending; commit now and then")
        self._follow_dictionary()
        self._typing.feed([stroke], self._decoder.keyboard.spell)
        self._pending.append(copy.copy(stroke))
        self._shifted = isinstance(stroke, str) and stroke == "\x0e" and not self._shifted

    @property
    def committed(self) -> str:
        return "".join(self._committed)

    @property
    def text(self) -> str:
        """The committed text, and the best reading of the pending strokes."""
        return self.committed + self._addition(self.result().text)

    @property
    def literal(self) -> str:
        """The last word, as its strokes type it without any correction."""
        return self._typing.typed(self._typing.word_start, len(self._typing))

    def result(self, nbest: int = 1) -> Result:
        """Readings of all pending strokes, as a finished utterance."""
        self._follow_dictionary()
        return Result(
            self._decoder.writer.distinct(
                self._typing, check_nbest(nbest), self._sentence_start, self._words
            )
        )

    def candidates(self, limit: int = 3) -> list[Suggestion]:
        """Suggestions for the last word, its best reading first; after a space, for the next."""
        self._follow_dictionary()
        typing, since = self._typing, self._typing.word_start
        depth, literal = check_nbest(limit) + 3, self.literal
        readings = self._readings(max(depth, RIVALS)) if literal else []
        if literal and typing.between_words:  # A swipe is complete as it is.
            return distinct(readings, limit)
        source = "completion" if literal else "prediction"
        completions = self._suggestions(typing.completions(depth, since), since, source)
        personal = [
            Suggestion(word, source, 0.5, since)  # type: ignore[arg-type]
            for word in (
                self._words.dictionary.followers(self._previous_word())
                if self._words.dictionary
                else ()
            )
            if word.lower().startswith(literal.lower()) and not self._words.is_blocked(word)
        ]
        as_typed = (
            [Suggestion(literal, "literal", 0, since)]
            if literal and readings[0].text.lower() != literal.lower()
            else []
        )
        ranked = distinct([*readings[:1], *personal[:2], *completions, *readings[1:]], limit)
        ranked += [
            Suggestion(s.text.replace("ẞ", "SS"), s.source, s.confidence, s.start)
            for s in ranked[:1]
            if "ẞ" in s.text
        ]
        if (
            limit > 1
            and as_typed
            and all(s.text.lower() != literal.lower() for s in ranked[:limit])
        ):
            return [*ranked[: limit - 1], *as_typed]
        return (
            distinct([ranked[0], ranked[-1], *ranked], limit)
            if ranked and "ẞ" in ranked[0].text
            else ranked
        )

    def choose(self, suggestion: Suggestion) -> None:
        """Commit the pending text with `suggestion` as its last word, and a space."""
        self._fix(self._with_last_word(suggestion) + " ", None)

    def accept(self) -> None:
        """A space bar: commit the last word's best reading if it is likely, or else as typed."""
        if not self.literal:
            self._fix(self.result().text + " ", None)
            return
        best, as_typed = (
            self._readings(RIVALS)[0],
            Suggestion(self.literal, "literal", 0, self._typing.word_start),
        )
        corrects = not self._typing.between_words and best.text.lower() != as_typed.text.lower()
        if corrects and best.confidence < MIN_CONFIDENCE:
            self.choose(as_typed)
        else:
            self._fix(self._with_last_word(best) + " ", as_typed if corrects else None)

    def commit(self) -> str:
        """Make the best reading of the pending strokes final, and return all the text."""
        text, literal = self.result().text, self.literal
        corrects = (
            literal
            and not self._typing.between_words
            and not text.lower().endswith(literal.lower())
        )
        ends_with_space = (
            self._typing.typed(max(len(self._typing) - 1, 0), len(self._typing)) == " "
        )
        self._fix(
            text + " " * ends_with_space, Suggestion(literal, "literal", 0, 0) if corrects else None
        )
        return self.committed.rstrip()

    def undo(self) -> None:
        """Make the last committed strokes pending again. If they were corrected, learn them."""
        if not self._steps:
            return
        step = self._steps.pop()
        if step.corrected:
            if self._words.dictionary is None:
                self._words = self._words.with_dictionary(UserDictionary())
            self._words.teach(step.corrected.text)
        del self._committed[step.committed :]
        self._restart(step.pending)

    def join(self) -> None:
        """Make one compound of the last two words."""
        before, *pair = ["", *self.text.rsplit(maxsplit=2)][-3:]
        if len(pair) == 2:
            first, second = pair
            joined = self._decoder.writer.join(
                [first if first.isupper() else first.lower(), second]
            )
            if first[0].isupper() and (
                not self._decoder.model.language.capital_nouns
                or history(self._decoder.model, self._context + before)[1]
            ):
                joined = first[0] + joined[1:]
            self._committed = [f"{before} {joined} ".lstrip()]
            self._steps.clear()
            self._restart([])

    def _restart(self, pending: list[Stroke]) -> None:
        self._before = (
            self._context + " " * bool(self._context) + "".join(self._committed[-REACH:])
        )[-REACH:]
        state, self._sentence_start = history(self._decoder.model, self._before)
        self._vocabulary: _native.Vocabulary = self._words.vocabulary()
        self._pending = pending or ["\x0f"] * self._caps_lock
        self._typing.restart(state, self._vocabulary)
        self._typing.feed(self._pending, self._decoder.keyboard.spell)

    def _follow_dictionary(self) -> None:
        if self._words.vocabulary() is not self._vocabulary:
            self._restart(self._pending)

    def _readings(self, limit: int) -> list[Suggestion]:
        since = self._typing.word_start
        found = self._suggestions(
            self._typing.candidates(limit, since, ends_sentence=False), since, "correction"
        )
        for suggestion in found:
            if suggestion.text.lower() == self.literal.lower():
                suggestion.source = "literal"
        return found or [Suggestion(self.literal, "literal", 1, since)]

    def _suggestions(self, paths: list[Path], since: int, source: str) -> list[Suggestion]:
        typing, writer = self._typing, self._decoder.writer
        typed = typing.typed if typing.has_capitals else None
        opens = (
            history(self._decoder.model, typing.typed(max(since - 8, 0), since))[1]
            if since
            else self._sentence_start
        )
        candidates: list[Candidate] = [
            writer.candidate(self._words.unblocked(path, typing.typed), opens, typed)
            for path in paths
        ]
        if not self.literal:
            candidates = [candidate for candidate in candidates if candidate.text[:1].isalpha()]
            for candidate in candidates if self._caps_lock or self._shifted else ():
                candidate.text = (
                    upper(candidate.text)
                    if self._caps_lock
                    else self._decoder.model.language.capitalise(candidate.text)
                )
        return with_confidence(candidates, source, since)  # type: ignore[arg-type]

    def _previous_word(self) -> str:
        since = self._typing.word_start
        recent = (
            self._typing.candidates(1, max(since - 1, 0), ends_sentence=False)[0] if since else None
        )
        text = (
            self._decoder.writer.candidate(recent, False, None).text_before(since)
            if recent
            else self._before
        )
        return ["", *text.split()][-1]

    def _with_last_word(self, suggestion: Suggestion) -> str:
        before = self.result().candidates[0].text_before(suggestion.start)
        return f"{before} {suggestion.text}".lstrip()

    def _addition(self, text: str) -> str:
        """`text` as it follows what is committed: a word needs a space, and a closing mark none."""
        last = self._committed[-1][-1:] if self._committed else " "
        if not text or last == " " or last in NO_SPACE_AFTER or text[0] in NO_SPACE_BEFORE:
            return text
        return f" {text}"

    def _fix(self, text: str, corrected: Suggestion | None) -> None:
        self._steps.append(_Step(len(self._committed), self._pending, corrected))
        self._committed += filter(None, [self._addition(text)])
        self._restart([])
