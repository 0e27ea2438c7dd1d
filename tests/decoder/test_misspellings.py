"""A made-up language whose writers confuse a with u, and drop an h after t."""

import random

import pytest

import keyfst
from keyfst import UserDictionary
from keyfst.build import Settings, build_model
from keyfst.language import Language

chance = random.Random(0)
SYLLABLES = [c + v for c in ("b", "d", "k", "l", "m", "r", "s", "th") for v in "aeiou"]
WORDS = sorted({"".join(chance.choices(SYLLABLES, k=4)) for _ in range(900)})
chance.shuffle(WORDS)


def misspelled(word):
    return word.replace("a", "u", 1).replace("th", "t", 1)


UNSEEN = [word for word in WORDS[700:] if "a" in word and "th" in word]


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("misspellings")
    lines = (" ".join(chance.choices(WORDS, k=6)) for _ in range(1500))
    (folder / "text").write_text("\n".join(lines))
    pairs = "".join(f"{misspelled(word)}\t{word}\r\n" for word in WORDS[:700])
    (folder / "pairs").write_text("Wrong;Right\n\n" + pairs, "utf-8-sig")
    for name, lists in (("plain", []), ("taught", [folder / "pairs"])):
        language, settings = Language("x"), Settings(subwords=False)
        build_model([folder / "text"], language, settings, misspellings=lists).save(folder / name)
    return {name: keyfst.Model(folder / name) for name in ("plain", "taught")}


def test_two_learned_mistakes_are_mended_in_words_that_never_showed_them(models):
    def mended(model):
        decoder = keyfst.Decoder(models[model])
        return sum(decoder.correct(misspelled(word), WORDS[0]).text == word for word in UNSEEN)

    assert len(UNSEEN) > 20
    assert mended("plain") < 0.3 * len(UNSEEN) < 0.9 * len(UNSEEN) < mended("taught")


def test_right_words_stay(models):
    text = " ".join(WORDS)
    assert keyfst.Decoder(models["taught"]).correct(text, WORDS[0]).text == text


def test_a_stream_completes_and_accepts_a_misspelling(models):
    decoder, word = keyfst.Decoder(models["taught"]), UNSEEN[0]
    stream, strokes = decoder.stream(WORDS[0]), decoder.keyboard.strokes(misspelled(word) + "x")
    for stroke in strokes:
        stream.feed(stroke)
    stream.backspace()
    assert stream.candidates()[0].text == word
    stream.accept()
    assert stream.text == f"{word} "


def test_a_learned_or_exact_misspelling_is_kept(models):
    dictionary, typed = UserDictionary(), misspelled(UNSEEN[0])
    decoder = keyfst.Decoder(models["taught"], dictionary=dictionary)
    assert decoder.decode([typed], WORDS[0]).text == typed
    dictionary.learn(typed)
    assert decoder.correct(typed, WORDS[0]).text == typed


def test_a_list_without_pairs_is_refused(run, tmp_path):
    (tmp_path / "text").write_text("one\ntwo\n")
    done = run(
        "build",
        tmp_path / "text",
        "--lang",
        "en",
        "--misspellings",
        tmp_path / "text",
        "-o",
        tmp_path / "m",
    )
    assert (done.status, "a misspelling, a tab" in done.err) == (2, True)
