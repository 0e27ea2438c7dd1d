"""Taps and swipes straight to Chinese: the spatial model and the conversion meet in one search."""

from collections.abc import Collection, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from keyfst import files
from keyfst.decoder.keyboard import Keyboard
from keyfst.decoder.touch import DEFAULT_BEAM, TouchDecoder
from keyfst.logs import Stroke
from keyfst.model import Model
from keyfst.pinyin import converter, first_pass
from keyfst.pinyin.live import PinyinReader
from keyfst.pinyin.pressed import PressGraph
from keyfst.results import Candidate, Lattice, Result, check_nbest
from keyfst.spatial.layout import Layout

if TYPE_CHECKING:
    from keyfst.editor.dictionary import UserDictionary
    from keyfst.rescore import Rescorer, Scorer
    from keyfst.rescore.readings import Readings

BEAM_SHARE = first_pass.DEFAULT_BEAM / DEFAULT_BEAM  # So that the two defaults are the same.


class TapDecoder(TouchDecoder):
    """Decodes taps and swipes that spell pinyin, on any layout.

    It takes `Decoder`'s arguments, with a pinyin model, and `Converter`'s `gpt`, `fuzzy` and
    `shuangpin`.
    """

    spaced = False

    def __init__(
        self,
        model: files.StrPath | Model = "zh",
        layout: files.StrPath | Layout | None = None,
        *,
        gpt: files.StrPath | None = None,
        fuzzy: Collection[str] = (),
        shuangpin: str | None = None,
        **options: Any,
    ) -> None:
        if converter.is_own_gpt(options.get("rescore"), gpt):
            gpt = options.pop("rescore")
        self._habits: dict[str, Any] = {"gpt": gpt, "fuzzy": fuzzy, "shuangpin": shuangpin}
        super().__init__(model, layout, **options)
        self._remake = partial(self._remake, **self._habits)

    def correct(self, text: str, context: str = "", nbest: int = 1) -> Result:
        keyboard = self.keyboard.for_text
        found = self._final(keyboard, keyboard.strokes(text), context, check_nbest(nbest))
        return Result(found, None, self._models)

    def _lattice(self, keyboard: Keyboard, strokes: Sequence[Stroke], context: str) -> Lattice:
        graph = self._graph(keyboard, strokes, context)
        lattice = self.converter.lattice_of(graph, context)
        lattice.position[:] = list(map(graph.position, lattice.position))
        return lattice

    def _readings(
        self, keyboard: Keyboard, strokes: Sequence[Stroke], context: str, nbest: int
    ) -> "Readings":
        return self.converter.readings(self._graph(keyboard, strokes, context), context, nbest)

    def _load_rescorer(self, source: "files.StrPath | Scorer | Rescorer") -> "Rescorer":
        from keyfst.pinyin.second_pass import second_pass

        return second_pass(source, self.model, self.parameters.rescorers)

    def _set_up(self, dictionary: "UserDictionary | None", second: Model | None) -> None:
        self.converter = converter.Converter(
            self.model, dictionary=dictionary, beam=BEAM_SHARE * self.beam, **self._habits
        )
        self._models = self.converter.models

    def _reader(self) -> PinyinReader:
        return PinyinReader(self.converter, self.keyboard)

    def _candidates(
        self, keyboard: Keyboard, strokes: Sequence[Stroke], context: str, nbest: int
    ) -> list[Candidate]:
        graph = self._graph(keyboard, strokes, context)
        return self.converter.convert_graph(graph, context, nbest).candidates

    def _graph(self, keyboard: Keyboard, strokes: Sequence[Stroke], context: str) -> PressGraph:
        return self.converter.pressed.graph(keyboard, keyboard.remaining(strokes), context)
