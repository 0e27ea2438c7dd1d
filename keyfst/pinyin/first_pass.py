"""The search of a graph with the model's n-grams: how wide it is, and what it must not miss."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, cast

from keyfst import _native
from keyfst._native import NONE, Edges, GraphBeam, GraphTask, Mixture, Path, last_word
from keyfst.decoder.touch import check_beam
from keyfst.model import Model
from keyfst.pinyin.context import ending
from keyfst.pinyin.graph import Graph
from keyfst.pinyin.listing import with_characters
from keyfst.pinyin.phrases import PersonalPhrases
from keyfst.results import Candidate, check_nbest

DEFAULT_BEAM, DEFAULT_CANDIDATES = 8.5, 10
RETRY_BEAM = 5.0  # Added for a second search, if the first found no reading, or too few.
FEW = 5  # Readings, of letters that are not plainly syllables. A Latin word may hide the rest.
# For full and for abbreviated pinyin. The GPT knows characters better, is itself too fond of the
# common ones, and has echoes of its own.
MIXTURE = Mixture(0.72, 0.23, 0.44, echoes=1), Mixture(0.78, 0.18, 0.38, each_word=0.4, echoes=1.5)
RESCORED_MIXTURE = Mixture(0.72, 0.0, 0.3), Mixture(0.72, 0.0, 0.25)
WORD_BEAM = 14.0  # Wide enough to find any word that has the reading.


class Limits(NamedTuple):
    """At the default beam. `GraphBeam`, in native/search/graph_search.h, says what each is."""

    longest_detour: float
    spans: float
    lookups: float
    width: float
    junctions: int
    mixing: float


USUAL = Limits(10, 11, 10, 10, 20, 10)
# Most typing is whole syllables, and a long run of them has plenty of rivals close to the best.
PLAIN, PLAIN_AND_LONG = Limits(10, 10, 8, 8.5, 14, 10.5), Limits(10, 9, 7.5, 7, 12, 7)
LONG = 28  # In letters.
ABBREVIATED = Limits(10, 9.5, 7, 6, 20, 6)  # Initials leave far more readings within a beam.
# The GPT needs more to choose from, for full and for abbreviated pinyin.
RESCORED = Limits(11, 12, 9.5, 9.5, 36, 12), Limits(10, 10.5, 8, 7.5, 40, 10)
EVERYTHING = GraphBeam(math.inf, math.inf, math.inf, math.inf, NONE, math.inf)
WHOLE_WORDS = GraphBeam(WORD_BEAM, WORD_BEAM, WORD_BEAM, WORD_BEAM, 1, WORD_BEAM)


def _limits(graph: Graph, rescored: bool) -> Limits:
    if rescored:
        return RESCORED[graph.abbreviated]
    if graph.plain:
        return PLAIN if len(graph.copies) < LONG else PLAIN_AND_LONG
    return ABBREVIATED if graph.abbreviated else USUAL


@lru_cache(64)
def _beam(limits: Limits, beam: float, nbest: int) -> GraphBeam:
    widening = beam - DEFAULT_BEAM + max(math.log(check_nbest(nbest) / DEFAULT_CANDIDATES), 0)
    detour, spans, lookups, width, _, mixing = (max(each + widening, beam / 2) for each in limits)
    junctions = max(int(limits.junctions * (width / limits.width) ** 2), nbest)
    return GraphBeam(detour, spans, lookups, width, junctions, mixing)


class FirstPass:
    def __init__(self, model: Model, words: PersonalPhrases, beam: float) -> None:
        self._model, self._words, self.beam = model, words, check_beam(beam)
        self._searcher = _native.GraphSearcher(model.native)

    def candidates(self, graph: Graph, context: str, nbest: int) -> list[Candidate]:
        return self.candidates_of([(graph, context)], nbest)[0]

    def candidates_of(
        self, inputs: Sequence[tuple[Graph, str]], nbest: int
    ) -> list[list[Candidate]]:
        """For each graph after its context. All are searched at once, without the interpreter."""
        tasks = tuple([self._task(graph, context, nbest) for graph, context in inputs])
        found = self._searcher.best(self._words.vocabulary(), tasks, nbest, Candidate)
        for at, (graph, context) in enumerate(inputs):
            if len(found[at]) < (1 if graph.plain or graph.syllables else min(nbest, FEW)):
                found[at] = self._retried(graph, context, nbest).candidates(nbest)
        return [_written(graph, each) for (graph, _), each in zip(inputs, found, strict=True)]

    def with_characters(
        self, listed: list[Candidate], graph: Graph, context: str, nbest: int
    ) -> list[Candidate]:
        """For a lone syllable, no beam hides a character, and no longer syllable comes first."""
        if not graph.syllable:
            return listed
        edges = Edges([(0, len(graph.copies), 0, graph.syllable, NONE)])
        task = self._task_of(edges, graph, context, EVERYTHING)
        [found] = self._searcher.best(self._words.vocabulary(), (task,), nbest, Candidate)
        return with_characters(listed, _written(graph, found), nbest)

    def well_read(self, listed: list[Candidate], graph: Graph) -> list[Candidate]:
        """A lone word's characters may have been read as the word never is: 音乐 for yin le."""
        if not graph.is_short or graph.abbreviated:
            return listed
        suspects = {c.text for c in listed if len(c._pieces) > 1 and self._is_word(c)}
        if suspects:
            searched = self._run(self._task_of(graph.edges, graph, "", WHOLE_WORDS))
            suspects -= {p.text for _, _, path in searched.words(WORD_BEAM) for p in path.pieces}
        return [candidate for candidate in listed if candidate.text not in suspects]

    def _is_word(self, candidate: Candidate) -> bool:
        return last_word(self._model.native, candidate.text)[1] == len(candidate.text) > 1

    def search(
        self, graph: Graph, context: str, nbest: int, rescored: bool = False
    ) -> _native.SearchedGraph:
        searched = self._run(self._task(graph, context, nbest, rescored))
        return searched if searched.has_path else self._retried(graph, context, nbest, rescored)

    def _retried(
        self, graph: Graph, context: str, nbest: int, rescored: bool = False
    ) -> _native.SearchedGraph:
        """The start of a long word may prune every rival, and then not be what was typed."""
        beam = _beam(_limits(graph, rescored), self.beam + RETRY_BEAM, nbest)
        return self._run(self._task_of(graph.with_last_resorts(), graph, context, beam, rescored))

    def _run(self, task: GraphTask) -> _native.SearchedGraph:
        return self._searcher.search(self._words.vocabulary(), task)

    def _task(self, graph: Graph, context: str, nbest: int, rescored: bool = False) -> GraphTask:
        beam = _beam(_limits(graph, rescored), self.beam, nbest)
        return self._task_of(graph.edges, graph, context, beam, rescored)

    def _task_of(
        self, edges: Edges, graph: Graph, context: str, beam: GraphBeam, rescored: bool = False
    ) -> GraphTask:
        if not (context or graph.is_short):
            context = "，"  # A lone word may belong anywhere, but more is likely to start a clause.
        state, before = ending(self._model, context)
        mixture = (RESCORED_MIXTURE if rescored else MIXTURE)[graph.abbreviated]
        return GraphTask(edges, len(graph.copies), beam, state, before, mixture, graph.counted_ends)


def _written(graph: Graph, found: list[Candidate] | list[Path]) -> list[Candidate]:
    """The search has written its readings already, unless some copy the input."""
    if found and isinstance(found[0], Candidate):
        return found
    distinct: dict[str, Candidate] = {}
    for candidate in map(graph.candidate, cast(list[Path], found)):
        distinct.setdefault(candidate.text, candidate)
    return list(distinct.values())
