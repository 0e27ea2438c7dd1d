"""From strokes to text."""

import math
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from keyfst import _native, files
from keyfst.decoder.context import history
from keyfst.decoder.keyboard import Keyboard, Spell
from keyfst.decoder.personal import PersonalWords
from keyfst.decoder.rejoin import feed_and_rejoin
from keyfst.decoder.results import Candidate, Lattice, Result
from keyfst.decoder.writing import Writer
from keyfst.errors import InputError
from keyfst.logs import Stroke, Utterance
from keyfst.logs.layouts import layout_of
from keyfst.logs.order import in_order
from keyfst.model import Model
from keyfst.paths import Path
from keyfst.spatial.layout import Layout
from keyfst.spatial.parameters import Parameters

if TYPE_CHECKING:
    from keyfst.decoder.dictionary import UserDictionary
    from keyfst.decoder.stream import Stream

DEFAULT_BEAM = 12.0
WIDEST_BEAM = 40.0  # A wider one would find nothing more, and could fill any memory.
EASY, HARD = 0.68, 1.1  # A tapped word's first beam, and its second if it proves hard.
TOKENS, JUNCTIONS, SWIPE_READINGS = 200, 16, 48  # What is kept at the default beam.
MAX_CANDIDATES = 1000


def search_options(beam: float, literal_only: bool = False) -> _native.Options:
    """Every limit of the search follows from the one beam."""

    def limit(at_default: int, width: float) -> int:
        return max(1, int(at_default * (width / DEFAULT_BEAM) ** 2))

    narrow, wide = (
        _native.Beam(width, limit(TOKENS, width), limit(JUNCTIONS, width))
        for width in (EASY * beam, HARD * beam)
    )
    return _native.Options(narrow, wide, beam, limit(SWIPE_READINGS, beam), literal_only)


def check_beam(beam: float) -> float:
    if not beam > 0:
        raise InputError("the beam must be above 0 nats; try 12")
    return min(beam, WIDEST_BEAM)


def check_nbest(nbest: int) -> int:
    if not 1 <= nbest <= MAX_CANDIDATES:
        raise InputError(f"ask for 1 to {MAX_CANDIDATES} candidates")
    return nbest


class _PerThread(threading.local):
    def __init__(self) -> None:
        self.searches: dict[tuple[Keyboard, bool], _native.Typing] = {}


