"""Live typing."""

import copy
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import cast

from msgspec.structs import replace

from keyfst import _native
from keyfst.decoder.context import REACH, history, last_words
from keyfst.decoder.decoder import Decoder, check_nbest, distinct_candidates
from keyfst.decoder.dictionary import UserDictionary
from keyfst.decoder.keyboard import CAPS_LOCK_TEXT, SHIFT_TEXT
from keyfst.decoder.results import Candidate, Result
from keyfst.decoder.suggestions import Source, Suggestion, distinct, with_confidence
from keyfst.decoder.writing import NO_SPACE_AFTER, NO_SPACE_BEFORE
from keyfst.errors import InputError
from keyfst.logs import Stroke
from keyfst.paths import Path

UNDO_STEPS, MAX_PENDING = 20, 100_000
RIVALS, SPARES = 8, 3  # Readings behind a confidence; extra paths, since some are written alike.
RECENT_STROKES = 8  # Enough to tell whether a sentence has just ended.
PAIR_CONFIDENCE = 0.5  # Nominal: the dictionary's pairs have no model.
# `accept` corrects a word only if it is this sure of the correction.
MIN_CONFIDENCE = 0.5


@dataclass
class _Step:
    """What `undo` restores."""

    committed: int
    pending: list[Stroke]
    corrected: str  # The word as typed, if the step replaced it unasked.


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
        self.feed(cast(Stroke, points))

    def type(self, text: str) -> None:
        """Enter text exactly."""
        self.feed(text)

    def shift(self) -> None:
        self.feed(SHIFT_TEXT)

    def caps_lock(self) -> None:
        self.feed(CAPS_LOCK_TEXT)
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
        self._shifted = isinstance(stroke, str) and stroke == SHIFT_TEXT and not self._shifted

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
        write = partial(self._written, sentence_start=self._sentence_start)
        return Result(distinct_candidates(self._typing, check_nbest(nbest), write))

    def candidates(self, limit: int = 3) -> list[Suggestion]:
        """Suggestions for the last word, its best reading first; after a space, for the next."""
        self._follow_dictionary()
        depth, since = check_nbest(limit) + SPARES, self._typing.word_start
        if not self.literal:
            return distinct([*self._followers("prediction"), *self._predictions(depth)], limit)
        opens = self._opens_sentence()
        best, *rivals = self._readings(max(depth, RIVALS), opens)
        if self._typing.between_words:  # A swipe is complete as it is.
            return distinct([best, *rivals], limit)
        completions = self._suggestions(self._typing.completions(depth, since), "completion", opens)
        with_ss = replace(best, text=best.text.replace("ẞ", "SS"))
        ranked = distinct(
            [best, with_ss, *self._followers("completion"), *completions, *rivals], limit
        )
        if limit > 1 and not any(map(self._is_literal, ranked)):
            ranked[limit - 1 :] = [self._as_typed()]
        return ranked

    def choose(self, suggestion: Suggestion) -> None:
        """Commit the pending text with `suggestion` as its last word, and a space."""
        self._fix(self._with_last_word(suggestion) + " ")

    def accept(self) -> None:
        """A space bar: commit the last word's best reading if it is likely, or else as typed."""
        if not self.literal:
            self._fix(self.result().text + " ")
            return
        best = self._readings(RIVALS, self._opens_sentence())[0]
        corrects = not self._typing.between_words and not self._is_literal(best)
        if corrects and best.confidence < MIN_CONFIDENCE:
            self.choose(self._as_typed())
        else:
            self._fix(self._with_last_word(best) + " ", corrects)

    def commit(self) -> str:
        """Make the best reading of the pending strokes final, and return all the text."""
        text, size = self.result().text, len(self._typing)
        as_typed = text.lower().endswith(self.literal.lower())
        corrects = not (self._typing.between_words or as_typed)
        ends_with_space = size > 0 and self._typing.typed(size - 1, size) == " "
        self._fix(text + " " * ends_with_space, corrects)
        return self.committed.rstrip()

    def undo(self) -> None:
        """Make the last committed strokes pending again. If they were corrected, learn them."""
        if not self._steps:
            return
        step = self._steps.pop()
        if step.corrected:
            if self._words.dictionary is None:
                self._words = self._words.with_dictionary(UserDictionary())
            self._words.teach(step.corrected)
        del self._committed[step.committed :]
        self._restart(step.pending)

    def join(self) -> None:
        """Make one compound of the last two words."""
        before, *pair = ["", *self.text.rsplit(maxsplit=2)][-3:]
        if len(pair) < 2:
            return
        first, second = pair
        joined = self._decoder.writer.join([first if first.isupper() else first.lower(), second])
        # Where nouns are capitalised, the last part decides, except at a sentence's start.
        opens = not last_words(self._context + before)
        if first[0].isupper() and (opens or not self._decoder.model.language.capital_nouns):
            joined = first[0] + joined[1:]
        self._committed = [f"{before} {joined} ".lstrip()]
        self._steps.clear()
        self._restart([])

    def _restart(self, pending: list[Stroke]) -> None:
        context = f"{self._context} " if self._context else ""
        self._before = (context + "".join(self._committed[-REACH:]))[-REACH:]
        state, self._sentence_start = history(self._decoder.model, self._before)
        self._vocabulary: _native.Vocabulary = self._words.vocabulary()
        self._pending = pending or [CAPS_LOCK_TEXT] * self._caps_lock
        self._typing.restart(state, self._vocabulary)
        self._typing.feed(self._pending, self._decoder.keyboard.spell)

    def _follow_dictionary(self) -> None:
        if self._words.vocabulary() is not self._vocabulary:
            self._restart(self._pending)

    def _as_typed(self) -> Suggestion:
        return Suggestion(self.literal, "literal", 0, self._typing.word_start)

    def _is_literal(self, suggestion: Suggestion) -> bool:
        return suggestion.text.lower() == self.literal.lower()

    def _readings(self, limit: int, opens: bool) -> list[Suggestion]:
        paths = self._typing.candidates(limit, self._typing.word_start, ends_sentence=False)
        found = self._suggestions(paths, "correction", opens) or [self._as_typed()]
        return [replace(s, source="literal") if self._is_literal(s) else s for s in found]

    def _followers(self, source: Source) -> list[Suggestion]:
        """The user's own word pairs that fit what has been typed."""
        if self._words.dictionary is None:
            return []
        return [
            Suggestion(word, source, PAIR_CONFIDENCE, self._typing.word_start)
            for word in self._words.dictionary.followers(self._previous_word())
            if word.lower().startswith(self.literal.lower()) and not self._words.is_blocked(word)
        ][:2]

    def _written(self, path: Path, sentence_start: bool) -> Candidate:
        return self._decoder.writer.candidate(self._words.unblocked(path), sentence_start)

    def _suggestions(self, paths: list[Path], source: Source, opens: bool) -> list[Suggestion]:
        candidates = [self._written(path, opens) for path in paths]
        return with_confidence(candidates, source, self._typing.word_start)

    def _predictions(self, limit: int) -> list[Suggestion]:
        """Next words, in the case that shift or caps lock would give them."""
        since, opens = self._typing.word_start, self._opens_sentence()
        written = (self._written(path, opens) for path in self._typing.completions(limit, since))
        candidates = [candidate for candidate in written if candidate.text[:1].isalpha()]
        for candidate in candidates:
            if self._caps_lock:
                candidate.text = self._decoder.writer.casing.upper(candidate.text)
            elif self._shifted:
                candidate.text = self._decoder.writer.casing.capitalise(candidate.text)
        return with_confidence(candidates, "prediction", since)

    def _opens_sentence(self) -> bool:
        """Whether the last word, or between words the next, is the first of its sentence."""
        since = self._typing.word_start
        recent = self._typing.typed(max(since - RECENT_STROKES, 0), since)
        return not last_words(self._before + recent if since <= RECENT_STROKES else recent)

    def _previous_word(self) -> str:
        text, since = self._before, self._typing.word_start
        if since:
            [recent] = self._typing.candidates(1, since - 1, ends_sentence=False)
            text = self._decoder.writer.candidate(recent, False).text_before(since)
        return ["", *text.split()][-1]

    def _with_last_word(self, suggestion: Suggestion) -> str:
        best = self.result().candidates[0]
        # A word of the best reading may reach into the suggestion: its start stays as typed.
        whole = max(
            (word.span[1] for word in best.words if word.span[1] <= suggestion.start), default=0
        )
        parts = (
            best.text_before(whole),
            self._typing.typed(whole, suggestion.start),
            suggestion.text,
        )
        return " ".join(" ".join(parts).split())

    def _addition(self, text: str) -> str:
        """`text` as it follows what is committed: a word needs a space, and a closing mark none."""
        last = self._committed[-1][-1:] if self._committed else " "
        if not text or last == " " or last in NO_SPACE_AFTER or text[0] in NO_SPACE_BEFORE:
            return text
        return f" {text}"

    def _fix(self, text: str, corrects: bool = False) -> None:
        self._steps.append(
            _Step(len(self._committed), self._pending, self.literal if corrects else "")
        )
        self._committed += filter(None, [self._addition(text)])
        self._restart([])
