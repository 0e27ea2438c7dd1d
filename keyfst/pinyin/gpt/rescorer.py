"""The two ways to convert with a GPT: through the first pass's lattice, and the paper's."""

import math
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace
from typing import Self

from keyfst import files
from keyfst._native import Kind, Path, Piece
from keyfst.model import Model
from keyfst.pinyin.characters import Characters
from keyfst.pinyin.first_pass import DEFAULT_CANDIDATES
from keyfst.pinyin.gpt.acceptor import Acceptor
from keyfst.pinyin.gpt.checkpoint import load_checkpoint
from keyfst.pinyin.gpt.echoes import Echoes
from keyfst.pinyin.gpt.network import Network
from keyfst.pinyin.gpt.predictor import REMEMBERED_CONTEXTS, CharacterScorer, Predictor
from keyfst.pinyin.gpt.search import Plan, search, search_alone
from keyfst.pinyin.graph import Graph
from keyfst.results import Candidate, Lattice

LATTICE_PLAN = Plan(
    gpt_weight=0.53,
    lattice_weight=0.52,
    lookahead_weight=0.8,
    width=24,
    beam=9.0,
    evaluations=4,
    evaluation_beam=6.0,
)
MEMORY, CONTEXT = 2, 32  # In characters: see `Predictor`.
PAPER_WIDTH, PAPER_CONTEXT = 16, 128
LATTICE_BEAM = 12.0
FAN_OUT = 2  # The words that may leave one junction, for each prefix of the search's width.
# Tokens that the GPT may read for one input. A short input gets more for each character.
BUDGET = 70


class Rescorer:
    def __init__(
        self, checkpoint: files.StrPath, model: Model, threads: int = 1, alone: bool = False
    ) -> None:
        self._characters = Characters(model)
        self._scorer = CharacterScorer(
            Network(load_checkpoint(checkpoint), threads, exact=alone), self._characters
        )
        self.name, self._trees = self._scorer.network.name, self._scorer.trees()

    def for_one_typist(self) -> Self:
        """One that keeps its work, of which the next letter needs nearly all again."""
        own = copy(self)
        own._trees = self._scorer.trees(REMEMBERED_CONTEXTS)
        return own

    def rescore(
        self,
        lattice: Lattice,
        graph: Graph,
        context: str,
        first_best: str,
        nbest: int,
        unit_text: Callable[[int], str],
    ) -> list[Candidate]:
        """Search the first pass's lattice, whose best text is `first_best`."""
        words: dict[int, str] = {}  # Many arcs have the same unit.
        units, kinds = lattice.unit.data, lattice.kind.data
        firsts, lasts = lattice.position[lattice.source].data, lattice.position[lattice.target].data

        def text_of(arc: int) -> str:
            if (unit := units[arc]) >= 0:
                return words.get(unit) or words.setdefault(unit, unit_text(unit))
            steps = graph.copies[firsts[arc] : lasts[arc]]
            return "" if kinds[arc] == Kind.BLANK else "".join(steps).strip()

        widening = max(math.log(nbest / DEFAULT_CANDIDATES), 0)
        plan = replace(
            LATTICE_PLAN,
            width=max(LATTICE_PLAN.width, min(nbest, 100)),
            beam=LATTICE_PLAN.beam + widening,
            evaluations=max(LATTICE_PLAN.evaluations, BUDGET // max(len(first_best), 1)),
            evaluation_beam=LATTICE_PLAN.evaluation_beam + widening,
        )
        # The GPT shares in the language's cost alone: what was typed counts in full.
        acceptor = Acceptor(
            lattice, text_of, LATTICE_BEAM + widening, FAN_OUT * plan.width, 1 / plan.lattice_weight
        )
        candidates: dict[str, Candidate] = {}
        predictor = Predictor(
            self._scorer, self._trees, context, self._syllables(graph, first_best), MEMORY, CONTEXT
        )
        for found in search(acceptor, predictor, Echoes(context), plan)[:nbest]:
            arcs = found.arcs()
            pieces = [Piece(words.get(units[a], ""), kinds[a], firsts[a], lasts[a]) for a in arcs]
            spatial = sum(map(lattice.spatial.item, arcs), 0.0)
            candidate = graph.candidate(Path(pieces, spatial, found.cost - spatial))
            candidates.setdefault(candidate.text, candidate)
        return list(candidates.values())

    def convert_alone(self, graph: Graph, context: str, nbest: int) -> list[Candidate]:
        """The paper's method: at each step, any character that matches the pinyin."""
        choices: list[str] = []
        number = self._scorer.vocabulary.number
        for syllable, typed in zip(graph.syllables, graph.copies, strict=True):
            matching = self._characters.matching(syllable, graph.abbreviated)
            known = "".join(c for c in matching if number(c) != self._scorer.unknown)
            choices += [known or matching] if matching else typed
        predictor = Predictor(
            self._scorer, self._trees, context, graph.syllables, PAPER_CONTEXT, PAPER_CONTEXT
        )
        found = search_alone(choices, predictor, PAPER_WIDTH)
        return [Candidate(text, 0, cost, [], []) for text, cost in found][:nbest]

    def _syllables(self, graph: Graph, first_best: str) -> Sequence[str | None]:
        """What the model is shown: those that were typed if they will do, or the first pass's."""
        habits = self._scorer.vocabulary.habits
        if not habits.needs_pinyin:
            return ()
        if graph.syllables and (habits.abbreviated or not graph.abbreviated):
            return graph.syllables
        return [self._characters.usual(character) for character in first_best]
