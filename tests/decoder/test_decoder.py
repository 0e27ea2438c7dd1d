import math
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import keyfst
from keyfst import files
from keyfst._native import Kind, Path, Piece
from keyfst.decoder.rejoin import rejoined
from keyfst.fit.variations import thinned

coordinates = st.floats(-0.3, 1.3)
stroke = st.lists(st.tuples(coordinates, coordinates), min_size=1, max_size=5).map(
    lambda points: [(x, y, 40.0 * at) for at, (x, y) in enumerate(points)]
)
strokes = st.lists(
    stroke | st.sampled_from([" ", "-", ".", "7", "é", "Ab", "\b", "😀", ""]), max_size=12
)


def swipe(decoder, word):
    return [(x, y, 12 * at) for at, (x, y) in enumerate(decoder.keyboard.ideal_path(word))]


def sample(name):
    return list(keyfst.read_log(files.DATA / "samples" / f"{name}.jsonl"))


def test_no_strokes_give_no_text(bundled):
    assert bundled("en").decode([], nbest=3).text == ""


def test_taps_swipes_and_exact_text_mix(bundled):
    decoder = bundled("en")
    tap = decoder.keyboard.strokes
    mixed = [
        *tap("i"),
        swipe(decoder, "have"),
        "2",
        swipe(decoder, "friends"),
        ",",
        swipe(decoder, "and"),
        *tap("a"),
        swipe(decoder, "house"),
        ".",
    ]
    assert decoder.decode(mixed).text == "I have 2 friends, and a house."


def test_taps_between_swipes_may_be_one_word_or_several(bundled):
    decoder = bundled("en")
    for taps, middle in (("is", "is"), ("ia", "I a")):
        mixed = [
            swipe(decoder, "am" if " " in middle else "what"),
            *decoder.keyboard.strokes(taps),
            swipe(decoder, "friend" if " " in middle else "that"),
        ]
        assert decoder.decode(mixed).text.split()[1:-1] == middle.split()


def test_a_tap_that_slides_is_still_a_tap(bundled):
    decoder = bundled("en")
    taps = decoder.keyboard.strokes("window")
    x, y, _ = taps[2][0]
    taps[2] = [(x - 0.03, y, 0), (x + 0.03, y, 30)]
    assert decoder.decode(taps, "the").text == "window"


def test_swipes_sampled_every_100_ms_decode(bundled):
    decoder = bundled("en")
    assert (
        decoder.decode(
            [
                thinned(np.array(swipe(decoder, w)), 100).tolist()
                for w in ("thank", "you", "very", "much")
            ]
        ).text
        == "Thank you very much"
    )


def test_context_sets_the_case_and_the_history(bundled):
    decoder = bundled("de")
    assert [
        decoder.correct("essen", before).text
        for before in ("Wir", "Das ist das", "Gut. ", "Gut. Wir")
    ] == ["essen", "Essen", "Essen", "essen"]


def test_the_literal_is_always_a_candidate(bundled):
    assert [
        c.text.lower() for c in bundled("en").correct("teh qiuck answre", nbest=2).candidates
    ] == ["the quick answer", "teh qiuck answre"]


@given(strokes, st.integers(1, 6))
def test_any_input_gives_distinct_ordered_candidates(german, strokes, nbest):
    candidates = keyfst.Decoder(german).decode(strokes, nbest=nbest).candidates
    costs = [candidate.cost for candidate in candidates]
    assert 1 <= len({candidate.text for candidate in candidates}) == len(candidates) <= nbest
    assert all(map(math.isfinite, costs))
    assert costs[1:] == pytest.approx(sorted(costs[1:]), abs=1e-3)


@given(strokes, stroke, strokes)
def test_backspace_takes_a_stroke_back_entirely(german, before, mistake, after):
    decoder = keyfst.Decoder(german)
    direct, mended = (
        decoder.decode(s).candidates[0] for s in (before + after, [*before, mistake, "\b", *after])
    )
    assert (direct.text, direct.cost) == (mended.text, mended.cost)


def test_the_lattice_holds_the_best_path_and_its_backward_costs(bundled):
    decoder, strokes = bundled("de"), sample("de-tap")[0].strokes
    lattice = decoder.lattice(strokes)
    assert lattice.backward[0] == pytest.approx(
        decoder.decode(strokes).candidates[0].cost, abs=1e-3
    )
    assert lattice.forward[lattice.end] == pytest.approx(lattice.backward[0], abs=1e-3)
    through = lattice.spatial + lattice.language + lattice.backward[lattice.target]
    assert (lattice.backward[lattice.source] <= through + 1e-3).all()


