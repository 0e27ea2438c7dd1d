"""From taps and swipes to words."""

import re
import threading
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from functools import cache, partial
from typing import TYPE_CHECKING

from keyfst import _native
from keyfst._native import Path, Step
from keyfst.decoder.candidates import listed, readings
from keyfst.decoder.context import history
from keyfst.decoder.keyboard import Keyboard
from keyfst.decoder.personal import PersonalWords
from keyfst.decoder.rejoin import feed_and_rejoin
from keyfst.decoder.touch import DEFAULT_BEAM, TouchDecoder
from keyfst.decoder.word_arcs import written_arcs
from keyfst.decoder.writing import Writer
from keyfst.editor.presses import Press
from keyfst.logs import Stroke, Utterance
from keyfst.model import Model
from keyfst.results import Candidate, Lattice, Result, WordArc, check_nbest
from keyfst.text.place import Place

if TYPE_CHECKING:
    from keyfst.decoder.steps import Stepper
    from keyfst.editor.dictionary import UserDictionary
    from keyfst.editor.reader import Reader
    from keyfst.rescore.readings import Readings

EASY, HARD = 0.68, 1.1  # A tapped word's first beam, and its second if it proves hard.
TOKENS, JUNCTIONS, SWIPE_READINGS = 130, 16, 48  # What is kept at the default beam.
# Where a search finds too few readings, a second has this much more beam. A long input has enough.
RIVALS_BEAM, LONGEST_WIDENED = 8.0, 1000
# A list of up to so many readings is as full if the second search keeps only this much.
FEW_READINGS, FEW_TOKENS, FEW_JUNCTIONS = 5, 60, 8
_SURE_SPACE = re.compile(r"(?<!\S) | (?!\S)")  # Only a lone space between two words may be a slip.

Steps = Sequence[Stroke | Step]


def search_options(beam: float, literal_only: bool = False) -> _native.Options:
    """Every limit of the search follows from the one beam."""

    def limit(at_default: int, width: float) -> int:
        return max(1, int(at_default * (width / DEFAULT_BEAM) ** 2))

    narrow, wide = (
        _native.Beam(width, limit(TOKENS, width), limit(JUNCTIONS, width))
        for width in (EASY * beam, HARD * beam)
    )
    return _native.Options(narrow, wide, beam, limit(SWIPE_READINGS, beam), literal_only)


class Purpose(Enum):
    BEST = auto()
    FEW_RIVALS = auto()
    RIVALS = auto()
    LITERAL = auto()


class _PerThread(threading.local):
    def __init__(self) -> None:
        self.searches: dict[tuple[Keyboard, Purpose], _native.Typing] = {}


