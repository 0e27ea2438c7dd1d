"""Swipes as people make them, and parameters as an earlier release wrote them."""

from pathlib import Path

import pytest

import keyfst
from keyfst.spatial.parameters import Parameters

DATA = Path(__file__).parents[1] / "data"


def swipe(decoder, letters, shift=0.0):
    path = decoder.keyboard.ideal_path(letters).tolist()
    return [(x + shift, y, 16 * at) for at, (x, y) in enumerate(path)]


@pytest.mark.parametrize(
    ("language", "context", "swiped", "meant"),
    [
        # Lifted early.
        ("en", "Thank you very", "muc", "much"),
        ("en", "See you", "tomorr", "tomorrow"),
        ("de", "Herzlichen", "glückwuns", "Glückwunsch"),
        # Another vowel.
        ("en", "I saw him", "yesturday", "yesterday"),
        ("en", "It is very", "expinsive", "expensive"),
        ("de", "Das ist sehr", "interassant", "interessant"),
        # A detour.
        ("en", "That is very", "imporbtant", "important"),
        ("nl", "Dat is", "natuurmlijk", "natuurlijk"),
        # Two common words.
        ("en", "How", "areyou", "are you"),
        ("de", "Das", "istnicht", "ist nicht"),
        # And none of these where the swipe is a word as it stands.
        ("en", "It is bigger", "than", "than"),
        ("en", "I want to", "thank", "thank"),
        ("en", "They found a", "tomb", "tomb"),
        ("en", "It is", "into", "into"),
        ("en", "He sat on the", "mat", "mat"),
        ("de", "Ich gehe", "dahin", "dahin"),
    ],
)
def test_a_swipe_reads_as_it_was_meant(bundled, language, context, swiped, meant):
    decoder = bundled(language)
    assert decoder.decode([swipe(decoder, swiped)], context).text == meant


@pytest.mark.parametrize("word", ["question", "keyboard", "morning"])
def test_a_hesitation_is_no_letter(bundled, word):
    decoder = bundled("en")
    points = swipe(decoder, word)
    for wait in range(5, len(points) - 5, 5):
        slow = [(x, y, ms + 600 * (at > wait)) for at, (x, y, ms) in enumerate(points)]
        assert decoder.decode([slow], "the").text == word


@pytest.mark.parametrize("word", ["car", "book", "house"])
def test_a_last_sample_from_another_finger_is_ignored(bundled, word):
    decoder = bundled("en")
    points = swipe(decoder, word)
    stray = [*points, (1 - points[-1][0], 0.6, points[-1][2] + 16)]
    assert decoder.decode([stray], "the").text == word


def test_a_jump_that_the_device_did_not_follow_is_kept(bundled):
    decoder = bundled("en")
    x, y, _ = swipe(decoder, "la")[-1]
    assert decoder.decode([[*swipe(decoder, "tun"), (x, y, 2000)]], "the").text == "tuna"


@pytest.mark.parametrize(
    ("word", "rival", "behind"), [("den", "dem", 4.985), ("dem", "den", 6.667)]
)
def test_a_file_that_0_2_fitted_prices_swipes_as_it_did(word, rival, behind):
    """The file is for a typist who swipes too far right. The costs are those that 0.2.0 gave."""
    decoder = keyfst.Decoder(DATA / "format-1.keyfst", spatial=DATA / "spatial-0.2.toml")
    best, second = decoder.decode([swipe(decoder, word, 0.05)], "und", nbest=3).candidates[:2]
    assert (best.text, second.text) == (word, rival)
    assert second.spatial - best.spatial == pytest.approx(behind, abs=0.002)


def test_a_file_that_0_2_fitted_reads_its_typist_and_can_be_saved_again(bundled, tmp_path):
    Parameters.load(DATA / "spatial-0.2.toml").save(tmp_path / "again.toml")
    words = "we will meet on the first day of next week if you have time".split()
    for path in (DATA / "spatial-0.2.toml", tmp_path / "again.toml"):
        decoder = keyfst.Decoder(bundled("en").model, spatial=path)
        assert (
            decoder.decode([swipe(decoder, word, 0.06) for word in words], "so").text.split()
            == words
        )