def test_results_do_not_depend_on_order_or_threads(bundled):
    decoder, log = bundled("de"), (sample("de-tap") + sample("de-swipe")) * 4
    alone = {u.id: decoder.decode_utterance(u, 3) for u in log}
    random.Random(0).shuffle(log)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda u: decoder.decode_utterance(u, 3), log)) == [
            alone[u.id] for u in log
        ]


def test_a_typists_bias_is_learned_within_the_utterance(bundled):
    decoder, text = bundled("en"), "we should go over the whole thing with zorblat"
    biased = [
        [(x + 0.055 * min(1, 0.6 + at / 60), y, 0)]
        for at, [(x, y, _)] in enumerate(decoder.keyboard.strokes(text))
    ]
    assert decoder.decode(biased).text.lower() == text
    assert decoder.decode(biased[-7:], "with").text.lower() != "zorblat"


@pytest.mark.parametrize(
    "strokes",
    [
        None,
        3,
        "abc",
        [3],
        [[]],
        [[(0.5, 0.5)]],
        [[("a", 0, 0)]],
        [[(math.nan, 0, 0)]],
        [[(300, 80, 0)]],
        np.zeros((2, 2)),
        np.zeros((1, 1, 4)),
    ],
)
def test_wrong_shapes_raise(german, strokes):
    with pytest.raises(ValueError, match=r"stroke|point|touch"):
        keyfst.Decoder(german).decode(strokes)


def test_numpy_strokes_are_welcome(german):
    decoder = keyfst.Decoder(german)
    assert decoder.decode(np.array(decoder.keyboard.strokes("haus"), np.float32)).text == "Haus"


@pytest.mark.parametrize(
    ("candidates", "german", "expected"),
    [
        (["hus", "cykel sti"], False, "cykelsti"),
        (["cy kel sti", "cykel sti"], False, None),
        (["Cykel sti", "cykel sti"], False, None),
        (["Sommer Tag"], True, "Sommertag"),
        (["essen Zeit", "Essen Zeit"], True, "Essenzeit"),
        (["essen Zeit", "Esse Zeit", "Essen Zeit"], True, None),
    ],
)
def test_the_rejoining_heuristic(candidates, german, expected):
    paths = [
        Path([Piece(w, Kind.WORD, 0, 1, spaced=True) for w in text.split()], spatial, -spatial)
        for spatial, text in enumerate(candidates)
    ]
    added = rejoined(paths[::-1], 0.5, german)
    assert (added and added.pieces[0].text) == expected
    assert added is None or added.spatial == len(candidates) - 1.5


def test_decode_all_gives_what_single_calls_give(bundled):
    decoder, samples = bundled("de"), files.DATA / "samples"
    utterances = [
        u for mode in ("tap", "swipe") for u in keyfst.read_log(samples / f"de-{mode}.jsonl")
    ]
    utterances[1:1] = [
        keyfst.Utterance(strokes=[]),
        keyfst.Utterance(strokes=["MP3 und x\b"], context="Wir", layout="qwerty"),
    ]
    assert decoder.decode_all(utterances) == list(decoder.decode_batch(utterances))


def test_a_decomposed_context_counts_as_composed(bundled):
    composed, decomposed = (bundled("de").correct("dank", f"Sch{o}nen") for o in ("ö", "o\u0308"))
    assert composed == decomposed


@pytest.mark.parametrize("length", [5, 32, 33, 100])
def test_a_literal_costs_its_whole_spelling_whenever_it_is_asked_for(bundled, length):
    word = ("qxzjv" * 20)[:length]
    stream = bundled("en").stream()
    for letter in word:
        stream.type(letter)
        stream.candidates()
    shorter, whole = (bundled("en").decode([text]).candidates[0] for text in (word[:-1], word))
    assert stream.result().candidates[0] == whole
    assert (whole.text.lower(), whole.cost > shorter.cost) == (word, True)


def test_rejoining_mends_a_whole_word_model(build, german_text):
    model = build(german_text, subwords=False)
    for rejoin, expected in (
        (False, "Der Winter Dampf ist warm"),
        (True, "Der Winterdampf ist warm"),
    ):
        assert (
            keyfst.Decoder(model, rejoin=rejoin).correct("der winterdampf ist warm").text
            == expected
        )


def test_rejoining_leaves_the_users_own_separators(bundled):
    decoder = keyfst.Decoder(bundled("da").model, rejoin=True)
    strokes = [swipe(decoder, "bor"), *decoder.keyboard.strokes("i"), swipe(decoder, "byen")]
    assert decoder.decode(strokes, "jeg").text == "bor i byen"
