"""A key may stand for several letters."""

import json

import pytest

import keyfst
from keyfst.spatial.layout import Key, Layout

PAD = {str(n): ((n - 1) % 3 / 3 + 1 / 6, (n - 1) // 3 / 4 + 1 / 8) for n in range(1, 10)}
PAD["0"] = 0.5, 0.875


def dialled(digits):
    return [[(*PAD[digit], 200 * at)] if digit in PAD else digit for at, digit in enumerate(digits)]


@pytest.fixture
def english(bundled):
    return keyfst.Decoder(bundled("en").model, "nine-key", dictionary=keyfst.UserDictionary())


@pytest.mark.parametrize(
    ("digits", "text"),
    [
        ("43556096753", "Hello world"),
        ("402604646404663", "I am going home"),  # A lone key is not its first letter.
        ("4663066764640\x0e526", "Good morning Jan"),
        ("7603604.", "So do I."),
    ],
)
def test_context_picks_each_keys_letter(english, digits, text):
    assert text in [found.text for found in english.decode(dialled(digits), nbest=2).candidates]
    assert english.decode(dialled(digits)).text[:-1] == text[:-1]


def test_a_letter_with_an_accent_is_on_its_base_letters_key(bundled):
    decoder = keyfst.Decoder(bundled("de").model, "nine-key")
    found = decoder.decode(dialled("3270478072466"), nbest=3).candidates
    assert {"Das ist schon", "Das ist schön"} <= {candidate.text for candidate in found}


def test_correct_knows_which_letters_were_typed(english):
    assert english.correct("gone home with Siobhan").text == "Gone home with Siobhan"
    assert english.correct("helko world").text == "Hello world"


def test_first_letters_are_neither_offered_nor_learned(english):
    stream = english.stream("We are")
    for stroke in dialled("4663"):
        stream.feed(stroke)
    offered = [suggestion.text for suggestion in stream.candidates(4)]
    assert {"good", "home", "gone"} <= set(offered) and "gmmd" not in offered
    stream.accept()
    stream.undo()
    assert english.words.dictionary.words() == []


def test_a_letters_own_key_comes_before_a_shared_one():
    keys = [Key(label, 0.5, 0.5, 0.1, 0.1) for label in ("a", "abc", "shift")]
    assert Layout(tuple(keys)).key_numbers() == {"a": 0, "b": 1, "c": 1, "abc": 1, "shift": 2}


def test_simulated_taps_read_back(run, tmp_path):
    (tmp_path / "text").write_text("thank you for the message\n" * 10)
    run(
        "simulate",
        tmp_path / "text",
        "--layout",
        "nine-key",
        "--mode",
        "tap",
        "-o",
        tmp_path / "log",
    )
    assert json.loads(run("eval", tmp_path / "log", "--model", "en", "--json").out)["wer"] < 15
