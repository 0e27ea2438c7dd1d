"""From pinyin to Chinese."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING

from keyfst import files
from keyfst.errors import InputError
from keyfst.model import Model
from keyfst.pinyin.cases import Case, Typed
from keyfst.pinyin.first_pass import DEFAULT_BEAM, DEFAULT_CANDIDATES, FirstPass
from keyfst.pinyin.graph import MAX_CHARACTERS, Graph, checked, syllable_graph
from keyfst.pinyin.listing import joined
from keyfst.pinyin.phrases import PersonalPhrases
from keyfst.pinyin.pressed import PressGraphMaker
from keyfst.pinyin.runs import stretches
from keyfst.pinyin.spelling import Spellings
from keyfst.pinyin.typed import GraphMaker
from keyfst.results import Candidate, Lattice, Result, WordArc, check_nbest

if TYPE_CHECKING:
    from keyfst.editor.dictionary import UserDictionary
    from keyfst.editor.stream import Stream
    from keyfst.rescore import Rescorer as SecondPass
    from keyfst.rescore import Scorer
    from keyfst.rescore.readings import Readings
    from keyfst.spatial.layout import Layout

BUNDLED_GPT = "zh-gpt"


def is_own_gpt(rescore: object, gpt: object) -> bool:
    """Whether `rescore` names the bundled GPT, and that is free to search the whole lattice."""
    return rescore == BUNDLED_GPT and gpt in (None, "none", BUNDLED_GPT)


class Converter:
    """Converts pinyin with one model. Threads may share a converter.

    Args:
        model: A bundled model's name, a model file, or a loaded model.
        gpt: A checkpoint's name or folder, or "none". By default the bundled GPT, if the `gpt`
            extra is installed.
        gpt_alone: Use the paper's method, in which the GPT has no first pass to help it.
        threads: For the GPT.
        dictionary: Personal phrases to offer, and words to block.
        fuzzy: Names of fuzzy rules, such as "z/zh". Their readings rank below exact ones.
        shuangpin: "xiaohe", "ziranma" or "microsoft", if syllables are typed as two keys.
        beam: In nats. Wider is slower and more accurate.
        rescore: A further pass, after any GPT: see `keyfst.rescore.Rescorer`.
    """

    def __init__(
        self,
        model: files.StrPath | Model = "zh",
        *,
        gpt: files.StrPath | None = None,
        gpt_alone: bool = False,
        threads: int = 1,
        dictionary: "UserDictionary | None" = None,
        fuzzy: Collection[str] = (),
        shuangpin: str | None = None,
        beam: float = DEFAULT_BEAM,
        rescore: "files.StrPath | Scorer | SecondPass | None" = None,
    ) -> None:
        self.model = Model.of(model)
        if self.model.language.spaced:
            raise InputError(
                "this is a keyboard model; use zh, or one from `keyfst pinyin build`",
                self.model.path,
            )
        self.spellings = Spellings(self.model.info.symbols, fuzzy, shuangpin)
        self._typed = GraphMaker(self.model, self.spellings)
        self.pressed = PressGraphMaker(self.model, self.spellings, self._typed.graph)
        self.words = PersonalPhrases(self.model, dictionary)
        self._first = FirstPass(self.model, self.words, beam)
        self.models: tuple[str, ...] = (self.model.name,)
        self._rescorer, self._gpt_alone = None, gpt_alone
        if is_own_gpt(rescore, gpt):
            gpt, rescore = BUNDLED_GPT, None
        if gpt is None:
            gpt = (
                BUNDLED_GPT
                if gpt_alone or all(map(find_spec, ("onnxruntime", "onnx", "safetensors")))
                else "none"
            )
        if gpt != "none":
            from keyfst.pinyin.gpt.rescorer import Rescorer

            self._rescorer = Rescorer(gpt, self.model, threads, gpt_alone)
            self.models = (*(() if gpt_alone else self.models), self._rescorer.name)
        self.second_pass = None
        if rescore is not None:
            from keyfst.pinyin.second_pass import second_pass

            self.second_pass = second_pass(rescore, self.model)
            self.models += (self.second_pass.name,)
        self._remake = partial(
            Converter,
            self.model,
            gpt=gpt,
            gpt_alone=gpt_alone,
            threads=threads,
            dictionary=dictionary,
            fuzzy=fuzzy,
            shuangpin=shuangpin,
            beam=beam,
            rescore=self.second_pass,
        )

    def __reduce__(self) -> tuple[Callable[[], "Converter"], tuple[()]]:
        return self._remake, ()

    def for_one_typist(self) -> "Converter":
        """For one thread at a time. Its GPT keeps its work from one conversion to the next."""
        own = object.__new__(Converter)  # `copy` would load it all anew.
        vars(own).update(vars(self), _rescorer=self._rescorer and self._rescorer.for_one_typist())
        return own

    def convert(self, pinyin: str, context: str = "", nbest: int = DEFAULT_CANDIDATES) -> Result:
        """Convert typed pinyin: full, abbreviated or mixed, with or without spaces."""
        parts, steps = [], 0
        for stretch in stretches(pinyin, self._typed.semicolon_is_key):
            graph = self._typed.graph(stretch, context)
            result = self.convert_graph(graph, context, nbest)
            parts.append((steps, result.candidates))
            steps, context = steps + len(graph.copies), context[-MAX_CHARACTERS:] + result.text
        return Result(joined(parts, nbest), None, self.models) if len(parts) > 1 else result

    def convert_case(
        self, case: Case, nbest: int = DEFAULT_CANDIDATES, abbreviate: bool = False
    ) -> Result:
        return self.convert_all([case], nbest, abbreviate)[0]

    def convert_batch(
        self,
        inputs: Iterable[Case | Typed | str],
        nbest: int = DEFAULT_CANDIDATES,
        abbreviate: bool = False,
    ) -> Iterator[Result]:
        """Convert cases, or typed pinyin, lazily and in order. Only cases are abbreviated."""
        for item in inputs:
            yield from self.convert_all([item], nbest, abbreviate)

    def convert_all(
        self,
        inputs: Iterable[Case | Typed | str],
        nbest: int = DEFAULT_CANDIDATES,
        abbreviate: bool = False,
    ) -> list[Result]:
        """What `convert_batch` yields, but quicker: all are read before any is searched."""
        items = [Typed(item) if isinstance(item, str) else item for item in inputs]
        graphs = [(self._graph(item, abbreviate), item.context or "") for item in items]
        converted = iter(self._convert_graphs([(g, text) for g, text in graphs if g], nbest))
        results = []
        for item, (graph, context) in zip(items, graphs, strict=True):
            results.append(next(converted) if graph else self.convert(item.pinyin, context, nbest))
            results[-1].id = item.id
        return results

    def stream(self, context: str = "", layout: "files.StrPath | Layout | None" = None) -> "Stream":
        """Live typing after `context`. A stream is for one typist, and one thread at a time."""
        from keyfst.editor.stream import Stream
        from keyfst.pinyin.live import PinyinReader

        return Stream(PinyinReader.on(layout, self), context)

    def leading(self, pinyin: str, context: str = "", nbest: int = 5) -> list[tuple[str, int]]:
        """Texts for a leading part of `pinyin`, longest first, and how much of it each takes."""
        from keyfst.pinyin.conversion import Conversion

        return Conversion(self, self.pressed.typed, checked(pinyin), context).leading(nbest)

    def lattice(self, pinyin: str, context: str = "") -> Lattice:
        return self.lattice_of(self._typed.graph(pinyin, context), context)

    def lattice_of(self, graph: Graph, context: str) -> Lattice:
        searched = self._first.search(graph, context, DEFAULT_CANDIDATES)
        words = [
            WordArc.of(a, b, graph.candidate(path))
            for a, b, path in searched.words(self._first.beam)
        ]
        return Lattice.from_native(searched.lattice(), words)

    def readings(self, graph: Graph, context: str, nbest: int) -> "Readings":
        """What a second pass would choose among."""
        from keyfst.rescore.readings import LISTED, ListedReadings

        found = self._converted(graph, context, max(check_nbest(nbest), LISTED)).candidates
        return ListedReadings(found, context, False, self.words.is_protected)

    def first_pass(self, graph: Graph, context: str, nbest: int) -> list[Candidate]:
        """Without the GPT."""
        depth = self.words.depth(nbest)
        found = self._first.with_characters(
            self._first.candidates(graph, context, depth), graph, context, depth
        )
        return [c for c in self.words.favoured(found) if not self.words.is_blocked(c.text)][:nbest]

    def convert_graph(self, graph: Graph, context: str, nbest: int) -> Result:
        if self.second_pass is None:
            return self._converted(graph, context, nbest)
        [chosen] = self.second_pass.choose([self.readings(graph, context, nbest)], nbest)
        return Result(chosen, None, self.models)

    def _graph(self, item: Case | Typed, abbreviate: bool) -> Graph | None:
        """None for several sentences: each has a graph, whose context is the text before it."""
        if isinstance(item, Case):
            return syllable_graph(item.pinyin, self.spellings, self.model, abbreviate)
        if len(stretches(item.pinyin, self._typed.semicolon_is_key)) > 1:
            return None
        return self._typed.graph(item.pinyin, item.context)

    def _convert_graphs(self, inputs: list[tuple[Graph, str]], nbest: int) -> list[Result]:
        if self._rescorer or self.second_pass or self.words.dictionary is not None:
            return [self.convert_graph(graph, context, nbest) for graph, context in inputs]
        found = self._first.candidates_of(inputs, nbest)
        return [
            self._result(candidates, graph, context, nbest)
            for (graph, context), candidates in zip(inputs, found, strict=True)
        ]

    def _converted(self, graph: Graph, context: str, nbest: int) -> Result:
        depth = self.words.depth(nbest)
        result = self._convert_graph(graph, context, depth)
        if self.words.counts:
            first = self.first_pass(graph, context, depth) if self._rescorer else []
            result.candidates = self.words.favoured(result.candidates, first)[:nbest]
        return result

    def _convert_graph(self, graph: Graph, context: str, nbest: int) -> Result:
        if self._rescorer is None:
            candidates = self._first.candidates(graph, context, nbest)
        elif self._gpt_alone:
            if len(graph.syllables) != len(graph.copies):
                raise InputError("the paper's method takes cases, with one syllable in each token")
            candidates = self._rescorer.convert_alone(graph, context, check_nbest(nbest))
        else:
            searched = self._first.search(graph, context, nbest, rescored=True)
            first_best = graph.candidate(searched.candidates(1)[0]).text
            candidates = self._rescorer.rescore(
                Lattice.from_native(searched.lattice()),
                graph,
                context,
                first_best,
                nbest,
                self.words.text,
            )
        return self._result(candidates, graph, context, nbest)

    def _result(
        self, candidates: list[Candidate], graph: Graph, context: str, nbest: int
    ) -> Result:
        if not self._gpt_alone:
            candidates = self._first.with_characters(candidates, graph, context, nbest)
            candidates = self._first.well_read(candidates, graph) or candidates
        if self.words.blocked:
            allowed = [
                candidate for candidate in candidates if not self.words.is_blocked(candidate.text)
            ]
            candidates = allowed or [Candidate("".join(graph.copies).strip(), 0, 0, [], [])]
        return Result(candidates, None, self.models)
