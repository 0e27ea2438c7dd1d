import random
import re
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import keyfst

WORDS = "the teh a b x I house hosue und Haus ik don’t foto's naïve WRNOG iPhone हिन्दी 你好".split()
FIXED = "j.doe@mial.com https://teh.org/adn?x=1 @marrk #thrusday 3,50 5kg 12:30 my_fiel.txt".split()
MARKS = [*'.,!?;:()[]"“”-–/%€*&…', "...", "😀", "👩‍👩‍👧", "🇩🇰", "\b"]
SPACES = [" ", " ", " ", "  ", "\t", "\n", "\r\n", "\u00a0", " \n "]
messages = st.lists(
    st.tuples(
        st.sampled_from(["", "", *MARKS]),
        st.sampled_from(WORDS + FIXED),
        st.sampled_from(["", "", *MARKS]),
        st.sampled_from(SPACES),
    ),
    max_size=8,
).map(lambda parts: "".join(map("".join, parts)))


def without_words(text):
    """All but letters, what the decoder may supply within a word, and lone spaces between words."""
    letters = "".join("a" if unicodedata.category(c)[0] in "LM" else c for c in text)
    return re.sub(r"a+(?:[-' ]a+)*", "a", letters)


@settings(max_examples=300)
@given(messages, st.sampled_from(["en", "de", "nl", "da"]))
def test_correcting_keeps_every_mark_and_space_and_deletes_no_word(bundled, text, language):
    corrected = bundled(language).correct(text).text
    assert without_words(corrected) == without_words(text)
    assert all(corrected.count(token) == text.count(token) for token in FIXED)
    assert len(corrected.split()) >= len(text.split())


@settings(max_examples=300)
@given(st.text(max_size=30))
def test_correcting_any_string_changes_only_words(bundled, text):
    assert without_words(bundled("en").correct(text).text) == without_words(text)


@given(messages)
def test_exact_text_keeps_its_letters_and_white_space(bundled, text):
    text = text.replace("\b", "")
    assert bundled("en").decode([text]).text.lower() == text.lower()


@given(messages, st.integers(0, 99))
def test_a_stream_reads_as_the_batch_does_whenever_it_is_asked(bundled, text, seed):
    decoder, chance = bundled("en"), random.Random(seed)
    strokes = [
        [(x + chance.gauss(0, 0.02), y + chance.gauss(0, 0.05), 0) for x, y, _ in stroke]
        if isinstance(stroke, list) else stroke
        for stroke in decoder.keyboard.strokes("so " + text)
    ]  # fmt: skip
    stream = decoder.stream()
    for stroke in strokes:
        stream.feed(stroke)
        stream.candidates()
    assert stream.result().candidates == decoder.decode(strokes).candidates


def test_casings_leave_their_places_to_other_readings(bundled):
    decoder = bundled("de")
    for utterance in keyfst.read_log(keyfst.files.DATA / "samples" / "de-swipe.jsonl"):
        found = decoder.decode_utterance(utterance, 10).candidates
        assert len({candidate.text.lower() for candidate in found}) >= 9


@pytest.mark.parametrize("miss", [0, 0.02])
def test_the_space_bar_alone_writes_no_word(bundled, miss):
    assert bundled("en").decode([[(0.5 + miss, 0.875 - miss, 0)]] * 500).text.strip() == ""


def test_backspace_works_at_the_limit_of_pending_strokes(bundled):
    stream = bundled("en").stream()
    stream.type("1 " * 50_000)
    with pytest.raises(keyfst.InputError, match="pending"):
        stream.type("2")
    stream.backspace()
    stream.type("2")
    assert stream.text.endswith("1 12")


def test_a_wide_beam_does_bounded_work_for_each_tap(bundled):
    chance, decoder = random.Random(0), keyfst.Decoder(bundled("de").model, beam=40)
    lattice = decoder.lattice([[(chance.random(), chance.random(), 0)] for _ in range(300)])
    assert len(lattice.source) < 4_000_000


@pytest.mark.parametrize("beam", [0.5, 2, 4, 12])
def test_there_is_always_a_reading(bundled, beam):
    chance, decoder = random.Random(beam), keyfst.Decoder(bundled("de").model, beam=beam)
    text = keyfst.files.read_text(keyfst.files.DATA / "samples" / "de.txt").replace("\n", " ")
    for spread in (0, 0.02, 0.05) * 5:
        strokes = [
            [(x + chance.gauss(0, spread), y + chance.gauss(0, 2 * spread), 0) for x, y, _ in stroke]
            if isinstance(stroke, list) else stroke
            for stroke in decoder.keyboard.strokes(text)
        ]  # fmt: skip
        assert len(decoder.decode(strokes).text.split()) > len(text.split()) / 2
