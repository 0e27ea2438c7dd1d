import copy
import math

import numpy as np
import pytest

import keyfst
from keyfst import files
from keyfst._native import COARSE_FEATURES
from keyfst.fit import Sample, fit
from keyfst.fit.ranking import Ranking, fit_linear, fit_perceptron, random_layers
from keyfst.fit.swipes import swiped_words
from keyfst.spatial.layout import Layout
from keyfst.spatial.parameters import Parameters, Scatter
from keyfst.spatial.simulate import Simulator

SENTENCES = (files.DATA / "samples" / "en.txt").read_text().splitlines()


def simulated(parameters, mode, repeats):
    typist = Simulator(Layout.load("qwerty"), parameters, seed=3)
    return [
        keyfst.Utterance(text=text, strokes=typist.strokes(text, mode))
        for text in SENTENCES * repeats
    ]


def test_fitting_recovers_a_typists_habits(bundled, tmp_path):
    truth = Parameters.load()
    truth.taps.keys, truth.taps.shared = {}, Scatter(0.25, -0.2, 0.2, 0.35, 0.4)
    truth.taps.omitted.cost = 3.5
    fit([Sample(bundled("en").model, simulated(truth, "tap", 25))], Parameters.load()).save(
        tmp_path / "fitted"
    )
    taps = Parameters.load(tmp_path / "fitted").taps
    found = taps.shared
    assert (found.x, found.y, found.spread_x, found.spread_y, found.correlation) == pytest.approx(
        (0.25, -0.2, 0.2, 0.35, 0.4), abs=0.04
    )
    assert taps.omitted.cost == pytest.approx(3.5, abs=0.3)
    assert taps.keys["qwerty"]["e"].x == pytest.approx(0.25, abs=0.05)


def test_fitting_swipes_learns_a_habit_that_holds_for_other_words(bundled):
    """The typist swipes most of a key to the right of where they mean to."""
    model, start = bundled("en").model, Parameters.load()
    typist = Simulator(Layout.load("qwerty"), start, seed=3)

    def swiped(texts):
        strokes = (
            [[(x + 0.075, y, ms) for x, y, ms in s] for s in typist.strokes(t, "swipe")]
            for t in texts
        )
        return [keyfst.Utterance(text=t, strokes=s) for t, s in zip(texts, strokes, strict=True)]

    fitted = fit([Sample(model, swiped(SENTENCES * 12))], copy.deepcopy(start))
    unseen = swiped(
        "pit rat tip wet dig fun sad lot hut cab ten but mud fat kid jug top dry".split() * 5
    )

    def errors(parameters):
        results = keyfst.Decoder(model, spatial=parameters).decode_all(unseen)
        return sum(r.text.lower() != u.text for r, u in zip(results, unseen, strict=True))

    assert errors(fitted) < 0.7 * errors(start)
    assert fitted.taps == start.taps


def test_the_trainer_sees_the_costs_that_the_search_computes(bundled):
    decoder = bundled("en")
    swipes = decoder.parameters.swipes
    word = swiped_words(simulated(decoder.parameters, "swipe", 1)[0], decoder.keyboard)[1]
    readings = keyfst._native.describe_swipe(
        word.model.native, decoder.keyboard.swipes, word.points, word.state, 14, 20
    )
    assert len(readings.units) > 3
    rows = readings.fine
    for layer in swipes.layers():
        output = rows @ layer[:-1] + layer[-1]
        rows = output.clip(min=0)
    fine = [letters.sum() for letters in np.split(output, np.cumsum(readings.letters)[:-1])]
    coarse = readings.coarse @ [swipes.weights[name] for name in COARSE_FEATURES]
    assert readings.spatial == pytest.approx(swipes.scale * (coarse + fine), abs=0.01)


def test_the_rankers_learn():
    random = np.random.default_rng(0)
    coarse, fine, language = (
        random.uniform(0, 2, (40000, 2)),
        random.normal(size=(40000, 3)),
        random.uniform(0, 3, 40000),
    )

    samples = np.arange(40000) // 4 % 2  # The language model says nothing of the second's text.

    def ranking(costs):
        noisy = (costs + language * (samples == 0) - random.gumbel(size=40000)).reshape(-1, 4)
        correct = (noisy == noisy.min(axis=1, keepdims=True)).ravel()
        letters = np.ones(40000, int)
        return Ranking(np.full(10000, 4), correct, language, samples, coarse, letters, fine)

    assert fit_linear(ranking(coarse @ (2, 0.5)), np.ones(2)) == pytest.approx((2, 0.5), abs=0.25)
    layers, scale = fit_perceptron(
        ranking(3 * np.abs(fine[:, 0])), np.zeros(2), random_layers((3, 8, 1)), 1, gently=False
    )
    hidden = (np.array([[0, 0, 0], [1, 0, 0], [-1, 0, 0]]) @ layers[0][:-1] + layers[0][-1]).clip(
        min=0
    )
    costs = scale * (hidden @ layers[1][:-1]).ravel()
    assert costs[1:] - costs[0] == pytest.approx((3, 3), abs=0.6)


def test_a_partial_file_overrides_only_what_it_sets(tmp_path):
    (tmp_path / "p").write_text("[taps.extra]\ncost = 9\n")
    own = Parameters.load(tmp_path / "p")
    assert (own.taps.extra.cost, own.swipes) == (9, Parameters.load().swipes)


@pytest.mark.parametrize(
    "text", ["[taps]\nscale = nan", "[taps]\nscael = 1", "[swipes]\nrescorer = ['1']", "{"]
)
def test_bad_parameters_are_refused(tmp_path, text):
    (tmp_path / "p").write_text(text)
    with pytest.raises(keyfst.InputError, match="keyfst fit"):
        Parameters.load(tmp_path / "p")


def test_slips_are_priced_by_timing(bundled):
    parameters = Parameters.load()
    parameters.taps.omitted_space.log_gap = math.log(2)
    decoder = keyfst.Decoder(bundled("en").model, spatial=parameters)

    def cost(pause):
        taps = decoder.keyboard.strokes("the bigquestion")
        return (
            decoder.decode(
                [[(x, y, 200 * at + pause * (at >= 7))] for at, [(x, y, _)] in enumerate(taps)]
            )
            .candidates[0]
            .spatial
        )

    assert cost(pause=200) < cost(pause=0) - 2


def test_by_default_the_space_bar_is_hit_as_real_typists_hit_it():
    """Published: high, right of centre, and 7% of the time on the row above."""
    layout = Layout.load("de-qwertz")
    bar = layout.keys[layout.key_numbers()[" "]]
    taps = Parameters.load().taps
    scatter = taps.scatter(layout.name, " ", bar.w * layout.to_key_widths[0])
    rises = -scatter.y + scatter.spread_y * np.random.default_rng(0).standard_t(
        taps.degrees_of_freedom, 20_000
    )
    assert scatter.x > 0.1
    assert np.mean(rises > bar.h / 2 * layout.to_key_widths[1]) == pytest.approx(0.07, abs=0.015)


def test_a_files_own_scatter_is_not_moved_by_the_default_space_bar(tmp_path):
    (tmp_path / "p").write_text("[taps.shared]\nx = 0.1\ny = 0.2\n")
    scatter = Parameters.load(tmp_path / "p").taps.scatter("qwerty", " ", 5)
    assert (scatter.x, scatter.y) == (0.1, 0.2)
