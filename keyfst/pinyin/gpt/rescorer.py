"""The two ways to convert with a GPT: through the first pass's lattice, and the paper's."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from keyfst import files
from keyfst._native import Kind, Path, Piece
from keyfst.model import Model
from keyfst.pinyin.characters import Characters
from keyfst.pinyin.gpt.acceptor import Acceptor
from keyfst.pinyin.gpt.checkpoint import load_checkpoint
from keyfst.pinyin.gpt.network import Network
from keyfst.pinyin.gpt.predictor import CharacterScorer, Predictor
from keyfst.pinyin.gpt.search import Found, Plan, search
from keyfst.pinyin.graph import Graph
from keyfst.results import Candidate, Lattice

LATTICE_PLAN = Plan(
    gpt_weight=0.53,
    lattice_weight=0.52,
    lookahead_weight=0.8,
    width=24,
    evaluations=4,
    beam=9.0,
    memory=2,
    context_size=32,
)
PAPER_PLAN = Plan(
    gpt_weight=1,
    lattice_weight=0,
    lookahead_weight=0,
    width=16,
    evaluations=16,
    beam=float("inf"),
    memory=128,
    context_size=128,
)
LATTICE_BEAM = 12.0
# Tokens that the GPT may read for one input. A short input gets more for each character.
BUDGET = 70


class Rescorer:
    def __init__(self, checkpoint: files.StrPath, model: Model, threads: int = 1) -> None:
        self._characters = Characters(model)
        self._scorer = CharacterScorer(
            Network(load_checkpoint(checkpoint), threads), self._characters
        )
        self.name = self._scorer.network.name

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
        units, kinds = lattice.unit.data, lattice.kind.data
        firsts, lasts = lattice.position[lattice.source].data, lattice.position[lattice.target].data

        def text_of(arc: int) -> str:
            if units[arc] >= 0:
                return unit_text(units[arc])
            return (
                "".join(graph.copies[firsts[arc] : lasts[arc]]).strip()
                if kinds[arc] != Kind.BLANK
                else ""
            )

        syllables: Sequence[str | None] = ()
        if self._scorer.vocabulary.habits.style != "plain":
            syllables = [self._characters.usual(character) for character in first_best]
            if graph.syllables and not (
                graph.abbreviated and not self._scorer.vocabulary.habits.abbreviated
            ):
                syllables = graph.syllables
        evaluations = max(LATTICE_PLAN.evaluations, BUDGET // max(len(first_best), 1))
        plan = replace(
            LATTICE_PLAN, width=max(LATTICE_PLAN.width, min(nbest, 100)), evaluations=evaluations
        )
        # The GPT shares in the language's cost alone: what was typed counts in full.
        acceptor = Acceptor.of_lattice(lattice, text_of, LATTICE_BEAM, 1 / plan.lattice_weight)
        candidates: dict[str, Candidate] = {}
        for found in self._search(acceptor, context, syllables, plan)[:nbest]:
            pieces = [
                Piece(text_of(arc) if units[arc] >= 0 else "", kinds[arc], firsts[arc], lasts[arc])
                for arc in found.arcs
            ]
            spatial = float(lattice.spatial[found.arcs].sum())
            candidate = graph.candidate(Path(pieces, spatial, found.cost - spatial))
            candidates.setdefault(candidate.text, candidate)
        return list(candidates.values())

    def convert_alone(self, graph: Graph, context: str, nbest: int) -> list[Candidate]:
        """The paper's method: at each step, any character that matches the pinyin."""
        choices: list[str] = []
        for syllable, typed in zip(graph.syllables, graph.copies, strict=True):
            matching = self._characters.matching(syllable, graph.abbreviated)
            known = "".join(
                c for c in matching if self._scorer.token_of.item(ord(c)) != self._scorer.unknown
            )
            choices += [known or matching] if matching else typed
        found = self._search(Acceptor.of_choices(choices), context, graph.syllables, PAPER_PLAN)
        return [Candidate(each.text, 0, each.cost, [], []) for each in found[:nbest]]

    def _search(
        self, acceptor: Acceptor, context: str, syllables: Sequence[str | None], plan: Plan
    ) -> list[Found]:
        predictor = Predictor(
            self._scorer, context, syllables, plan.width, plan.memory, plan.context_size
        )
        return search(acceptor, predictor, plan)