class Decoder(TouchDecoder):
    """Decodes taps and swipes with one model. With `nbest` above 1, the literal is a candidate."""

    spaced = True

    def correct(self, text: str, context: str = "", nbest: int = 1) -> Result:
        keyboard = self.keyboard.for_text
        presses, place = keyboard.taps(text), Place.after_context(context)
        steps: Steps = [press.points for press in presses if press.points]
        if len(steps) < len(text) or not text.islower() or _SURE_SPACE.search(text):
            for space in _SURE_SPACE.finditer("".join([press.text for press in presses])):
                presses[space.start()] = Press(" ")
            steps = self._stepper(keyboard).steps(presses, place)
        if self.rescorer:
            found = self._readings_of(keyboard, steps, place, check_nbest(nbest))
            return Result(self.rescorer.choose([found], nbest)[0], None, self._models)
        return Result(self._read(keyboard, steps, place, check_nbest(nbest)), None, self._models)

    def decode_all(self, utterances: Iterable[Utterance], nbest: int = 1) -> list[Result]:
        """What `decode_batch` yields, but quicker: all are read before any is searched."""
        if nbest != 1 or self._rejoin or self.rescorer:
            return super().decode_all(utterances, nbest)
        openings = []

        def searches() -> Iterator[tuple[_native.Typing, int, Steps]]:
            for utterance in utterances:
                keyboard = self.keyboard_for(utterance)
                place = Place.after_context(utterance.context or "")
                openings.append((utterance.id, place))
                steps = self._steps(keyboard, utterance.ordered_strokes, place)
                yield self._typing(keyboard), history(self.model, place.before), steps

        paths = _native.best_paths(searches(), self.words.vocabulary())
        return [
            Result([self._written(path, place)], name, self._models)
            for path, (name, place) in zip(paths, openings, strict=True)
        ]

    def saved_settings(self) -> bytes:
        """The keyboard and the beams, as native/typing/settings.h loads them."""
        return _native.saved_settings(self.keyboard.native, search_options(self.beam))

    def _set_up(self, dictionary: "UserDictionary | None", second: Model | None) -> None:
        self.words = PersonalWords(self.model, dictionary, second)
        self._writer, self._local = Writer(self.model.language), _PerThread()
        self._stepper = cache(_stepper)

    def _reader(self) -> "Reader":
        from keyfst.decoder.live import KeyReader

        keyboard = self.keyboard
        typing, wider = (
            self._new_typing(keyboard),
            partial(self._new_typing, keyboard, Purpose.RIVALS),
        )
        return KeyReader(keyboard, self._stepper(keyboard), self.words, typing, wider)

    def _candidates(
        self, keyboard: Keyboard, strokes: Sequence[Stroke], context: str, nbest: int
    ) -> list[Candidate]:
        place = Place.after_context(context)
        return self._read(keyboard, self._steps(keyboard, strokes, place), place, nbest)

    def _lattice(self, keyboard: Keyboard, strokes: Sequence[Stroke], context: str) -> Lattice:
        place = Place.after_context(context)
        typing = self._restarted(keyboard, place)
        typing.feed(self._steps(keyboard, strokes, place))
        return Lattice.from_native(typing.lattice(), self._word_arcs(typing, place, self.beam))

    def _word_arcs(self, typing: _native.Typing, place: Place, beam: float) -> list[WordArc]:
        return written_arcs(typing.words(beam), place, self._writer, self.words.unblocked)

    def _readings(
        self, keyboard: Keyboard, strokes: Sequence[Stroke], context: str, nbest: int
    ) -> "Readings":
        place = Place.after_context(context)
        return self._readings_of(keyboard, self._steps(keyboard, strokes, place), place, nbest)

    def _readings_of(
        self, keyboard: Keyboard, steps: Steps, place: Place, nbest: int
    ) -> "Readings":
        from keyfst.rescore.detours import LatticeReadings
        from keyfst.rescore.readings import LISTED, ListedReadings

        protected, write = self.words.is_protected, partial(self._written, place=place)
        if self._rejoin:  # Its joined words are in no lattice.
            found = self._read(keyboard, steps, place, max(nbest, LISTED))
            return ListedReadings(found, place.before, True, protected)
        fillers = []
        if nbest > 1:
            fillers = [
                *self._literal(keyboard, steps, place),
                *self._read(keyboard, steps, place, nbest),
            ]
        purpose = Purpose.RIVALS if len(steps) <= LONGEST_WIDENED else Purpose.BEST
        typing = self._restarted(keyboard, place, purpose)
        typing.feed(steps)
        arcs = self._word_arcs(
            typing, place, self.rescorer.weights.beam if self.rescorer else self.beam
        )
        return LatticeReadings(arcs, place.before, write, protected, fillers)

    def _steps(self, keyboard: Keyboard, strokes: Sequence[Stroke], place: Place) -> Steps:
        """Letters, spaces and swipes alone need no second look: most logs hold nothing else."""
        if _native.is_plain(keyboard.native, strokes):
            return strokes
        return self._stepper(keyboard).steps(keyboard.remaining(strokes), place)

    def _read(self, keyboard: Keyboard, steps: Steps, place: Place, nbest: int) -> list[Candidate]:
        write = partial(self._written, place=place)
        typing, leaders = self._restarted(keyboard, place), []
        if self._rejoin:
            boost, nouns = self.parameters.words.rejoin_boost, self.model.language.capital_nouns
            leaders.append(feed_and_rejoin(typing, steps, boost, nouns))
        else:
            typing.feed(steps)
        found = readings(typing, nbest, write, leaders)
        if nbest == 1:
            return found
        if len(found) < nbest and len(steps) <= LONGEST_WIDENED:
            purpose = Purpose.FEW_RIVALS if nbest <= FEW_READINGS else Purpose.RIVALS
            wider = self._restarted(keyboard, place, purpose)
            wider.feed(steps)
            more = readings(wider, nbest, write, leaders)
            if more[0].text == found[0].text:  # The best text never depends on `nbest`.
                typing, found = wider, more
        return listed(found, typing, nbest, write, self._literal(keyboard, steps, place))

    def _literal(self, keyboard: Keyboard, steps: Steps, place: Place) -> list[Candidate]:
        if keyboard.for_text is not keyboard:  # Shared keys have no literal.
            return []
        as_typed = self._restarted(keyboard, place, Purpose.LITERAL)
        as_typed.feed(steps)
        return readings(as_typed, 1, partial(self._written, place=place))

    def _restarted(
        self, keyboard: Keyboard, place: Place, purpose: Purpose = Purpose.BEST
    ) -> _native.Typing:
        typing = self._typing(keyboard, purpose)
        typing.restart(history(self.model, place.before), self.words.vocabulary())
        return typing

    def _typing(self, keyboard: Keyboard, purpose: Purpose = Purpose.BEST) -> _native.Typing:
        """Each thread reuses its searches, so that their memory is allocated once."""
        searches, key = self._local.searches, (keyboard, purpose)
        if key not in searches:
            searches[key] = self._new_typing(keyboard, purpose)
        return searches[key]

    def _new_typing(self, keyboard: Keyboard, purpose: Purpose = Purpose.BEST) -> _native.Typing:
        beam = self.beam + RIVALS_BEAM * (purpose in (Purpose.FEW_RIVALS, Purpose.RIVALS))
        options = search_options(beam, literal_only=purpose is Purpose.LITERAL)
        if purpose is Purpose.FEW_RIVALS:
            shallow = _native.Beam(EASY * beam, FEW_TOKENS, FEW_JUNCTIONS)
            options = _native.Options(shallow, shallow, beam, SWIPE_READINGS, False)
        return _native.Typing(self.model.vocabulary, keyboard.native, options)

    def _written(self, path: Path, place: Place) -> Candidate:
        return self._writer.candidate(self.words.unblocked(path), place)


def _stepper(keyboard: Keyboard) -> "Stepper":
    from keyfst.decoder.steps import Stepper

    return Stepper(keyboard)
