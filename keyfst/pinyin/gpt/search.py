"""A left-to-right beam search of an acceptor, scored by the GPT and the acceptor's own costs."""

from dataclasses import dataclass

import numpy as np

from keyfst.arrays import Array
from keyfst.pinyin.gpt.acceptor import NOTHING, Acceptor
from keyfst.pinyin.gpt.predictor import Predictor


@dataclass(frozen=True)
class Plan:
    gpt_weight: float
    lattice_weight: float
    lookahead_weight: float  # Of the lattice's backward costs, which stand in for both scores.
    width: int  # Prefixes kept at each step.
    evaluations: int  # How many of them may need the GPT.
    beam: float  # In nats, between the best and the worst of them.
    memory: int  # See `Predictor`.
    context_size: int


@dataclass
class Found:
    text: str
    cost: float
    gpt: float
    arcs: list[int]  # Of the lattice.


def search(acceptor: Acceptor, predictor: Predictor, plan: Plan) -> list[Found]:
    """Complete texts, best first. A prefix stands at a state for each way to cut it into words."""
    prefixes, gpt = [""], np.zeros(1)
    prefix, state, paid = np.zeros(1, int), np.zeros(1, int), np.zeros(1)
    trail: list[tuple[Array, Array]] = []  # For each step and hypothesis: its parent, and its arc.
    finished: dict[str, tuple[float, float, int, int]] = {}
    while True:
        for at in np.flatnonzero(state == acceptor.end).tolist():
            text, own = prefixes[prefix[at]], float(gpt[prefix[at]])
            outcome = (
                plan.gpt_weight * own + plan.lattice_weight * float(paid[at]),
                own,
                len(trail),
                at,
            )
            finished[text] = min(outcome, finished.get(text, outcome))
        arcs, parent = acceptor.leaving(state)
        if not len(arcs):
            break
        characters, source = acceptor.character[arcs], prefix[parent]
        next_gpt, next_paid = gpt[source], paid[parent] + acceptor.cost[arcs]
        if (writes := characters != NOTHING).any():
            asked, which = np.unique(source[writes], return_inverse=True)
            next_gpt[writes] += predictor.costs(
                [prefixes[at] for at in asked], which, characters[writes]
            )
        scores = (
            plan.gpt_weight * next_gpt
            + plan.lattice_weight * next_paid
            + plan.lookahead_weight * acceptor.ahead[arcs]
        )

        close = np.flatnonzero(scores <= scores.min() + plan.beam)
        close = close[np.argsort(scores[close], kind="stable")[: 8 * plan.width]]
        last = not acceptor.continues[acceptor.target[arcs[close]]].any()
        numbers: dict[str, int] = {}
        places: dict[tuple[int, int], int] = {}
        endings: set[str] = set()
        firsts = []
        columns = (
            close.tolist(),
            source[close].tolist(),
            characters[close].tolist(),
            acceptor.target[arcs[close]].tolist(),
        )
        for at, before, character, target in zip(*columns, strict=True):
            text = prefixes[before] + (chr(character) if character != NOTHING else "")
            affordable = len(endings) < plan.evaluations or text[-plan.memory :] in endings or last
            if text not in numbers and len(numbers) < plan.width and affordable:
                endings.add(text[-plan.memory :])
                numbers[text] = len(numbers)
                firsts.append(at)
            if text in numbers:
                places.setdefault((numbers[text], target), at)
        kept = list(places.values())
        prefixes, gpt, paid = list(numbers), next_gpt[firsts], next_paid[kept]
        prefix, state = np.array(list(places)).T
        trail.append((parent[kept], acceptor.origin[arcs[kept]]))

    found = []
    for text, (cost, own, steps, at) in sorted(finished.items(), key=lambda item: item[1]):
        path = []
        for parents, origins in reversed(trail[:steps]):
            path.append(origins.item(at))
            at = parents.item(at)
        found.append(Found(text, cost, own, [arc for arc in reversed(path) if arc >= 0]))
    return found
