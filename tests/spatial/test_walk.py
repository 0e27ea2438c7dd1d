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
# Words, and the same with a letter too few, with another vowel, and cut short.
SWIPED = (
    "as we sew wee seaweed seesaw wed raid wide ride sewed rid wade red siw seaw seawe wi".split()
)
LAYOUT = Layout.load("qwerty")


@pytest.fixture(scope="module", params=["compounds", "lifting early"])
def setting(request, build):
    """A lifted finger leaves only the rest of one unit unreached, so the two are tried apart."""
    parameters = Parameters.load()
    parameters.swipes.second_word = 1e5  # L_w, as exported, writes one word.
    if request.param == "compounds":
        parameters.swipes.weights["lifted"] = 1e5
        return build(TEXT, "en", annotated=True), parameters
    return build(TEXT.replace("|1 1|", ""), "en", annotated=True), parameters


def sloppy_swipe(word, chance):
    keys, (across, down) = {key.label: key for key in LAYOUT.keys}, LAYOUT.to_key_widths
    targets = [
        (chance.gauss(keys[c].x * across, 0.4), chance.gauss(keys[c].y * down, 0.4)) for c in word
    ]
    path = trajectory(targets, step=0.15)
    return np.column_stack([path, 16.0 * np.arange(len(path))])


def input_fst(model, swipes, weights, points):
    """Two states for each visit: after its letter, and after one more that was left out.

    After them come the start, and the state of a finger that has been lifted.
    """
    visits, ways = _native.visit_graph(swipes, points)
    keys = LAYOUT.key_numbers()
    labels = {keys[symbol]: at for at, symbol in enumerate(model.info.symbols, 1) if symbol in keys}
    fst = pynini.Fst()
    start, lifted = 2 * len(visits), 2 * len(visits) + 1
    fst.add_states(lifted + 1)
    fst.set_start(start).set_final(lifted)
    vowels = [keys[vowel] for vowel in "aei"]

    def arc(source, key, cost, target):
        fst.add_arc(source, pynini.Arc(labels[key], labels[key], cost, target))

    def move(source, to, cost):
        arc(source, visits[to].key, cost, 2 * to)
        for vowel in vowels if visits[to].is_clear_vowel else ():
            arc(source, vowel, cost + weights["confused"], 2 * to)

    for key in labels:
        arc(lifted, key, weights["unreached"], lifted)
    for at, here in enumerate(visits):
        move(start, at, here.start)
        for key in labels:
            arc(2 * at, key, here.lift + weights["unreached"], lifted)
        fst.set_final(2 * at, here.end)
        cheapest = dict.fromkeys(labels, math.inf)
        for source in (2 * at, 2 * at + 1):
            arc(source, here.key, weights["doubled"], 2 * at)
            for to, there in enumerate(visits):
                if to != at and 0 <= there.stop - here.stop < len(ways[here.stop]):
                    cost = ways[here.stop][there.stop - here.stop] + there.arrival
                    wobble = math.hypot(math.dist(here.miss, there.miss), 0.5) - 0.5
                    move(source, to, cost + weights["wobble"] * wobble)
                    cheapest[there.key] = min(cheapest[there.key], cost)
        for key, cost in cheapest.items():  # Only a key that is out of the way is left out.
            if key != here.key and cost > weights["left_out"]:
                arc(2 * at, key, weights["left_out"], 2 * at + 1)
    return fst


@pytest.mark.parametrize("seed", range(40))
def test_the_best_readings_are_openfsts(setting, expanded, seed):
    model, parameters = setting
    chance = random.Random(seed)
    points = sloppy_swipe(chance.choice(SWIPED), chance)
    swipes = swipe_model(LAYOUT, model.info.symbols, model.language, parameters)
    lexicon, grammar, _ = expanded(model, ends_sentence=False)
    words = (
        (input_fst(model, swipes, parameters.swipes.weights, points) @ lexicon @ grammar)
        .project("output")
        .rmepsilon()
    )
    paths, expected = pynini.shortestpath(words, nshortest=4, unique=True).paths(), {}
    while not paths.done():
        expected[tuple(label - 1 for label in paths.olabels() if label)] = float(paths.weight())
        paths.next()

    weights = [parameters.swipes.weights[name] for name in _native.COARSE_FEATURES]
    readings = _native.describe_swipe(
        model.native, swipes, points, model.native.start(), math.inf, 100
    )
    costs = readings.coarse @ weights + readings.language
    found = dict(zip(map(tuple, readings.units), costs, strict=True))
    assert {units: found[units] for units in expected} == pytest.approx(expected, abs=5e-3)
    assert sorted(costs)[:4] == pytest.approx(sorted(expected.values()), abs=5e-3)
