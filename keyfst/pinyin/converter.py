"""From pinyin to Chinese."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING

from keyfst import _native, files
from keyfst.decoder.decoder import check_beam, check_nbest
from keyfst.decoder.results import Candidate, Lattice, Result
from keyfst.errors import InputError
from keyfst.model import Model
from keyfst.pinyin.cases import Case
from keyfst.pinyin.context import history
from keyfst.pinyin.graph import Graph, fold, syllable_graph, typed_graph
from keyfst.pinyin.phrases import PersonalPhrases
from keyfst.pinyin.spelling import LONGEST, Spellings

if TYPE_CHECKING:
    from keyfst.decoder.dictionary import UserDictionary
    from keyfst.pinyin.stream import PinyinStream

DEFAULT_BEAM, DEFAULT_CANDIDATES = 8.5, 10
# Added to the beam: for typed input, with its slips; for the GPT, by whether it is abbreviated.
TYPED_BEAM, RESCORED_BEAM = 2.5, (3.5, 1.5)
TOKENS, JUNCTIONS = 150, 8
LEADING_SYLLABLES = 4
RESCORED_JUNCTIONS = 36
BUNDLED_GPT = "zh-gpt"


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
        shuangpin: "xiaohe" or "microsoft", if syllables are typed as two keys.
        beam: In nats. Wider is slower and more accurate.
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
    ) -> None:
        self.model = Model.of(model)
        if self.model.language.spaced:
            raise InputError(
                "this is a keyboard model; use zh, or one from `keyfst pinyin build`",
                self.model.path,
            )
        self.spellings = Spellings(self.model.info.symbols, fuzzy, shuangpin)
        self.words = PersonalPhrases(self.model, dictionary)
        self._beam = check_beam(beam)
        self.models: tuple[str, ...] = (self.model.name,)
        self._rescorer, self._gpt_alone = None, gpt_alone
        if gpt is None:
            gpt = (
                BUNDLED_GPT
                if gpt_alone or all(map(find_spec, ("onnxruntime", "onnx", "safetensors")))
                else "none"
            )
        if gpt != "none":
            from keyfst.pinyin.gpt.rescorer import Rescorer

            self._rescorer = Rescorer(gpt, self.model, threads)
            self.models = (*(() if gpt_alone else self.models), self._rescorer.name)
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
        )

    def __reduce__(self) -> tuple[Callable[[], "Converter"], tuple[()]]:
        return self._remake, ()

    def convert(self, pinyin: str, context: str = "", nbest: int = DEFAULT_CANDIDATES) -> Result:
        """Convert typed pinyin: full, abbreviated or mixed, with or without spaces."""
        return self.convert_graph(typed_graph(pinyin, self.spellings, self.model), context, nbest)

    def convert_case(
        self, case: Case, nbest: int = DEFAULT_CANDIDATES, abbreviate: bool = False
    ) -> Result:
        graph = syllable_graph(case.pinyin, self.spellings, self.model, abbreviate)
        result = self.convert_graph(graph, case.context or "", nbest)
        result.id = case.id
        return result

    def convert_batch(
        self,
        inputs: Iterable[Case | str],
        nbest: int = DEFAULT_CANDIDATES,
        abbreviate: bool = False,
    ) -> Iterator[Result]:
        """Convert cases, or typed pinyin, lazily and in order."""
        for item in inputs:
            yield (
                self.convert(item, nbest=nbest)
                if isinstance(item, str)
                else self.convert_case(item, nbest, abbreviate)
            )

    def stream(self, context: str = "") -> "PinyinStream":
        """Live typing after `context`. A stream is for one typist, and one thread at a time."""
        from keyfst.pinyin.stream import PinyinStream

        return PinyinStream(self, context)

    def leading(self, pinyin: str, context: str = "", nbest: int = 5) -> list[tuple[str, int]]:
        """Texts for a leading part of `pinyin`, longest first, and how much of it each takes."""
        letters, ends = fold(pinyin), {0}
        for _ in range(LEADING_SYLLABLES):
            ends |= {
                len(letters) - len(letters[end:].lstrip("' "))
                for start in ends
                for end in range(start + 1, min(start + LONGEST, len(letters)) + 1)
                if letters[start:end] in self.spellings.complete
                or letters[start:end] in self.spellings.initials
            }
        whole = self._first_pass(typed_graph(pinyin, self.spellings, self.model), context, 1)[0]
        ends = {
            end for end in ends - {0} if self._cuts_cleanly(pinyin, end, len(whole.text), context)
        }
        found: dict[str, int] = {}
        for end in sorted(ends, reverse=True):
            part = typed_graph(pinyin[:end] + "'", self.spellings, self.model)
            for candidate in self._first_pass(part, context, nbest):
                found.setdefault(candidate.text, end)
        return [(text, end) for text, end in found.items() if not self.words.is_blocked(text)]

    def _cuts_cleanly(self, pinyin: str, at: int, characters: int, context: str) -> bool:
        """Whether a cut here leaves the number of syllables as it was."""
        cut = typed_graph(f"{pinyin[:at]}'{pinyin[at:]}", self.spellings, self.model)
        return len(self._first_pass(cut, context, 1)[0].text) == characters

    def lattice(self, pinyin: str, context: str = "") -> Lattice:
        graph = typed_graph(pinyin, self.spellings, self.model)
        return Lattice.from_native(self._search(graph, context, DEFAULT_CANDIDATES).lattice())

    def convert_graph(self, graph: Graph, context: str, nbest: int) -> Result:
        if self._rescorer is None:
            candidates = self._first_pass(graph, context, nbest)
        elif self._gpt_alone:
            if len(graph.syllables) != len(graph.copies):
                raise InputError("the paper's method takes cases, with one syllable in each token")
            candidates = self._rescorer.convert_alone(graph, context, check_nbest(nbest))
        else:
            searched = self._search(graph, context, nbest, rescored=True)
            first_best = graph.candidate(searched.candidates(1)[0]).text
            candidates = self._rescorer.rescore(
                Lattice.from_native(searched.lattice()),
                graph,
                context,
                first_best,
                nbest,
                self.words.text,
            )
        if self.words.blocked:
            allowed = [
                candidate for candidate in candidates if not self.words.is_blocked(candidate.text)
            ]
            candidates = allowed or [Candidate("".join(graph.copies).strip(), 0, 0, [], [])]
        return Result(candidates, None, self.models)

    def _search(
        self, graph: Graph, context: str, nbest: int, rescored: bool = False
    ) -> _native.SearchedGraph:
        width = self._beam + max(math.log(check_nbest(nbest) / DEFAULT_CANDIDATES), 0)
        if rescored:
            width += RESCORED_BEAM[graph.abbreviated]
        elif not graph.syllables:
            width += TYPED_BEAM
        widening = (min(width, 1e3) / DEFAULT_BEAM) ** 2
        junctions = max(int(JUNCTIONS * widening), nbest, RESCORED_JUNCTIONS * rescored)
        beam = _native.Beam(width, 1 + int(TOKENS * widening), junctions)
        state = history(self.model, context)
        return _native.SearchedGraph(
            self.words.vocabulary(), beam, state, graph.edges, len(graph.copies)
        )

    def _first_pass(self, graph: Graph, context: str, nbest: int) -> list[Candidate]:
        candidates = map(graph.candidate, self._search(graph, context, nbest).candidates(nbest))
        found: dict[str, Candidate] = {}
        for candidate in candidates:
            found.setdefault(candidate.text, candidate)
        return list(found.values())
