"""With an unlimited beam, the search must agree with OpenFst on a fully expanded composition."""

import math
import random

import msgspec
import numpy as np
import pynini
import pytest

import keyfst
from keyfst.spatial.parameters import Parameters

TEXT = (
    "as we sew\nwe saw a sea|1 1|weed\nsee|1 1|saw as a wee sea\na sea|1 1|saw|1 1|weed\nwe wed\n"
)
AREA = 10 * 6  # QWERTY, in key widths.


@pytest.fixture(scope="module")
def decoder(build):
    parameters = Parameters.load()
    parameters.words.unknown_word = 1000
    parameters.taps = msgspec.structs.replace(
        parameters.taps, scale=1, bias_spread=0, bias_drift=0, bounce_share=0, keys={}
    )
    return keyfst.Decoder(build(TEXT, "en", annotated=True), spatial=parameters, beam=math.inf)


def key_costs(decoder, x, y):
    """Minus the log of each key's Student-t density, worked out apart from the search."""
    taps, costs = decoder.parameters.taps, {}
    for key in decoder.keyboard.layout.keys:
        s = taps.scatter("", key.label, key.w * 10)
        miss = np.array([(x - key.x) * 10 - s.x, (y - key.y) * 6 - s.y])
        shared = s.correlation * s.spread_x * s.spread_y
        covariance = np.array([[s.spread_x**2, shared], [shared, s.spread_y**2]])
        dof, distance = taps.degrees_of_freedom, miss @ np.linalg.solve(covariance, miss)
        costs[key.label] = math.log(2 * math.pi * np.linalg.det(covariance) ** 0.5) + (
            dof / 2 + 1
        ) * math.log1p(distance / dof)
    return costs


def input_fst(decoder, points):
    """Three states for each tap: before it, after an omission, and halfway through a swap."""
    taps, symbols = decoder.parameters.taps, [*decoder.model.info.symbols, " "]
    fst = pynini.Fst()
    fst.add_states(3 * len(points) + 3)
    fst.set_start(0)

    def read(source, target, costs, price=0):
        for label, symbol in enumerate(symbols, 1):
            if symbol in costs:
                fst.add_arc(source, pynini.Arc(label, label, costs[symbol] + price, target))

    previous = before = typed = None
    for at, point in enumerate([*points, None]):
        omissions = dict.fromkeys(symbols, taps.omitted.cost) | {" ": taps.omitted_space.cost}
        if typed not in (None, " "):
            omissions[typed] = 2 if typed == before else taps.omitted_double.cost
        read(3 * at, 3 * at + 1, omissions)
        if point is None:
            break
        costs = key_costs(decoder, *point)
        least = min(costs.values())
        costs = {label: cost - least for label, cost in costs.items()}
        if 0.2 < point[0] < 0.8 and 0.75 - 1 / 6 < point[1] < 0.75:  # Just above the space bar.
            costs[" "] = min(costs[" "], taps.omitted_space.cost + 1.5)
        read(3 * at, 3 * at + 3, costs)
        read(3 * at + 1, 3 * at + 3, costs)
        fst.add_arc(3 * at, pynini.Arc(0, 0, taps.extra.cost + math.log(AREA) - least, 3 * at + 3))
        if previous:
            read(3 * at - 3, 3 * at + 2, costs, taps.swapped.cost)
            read(3 * at + 2, 3 * at + 3, previous)
        keys = decoder.keyboard.layout.keys
        previous, before, typed = (
            costs,
            typed,
            next(
                k.label
                for k in keys
                if abs(k.x - point[0]) <= k.w / 2 and abs(k.y - point[1]) <= k.h / 2
            ),
        )
    return fst.set_final(3 * len(points)).set_final(3 * len(points) + 1)


@pytest.mark.parametrize("seed", range(25))
def test_the_best_paths_are_openfsts(decoder, expanded, seed):
    chance = random.Random(seed)
    keys = {key.label: key for key in decoder.keyboard.layout.keys}
    letters = list(
        " ".join(
            chance.choices("as we sew seaweed seesaw wed seasaw".split(), k=chance.randint(1, 3))
        )
    )
    at = chance.randrange(len(letters) - 1)
    letters[at : at + 2] = chance.choice(
        [
            letters[at : at + 2],
            letters[at : at + 2][::-1],
            letters[at],
            [letters[at], "d", letters[at + 1]],
        ]
    )
    # Well off the centres, where the decoder would credit the typist with extra care.
    points = [
        (
            keys[c].x + chance.choice((-1, 1)) * chance.uniform(0.02, 0.049),
            keys[c].y + chance.uniform(-0.1, 0.1),
        )
        for c in letters
    ]

    lexicon, grammar, write = expanded(decoder.model)
    space = pynini.cross(f"[{len(decoder.model.info.symbols) + 1}]", "")
    composed = (
        input_fst(decoder, points) @ (lexicon + (space + lexicon).star + space.ques) @ grammar
    )
    best = pynini.shortestpath(composed).paths()
    found = decoder.decode([[(x, y, 0)] for x, y in points], nbest=5).candidates
    assert found[0].cost == pytest.approx(float(best.weight()), abs=2e-3)
    assert write(best.olabels()) in [c.text.lower() for c in found if c.cost < found[0].cost + 2e-3]
    assert [c.cost for c in found] == sorted(c.cost for c in found)