class Decoder:
    """Decodes taps and swipes with one model. Threads may share a decoder.

    Args:
        model: A bundled model's name, a model file, or a loaded model.
        layout: A bundled layout's name, or a file. By default, the layout that each utterance
            names, or else the language's usual one.
        spatial: A file written by `keyfst fit`.
        beam: In nats. Wider is slower and more accurate.
        dictionary: Personal words to offer, and words to block.
        second: Another model, whose commonest words are offered too.
        rejoin: Apply the paper's heuristic for compounds, which is meant for whole-word models.
    """

    spaced = True  # Whether this decoder's models put spaces between words.

    def __init__(
        self,
        model: files.StrPath | Model,
        layout: files.StrPath | Layout | None = None,
        *,
        spatial: files.StrPath | Parameters | None = None,
        beam: float = DEFAULT_BEAM,
        dictionary: "UserDictionary | None" = None,
        second: files.StrPath | Model | None = None,
        rejoin: bool = False,
    ) -> None:
        self.model = Model.of(model)
        other = None if second is None else Model.of(second)
        for given in filter(None, (self.model, other)):
            if given.language.spaced != self.spaced:
                cure = "pinyin models go with keyfst.pinyin.TapDecoder, and others with Decoder"
                raise InputError(f"the wrong kind of model; {cure}", given.path)
        self.beam = check_beam(beam)
        self.parameters = Parameters.load(spatial)
        self._options = search_options(self.beam), search_options(self.beam, literal_only=True)
        self._rejoin = rejoin
        self._layout_is_fixed = layout is not None
        self.keyboard = self._keyboard(Layout.load(layout or self.model.language.layout))
        self._named_keyboards: dict[tuple[str, files.StrPath | None], Keyboard] = {}
        self.writer = Writer(self.model.language)
        self.words = PersonalWords(self.model, dictionary, other)
        self._models = (self.model.name, *([other.name] if other else []))
        self._local = _PerThread()
        own = self.keyboard.layout if self._layout_is_fixed else None
        self._remake = partial(
            type(self),
            self.model,
            own,
            spatial=self.parameters,
            beam=beam,
            dictionary=dictionary,
            second=other,
            rejoin=rejoin,
        )

    def __reduce__(self) -> tuple[Callable[[], "Decoder"], tuple[()]]:
        return self._remake, ()

    def decode(self, strokes: Sequence[Stroke], context: str = "", nbest: int = 1) -> Result:
        """Decode one utterance. With `nbest` above 1, the literal is among the candidates."""
        return Result(
            self._candidates(self.keyboard, in_order(strokes), context, nbest), None, self._models
        )

    def correct(self, text: str, context: str = "", nbest: int = 1) -> Result:
        """Correct typed text, read as taps on the centres of its keys."""
        return self.decode(self.keyboard.strokes(text), context, nbest)

    def decode_utterance(self, utterance: Utterance, nbest: int = 1) -> Result:
        keyboard = self.keyboard_for(utterance)
        candidates = self._candidates(
            keyboard, utterance.ordered_strokes, utterance.context or "", nbest
        )
        return Result(candidates, utterance.id, self._models)

    def decode_batch(self, utterances: Iterable[Utterance], nbest: int = 1) -> Iterator[Result]:
        """Decode lazily and in order. No result depends on another utterance."""
        return (self.decode_utterance(utterance, nbest) for utterance in utterances)

    def decode_all(self, utterances: Iterable[Utterance], nbest: int = 1) -> list[Result]:
        """What `decode_batch` yields, but quicker: all are read before any is searched."""
        if nbest != 1 or self._rejoin:
            return list(self.decode_batch(utterances, nbest))
        openings = []

        def searches() -> Iterator[tuple[_native.Typing, int, Sequence[Stroke], Spell]]:
            for utterance in utterances:
                keyboard = self.keyboard_for(utterance)
                state, sentence_start = history(self.model, utterance.context or "")
                openings.append((utterance.id, sentence_start))
                yield self._typing(keyboard), state, utterance.ordered_strokes, keyboard.spell

        paths = _native.best_paths(searches(), self.words.vocabulary())
        return [
            Result([self._written(path, sentence_start)], name, self._models)
            for path, (name, sentence_start) in zip(paths, openings, strict=True)
        ]

    def stream(self, context: str = "") -> "Stream":
        """Live typing after `context`. A stream is for one typist, and one thread at a time."""
        from keyfst.decoder.stream import Stream

        return Stream(self, context)

    def lattice(self, strokes: Sequence[Stroke], context: str = "") -> Lattice:
        typing = self._typing(self.keyboard)
        typing.restart(history(self.model, context)[0], self.words.vocabulary())
        typing.feed(in_order(strokes), self.keyboard.spell)
        return Lattice.from_native(typing.lattice())

    def keyboard_for(self, utterance: Utterance) -> Keyboard:
        """The layout that an utterance names is a file beside its log, or a bundled one."""
        if self._layout_is_fixed or not utterance.layout:
            return self.keyboard
        key = utterance.layout, utterance.place[0]
        if key not in self._named_keyboards:
            self._named_keyboards[key] = self._keyboard(layout_of(utterance))
        return self._named_keyboards[key]

    def _keyboard(self, layout: Layout) -> Keyboard:
        # The heuristic can only rejoin a swipe that may be read as two words.
        # That is rarer than a missed space bar, and the boost must not make it cheap.
        price = 1.5 * self.parameters.taps.omitted_space.cost + self.parameters.words.rejoin_boost
        word_break = price if self._rejoin else math.inf
        return Keyboard(self.model, layout, self.parameters, word_break)

    def new_typing(self, keyboard: Keyboard, literal_only: bool = False) -> _native.Typing:
        return _native.Typing(self.model.vocabulary, keyboard.native, self._options[literal_only])

    def _typing(self, keyboard: Keyboard, literal_only: bool = False) -> _native.Typing:
        """Each thread reuses its searches, so that their memory is allocated once."""
        searches, key = self._local.searches, (keyboard, literal_only)
        if key not in searches:
            searches[key] = self.new_typing(keyboard, literal_only)
        return searches[key]

    def _candidates(
        self,
        keyboard: Keyboard,
        strokes: Sequence[Stroke],
        context: str,
        nbest: int,
        literal_only: bool = False,
    ) -> list[Candidate]:
        check_nbest(nbest)
        state, sentence_start = history(self.model, context)
        typing = self._typing(keyboard, literal_only)
        typing.restart(state, self.words.vocabulary())
        leaders = []
        if self._rejoin and not literal_only:
            boost, nouns = self.parameters.words.rejoin_boost, self.model.language.capital_nouns
            leaders.append(feed_and_rejoin(typing, strokes, keyboard.spell, boost, nouns))
        else:
            typing.feed(strokes, keyboard.spell)
        write = partial(self._written, sentence_start=sentence_start)
        candidates = distinct_candidates(typing, nbest, write, leaders)
        if nbest > 1:
            literal = self._candidates(keyboard, strokes, context, 1, literal_only=True)[0]
            if all(literal.text.lower() != candidate.text.lower() for candidate in candidates):
                kept = [*candidates[1 : nbest - 1], literal]
                candidates[1:] = sorted(kept, key=lambda candidate: candidate.cost)
        return candidates

    def _written(self, path: Path, sentence_start: bool) -> Candidate:
        return self.writer.candidate(self.words.unblocked(path), sentence_start)


def distinct_candidates(
    typing: _native.Typing,
    limit: int,
    write: Callable[[Path], Candidate],
    leaders: Sequence[Path] = (),
) -> list[Candidate]:
    """The best distinct texts. Paths that the search keeps apart may well be written alike."""
    found: dict[str, Candidate] = {}
    seen = 0
    for asked in (limit, 3 * limit, 9 * limit, 81 * limit):
        paths = [*leaders, *typing.candidates(asked)]
        for candidate in map(write, paths[seen:]):
            found.setdefault(candidate.text, candidate)
            if len(found) == limit:
                return list(found.values())
        if (seen := len(paths)) < asked:
            break
    return list(found.values())
