"""Searches from left to right, a character at a time: of an acceptor, and the paper's."""

import heapq
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter, itemgetter

import msgspec
import numpy as np

from keyfst.pinyin.gpt.acceptor import Acceptor, Arc
from keyfst.pinyin.gpt.echoes import Echoes
from keyfst.pinyin.gpt.predictor import Predictor

STEPS_FOR_A_PREFIX = 4  # On average and at most. Many differ only in how they cut it into words.


@dataclass(frozen=True)
class Plan:
    gpt_weight: float
    lattice_weight: float
    lookahead_weight: float  # Of the lattice's backward costs, which stand in for both scores.
    width: int  # Prefixes kept at each step.
    beam: float  # In nats, between the best and the worst of them.
    evaluations: int  # How many of them may need the GPT.
    evaluation_beam: float  # And how far behind the best those may be.


class Hypothesis(msgspec.Struct, gc=False):
    """A prefix has one for each way to cut it into words."""

    cost: float
    text: str
    rest: str  # Of the word that it has begun.
    junction: int  # Where that word ends.
    arc: Arc | None  # That word.
    before: "Hypothesis | None"  # As it was before that word.

    def arcs(self) -> list[int]:
        """The numbers of its arcs in the lattice."""
        numbers, step = [], self
        while step.arc and step.before:
            numbers.append(step.arc.number)
            step = step.before
        return numbers[::-1]


# One more character: how promising it is, the cost with it, the hypothesis that it extends, its
# word, and what was still unwritten of that word.
Step = tuple[float, float, Hypothesis, Arc, str]


def search(
    acceptor: Acceptor, predictor: Predictor, echoes: Echoes, plan: Plan
) -> list[Hypothesis]:
    """Complete texts, best first."""
    alive, finished = [Hypothesis(0, "", "", 0, None, None)], []
    while True:
        alive = _with_blanks(alive, acceptor, plan)
        finished += [each for each in alive if each.junction == acceptor.end and not each.rest]
        going = [each for each in alive if each.rest or acceptor.words(each.junction)]
        if not going:
            return sorted(finished, key=attrgetter("cost"))
        steps = _steps(going, acceptor, _gpt_costs(going, acceptor, predictor, echoes), plan)
        alive = _taken(steps, acceptor, predictor.memory, plan)


def _with_blanks(alive: list[Hypothesis], acceptor: Acceptor, plan: Plan) -> list[Hypothesis]:
    """These, in their order, and where arcs that write nothing take them."""
    waiting = [(h.junction, h.text) for h in alive if h.junction in acceptor.blanks and not h.rest]
    if not waiting:
        return alive
    best = {(each.text, each.rest, each.junction): each for each in alive}
    heapq.heapify(waiting)  # Junctions are in topological order, so none is left twice.
    while waiting:
        junction, text = heapq.heappop(waiting)
        before = best[text, "", junction]
        for arc in acceptor.blanks[junction]:
            cost, place = before.cost + plan.lattice_weight * arc.cost, (text, "", arc.target)
            if place not in best and arc.target in acceptor.blanks:
                heapq.heappush(waiting, (arc.target, text))
            if place not in best or cost < best[place].cost:
                best[place] = Hypothesis(cost, *place, arc, before)
    return list(best.values())


def _gpt_costs(
    going: list[Hypothesis], acceptor: Acceptor, predictor: Predictor, echoes: Echoes
) -> dict[str, dict[str, float]]:
    """After each of their texts, the cost of every character that may come next."""
    junctions = {each.junction for each in going if not each.rest}
    following = {arc.text[0] for junction in junctions for arc in acceptor.words(junction)}
    characters = "".join(sorted(following | {each.rest[:1] for each in going}))
    prefixes = list(dict.fromkeys(each.text for each in going))
    rows, costs = predictor.costs(prefixes, characters)
    tables = [dict(zip(characters, row, strict=True)) for row in costs.tolist()]
    for row, prefix in dict(zip(rows, prefixes, strict=True)).items():
        echoes.lower(tables[row], prefix)
    return {prefix: tables[row] for prefix, row in zip(prefixes, rows, strict=True)}


def _steps(
    going: list[Hypothesis], acceptor: Acceptor, costs: dict[str, dict[str, float]], plan: Plan
) -> list[Step]:
    """Those within the beam, the most promising first."""
    gpt_weight, lattice_weight = plan.gpt_weight, plan.lattice_weight
    lookahead = plan.lookahead_weight
    steps: list[Step] = []
    limit = math.inf
    for each in going:
        paid, gpt = each.cost, costs[each.text]
        if each.rest and each.arc:
            cost = paid + gpt_weight * gpt[each.rest[0]]
            steps.append((cost + lookahead * each.arc.ahead, cost, each, each.arc, each.rest))
        else:
            for arc in acceptor.words(each.junction):
                cost = paid + gpt_weight * gpt[arc.text[0]] + lattice_weight * arc.cost
                if (promise := cost + lookahead * arc.ahead) <= limit:
                    steps.append((promise, cost, each, arc, arc.text))
        limit = min(limit, steps[-1][0] + plan.beam)
    steps.sort(key=itemgetter(0))
    limit = steps[0][0] + plan.beam
    return [step for step in steps[: STEPS_FOR_A_PREFIX * plan.width] if step[0] <= limit]


def _taken(steps: list[Step], acceptor: Acceptor, memory: int, plan: Plan) -> list[Hypothesis]:
    """The best steps, as far as there is room for their texts, and the GPT can be afforded."""
    texts: set[str] = set()
    endings: set[str] = set()
    taken: dict[tuple[str, str, int], Hypothesis] = {}
    for promise, cost, before, arc, unwritten in steps:
        text, rest = before.text + unwritten[0], unwritten[1:]
        if text not in texts and len(texts) >= plan.width:
            continue
        if (rest or acceptor.unfinished[arc.target]) and text[-memory:] not in endings:
            if len(endings) >= plan.evaluations or promise > steps[0][0] + plan.evaluation_beam:
                continue
            endings.add(text[-memory:])
        texts.add(text)
        if (place := (text, rest, arc.target)) not in taken:
            taken[place] = Hypothesis(cost, *place, arc, before.before if before.rest else before)
    return list(taken.values())


def search_alone(
    choices: Sequence[str], predictor: Predictor, width: int
) -> Iterator[tuple[str, float]]:
    """The paper's beam search: texts of one character from each string, best first, with costs."""
    texts, totals = [""], np.zeros(1)
    for characters in choices:
        rows, costs = predictor.costs(texts, characters)
        extended = (totals[:, None] + costs[rows]).ravel()
        best = np.argsort(extended, kind="stable")[:width]
        pairs = (divmod(at, len(characters)) for at in best.tolist())
        texts, totals = [texts[text] + characters[added] for text, added in pairs], extended[best]
    return zip(texts, totals.tolist(), strict=True)
