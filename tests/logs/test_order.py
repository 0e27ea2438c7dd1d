import json
from itertools import permutations

import pytest

import keyfst


def read(tmp_path, strokes):
    (tmp_path / "log").write_text(json.dumps({"strokes": strokes}))
    return next(keyfst.read_log(tmp_path / "log")).strokes


def held(x, down, milliseconds=120):
    return [(x, 0.5, down), (x, 0.5, down + milliseconds)]


@pytest.mark.parametrize("start", [0, 40, 1_724_390_286_000])
def test_overlapping_thumbs_are_read_by_when_they_came_down(tmp_path, start):
    strokes = [held(at / 10, start + 70 * at) for at in range(4)]
    for listed in permutations(strokes):
        assert read(tmp_path, listed) == strokes


def test_exact_text_keeps_its_place(tmp_path):
    first, second, third = held(0.1, 10), held(0.2, 50), held(0.3, 900)
    assert read(tmp_path, [second, first, "-", third]) == [first, second, "-", third]


@pytest.mark.parametrize("times", [(0, 0, 0), (0, 200, 0, 100), (5000, 0, 5400)])
def test_missing_and_restarted_times_move_nothing(tmp_path, times):
    strokes = [held(at / 10, time) for at, time in enumerate(times)]
    assert read(tmp_path, strokes) == strokes


def test_a_decoder_orders_the_strokes_that_it_is_given(bundled):
    decoder = bundled("en")
    keys = decoder.keyboard.strokes("form")
    f, o, r, m = ([(x, y, 70 * at), (x, y, 70 * at + 99)] for at, [(x, y, _)] in enumerate(keys))
    utterance = keyfst.Utterance(strokes=[f, r, o, m])
    assert decoder.decode(utterance.strokes).text == "Form"
    assert decoder.decode_all([utterance])[0].text == "Form"
    assert next(decoder.decode_batch([utterance])).text == "Form"
