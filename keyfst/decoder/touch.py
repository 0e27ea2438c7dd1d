"""What every decoder of touches has, whether they spell words or pinyin."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar

from keyfst import files
from keyfst.decoder.keyboard import Keyboard
from keyfst.errors import InputError
from keyfst.logs import Stroke, Utterance
from keyfst.logs.layouts import layout_of
from keyfst.logs.order import in_order
from keyfst.model import Model
from keyfst.results import Candidate, Lattice, Result, check_nbest
from keyfst.spatial.layout import Layout
from keyfst.spatial.parameters import Parameters

if TYPE_CHECKING:
    from keyfst.editor.dictionary import UserDictionary
    from keyfst.editor.reader import Reader
    from keyfst.editor.stream import Stream
    from keyfst.rescore import Rescorer, Scorer
    from keyfst.rescore.readings import Readings

DEFAULT_BEAM = 12.0
WIDEST_BEAM = 40.0  # A wider one would find nothing more.
RESCORED_AT_ONCE = 32  # Utterances.


def check_beam(beam: float) -> float:
    if not beam > 0:
        raise InputError("the beam must be above 0 nats; try 12")
    return min(beam, WIDEST_BEAM)


class TouchDecoder(ABC):
    """Threads may share a decoder.

    Args:
        model: A bundled model's name, a model file, or a loaded model.
        layout: A bundled layout's name, or a file. By default, the layout that each utterance
            names, or else the language's usual one.
        spatial: A file written by `keyfst fit`.
        beam: In nats. Wider is slower and more accurate.
        dictionary: Personal words to offer, and words to block.
        second: Another model, whose commonest words are offered too.
        rejoin: Apply the paper's heuristic for compounds, which is meant for whole-word models.
        rescore: A second pass for whole utterances: a Hugging Face model's name or folder, an ARPA
            or KenLM file, or a `keyfst.rescore.Scorer`.
    """

    spaced: ClassVar[bool]  # Whether this decoder's models put spaces between words.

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
        rescore: "files.StrPath | Scorer | Rescorer | None" = None,
    ) -> None:
        self.model = Model.of(model)
        other = None if second is None else Model.of(second)
        for given in filter(None, (self.model, other)):
            if given.language.spaced != self.spaced:
                cure = "pinyin models go with keyfst.pinyin.TapDecoder, and others with Decoder"
                raise InputError(f"the wrong kind of model; {cure}", given.path)
        self.beam = check_beam(beam)
        self.parameters = Parameters.load(spatial)
        self.dictionary, self._rejoin = dictionary, rejoin
        self._layout_is_fixed = layout is not None
        self.keyboard = self._keyboard(Layout.load(layout or self.model.layout))
        self._named_keyboards: dict[tuple[str, files.StrPath | None], Keyboard] = {}
        self._models = (self.model.name, *([other.name] if other else []))
        self._set_up(dictionary, other)
        self.rescorer = None if rescore is None else self._load_rescorer(rescore)
        if self.rescorer:
            self._models += (self.rescorer.name,)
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
            rescore=self.rescorer,
        )

    def __reduce__(self) -> tuple[Callable[[], "TouchDecoder"], tuple[()]]:
        return self._remake, ()

    def varied(self, **changes: Any) -> "TouchDecoder":
        """Another decoder, with some of the keyword arguments changed."""
        return self._remake(**changes)

    def decode(self, strokes: Sequence[Stroke], context: str = "", nbest: int = 1) -> Result:
        """Decode one utterance."""
        candidates = self._final(self.keyboard, in_order(strokes), context, check_nbest(nbest))
        return Result(candidates, None, self._models)

    def correct(self, text: str, context: str = "", nbest: int = 1) -> Result:
        """Correct typed text, read as taps on the centres of its keys."""
        return self.decode(self.keyboard.strokes(text), context, nbest)

    def decode_utterance(self, utterance: Utterance, nbest: int = 1) -> Result:
        keyboard, context = self.keyboard_for(utterance), utterance.context or ""
        candidates = self._final(keyboard, utterance.ordered_strokes, context, check_nbest(nbest))
        return Result(candidates, utterance.id, self._models)

    def decode_batch(self, utterances: Iterable[Utterance], nbest: int = 1) -> Iterator[Result]:
        """Decode lazily and in order. No result depends on another utterance."""
        return (self.decode_utterance(utterance, nbest) for utterance in utterances)

    def decode_all(self, utterances: Iterable[Utterance], nbest: int = 1) -> list[Result]:
        """What `decode_batch` yields, but it may be quicker."""
        if not self.rescorer:
            return list(self.decode_batch(utterances, nbest))
        check_nbest(nbest)
        results = []
        for batch in files.chunked(utterances, RESCORED_AT_ONCE, lambda _: 1):
            chosen = self.rescorer.choose([self.readings(each, nbest) for each in batch], nbest)
            for utterance, candidates in zip(batch, chosen, strict=True):
                results.append(Result(candidates, utterance.id, self._models))
        return results

    def readings(self, utterance: Utterance, nbest: int = 1) -> "Readings":
        """What a second pass would choose among."""
        keyboard, context = self.keyboard_for(utterance), utterance.context or ""
        return self._readings(keyboard, utterance.ordered_strokes, context, nbest)

    def stream(self, context: str = "") -> "Stream":
        """Live typing after `context`. A stream is for one typist, and one thread at a time."""
        from keyfst.editor.stream import Stream

        return Stream(self._reader(), context)

    def lattice(self, strokes: Sequence[Stroke], context: str = "") -> Lattice:
        """The first pass's readings of one utterance."""
        return self._lattice(self.keyboard, in_order(strokes), context)

    def utterance_lattice(self, utterance: Utterance) -> Lattice:
        keyboard, context = self.keyboard_for(utterance), utterance.context or ""
        return self._lattice(keyboard, utterance.ordered_strokes, context)

    def keyboard_for(self, utterance: Utterance) -> Keyboard:
        """The layout that an utterance names is beside its log, the model's, or a bundled one."""
        if self._layout_is_fixed or not utterance.layout:
            return self.keyboard
        key = utterance.layout, utterance.place[0]
        if key not in self._named_keyboards:
            self._named_keyboards[key] = self._keyboard(
                layout_of(utterance, self.model.info.layout)
            )
        return self._named_keyboards[key]

    def _keyboard(self, layout: Layout) -> Keyboard:
        # The heuristic can only rejoin a swipe that may be read as two words.
        # That is rarer than a missed space bar, and the boost must not make it cheap.
        price = 1.5 * self.parameters.taps.omitted_space.cost + self.parameters.words.rejoin_boost
        word_break = price if self._rejoin else math.inf
        return Keyboard(self.model, layout, self.parameters, word_break)

    def _load_rescorer(self, source: "files.StrPath | Scorer | Rescorer") -> "Rescorer":
        from keyfst.rescore import Rescorer

        return Rescorer.of(source, self.parameters.rescorers)

    def _final(
        self, keyboard: Keyboard, strokes: Sequence[Stroke], context: str, nbest: int
    ) -> list[Candidate]:
        if not self.rescorer:
            return self._candidates(keyboard, strokes, context, nbest)
        return self.rescorer.choose([self._readings(keyboard, strokes, context, nbest)], nbest)[0]

    @abstractmethod
    def _readings(
        self, keyboard: Keyboard, strokes: Sequence[Stroke], context: str, nbest: int
    ) -> "Readings": ...

    @abstractmethod
    def _lattice(self, keyboard: Keyboard, strokes: Sequence[Stroke], context: str) -> Lattice: ...

    @abstractmethod
    def _set_up(self, dictionary: "UserDictionary | None", second: Model | None) -> None: ...

    @abstractmethod
    def _reader(self) -> "Reader": ...

    @abstractmethod
    def _candidates(
        self, keyboard: Keyboard, strokes: Sequence[Stroke], context: str, nbest: int
    ) -> list[Candidate]: ...
