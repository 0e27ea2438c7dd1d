"""With an unlimited beam, the walk must agree with OpenFst on a fully expanded composition."""

import math
import random

import numpy as np
import pynini
import pytest

from keyfst import _native
from keyfst.spatial.layout import Layout
from keyfst.spatial.parameters import Parameters
from keyfst.spatial.swipes import swipe_model
from keyfst.spatial.trajectory import trajectory

TEXT = (
    "as we sew\nwe saw a sea|1 1|weed\nsee|1 1|saw as a wee sea\na sea|1 1|saw|1 1|weed\nwe wed\n"
    "we did raid a wide sea\nread as we ride\n"
)
SWIPED = "as we sew wee seaweed seesaw wed sewed sad raid rid wide wade read ride".split()
LAYOUT = Layout.load("qwerty")
WEIGHTS = Parameters.load().swipes.weights


@pytest.fixture(scope="module")
def model(build):
    return build(TEXT, "en", annotated=True)


def sloppy_swipe(word, chance):
    keys, (across, down) = {key.label: key for key in LAYOUT.keys}, LAYOUT.to_key_widths
    targets = [
        (chance.gauss(keys[c].x * across, 0.4), chance.gauss(keys[c].y * down, 0.4)) for c in word
    ]
    path = trajectory(targets, step=0.15)
    return np.column_stack([path, 16.0 * np.arange(len(path))])


def input_fst(model, swipes, points):
    """Two states for each visit: after its letter, and after one more that was left out."""
    visits, ways = _native.visit_graph(swipes, points)
    keys = LAYOUT.key_numbers()
    labels = {keys[symbol]: at for at, symbol in enumerate(model.info.symbols, 1) if symbol in keys}
    visits = [visit for visit in visits if visit.key in labels]
    fst = pynini.Fst()
    fst.add_states(2 * len(visits) + 1)
    fst.set_start(2 * len(visits))

    def arc(source, key, cost, target):
        fst.add_arc(source, pynini.Arc(labels[key], labels[key], cost, target))

    for at, here in enumerate(visits):
        arc(fst.start(), here.key, here.start, 2 * at)
        fst.set_final(2 * at, here.end)
        cheapest = dict.fromkeys(labels, math.inf)
        for source in (2 * at, 2 * at + 1):
            arc(source, here.key, WEIGHTS["doubled"], 2 * at)
            for to, there in enumerate(visits):
                if to != at and 0 <= there.stop - here.stop < len(ways[here.stop]):
                    cost = ways[here.stop][there.stop - here.stop] + there.arrival
                    wobble = math.hypot(math.dist(here.miss, there.miss), 0.5) - 0.5
                    arc(source, there.key, cost + WEIGHTS["wobble"] * wobble, 2 * to)
                    cheapest[there.key] = min(cheapest[there.key], cost)
        for key, cost in cheapest.items():  # Only a key that is out of the way is left out.
            if key != here.key and cost > WEIGHTS["left_out"]:
                arc(2 * at, key, WEIGHTS["left_out"], 2 * at + 1)
    return fst


@pytest.mark.parametrize("seed", range(30))
def test_the_best_readings_are_openfsts(model, expanded, seed):
    chance = random.Random(seed)
    points = sloppy_swipe(chance.choice(SWIPED), chance)
    swipes = swipe_model(LAYOUT, model.info.symbols, model.language, Parameters.load())
    lexicon, grammar, _ = expanded(model, ends_sentence=False)
    words = (input_fst(model, swipes, points) @ lexicon @ grammar).project("output").rmepsilon()
    paths, expected = pynini.shortestpath(words, nshortest=4, unique=True).paths(), {}
    while not paths.done():
        expected[tuple(label - 1 for label in paths.olabels() if label)] = float(paths.weight())
        paths.next()

    weights = [WEIGHTS[name] for name in _native.COARSE_FEATURES]
    start = model.native.start()
    found = {
        tuple(reading.units): np.dot(reading.coarse, weights) + reading.language
        for reading in _native.describe_swipe(model.native, swipes, points, start, math.inf, 100)
    }
    best = dict(sorted(found.items(), key=lambda item: item[1])[:4])
    assert best == pytest.approx(expected, abs=5e-3)
