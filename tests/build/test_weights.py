"""Weighted sources, marks, word classes, and what back-off must not predict."""

import math
import random

import numpy as np
import pytest

import keyfst
from keyfst.build.material import Sources, Weighted, read_material
from keyfst.language import Language
from keyfst.lm_build import restraint
from keyfst.model.stored import opened

NAMES = [a + b + c for a in "bdfgklmp" for b in "aeiou" for c in "nrstxz"]


def chance_of(model, word, after=""):
    state = model.native.score(model.native.start(), [*map(model.token, after.split())])[1]
    return math.exp(-model.native.score(state, [model.token(word)])[0])


@pytest.fixture
def texts(tmp_path):
    (tmp_path / "tea").write_text("we drink tea\n" * 50)
    (tmp_path / "milk").write_text("we drink milk\n" * 50)
    return tmp_path / "tea", tmp_path / "milk"


def test_a_weight_multiplies_a_texts_counts(run, texts, tmp_path):
    assert run("build", f"{texts[0]}:3", texts[1], "--lang", "en", "-o", tmp_path / "m").status == 0
    model = keyfst.Model(tmp_path / "m")
    assert chance_of(model, "tea", "we drink") == pytest.approx(0.75, abs=0.03)


@pytest.mark.parametrize("weight", ["0", "-1", "nan", "much", "0,5"])
def test_a_bad_weight_names_its_file(run, texts, tmp_path, weight):
    result = run("build", f"{texts[0]}:{weight}", "--lang", "en", "-o", tmp_path / "m")
    assert result.status == 2
    assert "tea" in result.err and "weight" in result.err


def test_held_out_text_chooses_the_weights_that_are_not_given(texts, tmp_path):
    (tmp_path / "held").write_text("We drink milk.\n" * 9 + "We drink tea.\n")

    def milk_over_tea(*sources):
        material = read_material(
            Sources(sources, held_out=[tmp_path / "held"]), Language.load("en")
        )
        return material.weights.of(1)[0] / material.weights.of(0)[0]

    assert 2 < milk_over_tea(*texts) < 9
    assert milk_over_tea(Weighted(texts[0], 4), Weighted(texts[1], 1)) == pytest.approx(0.25)


def test_a_sources_pet_word_is_brought_down_to_the_lists_frequency(build, tmp_path):
    (tmp_path / "list").write_text("sleeps\t50000\nshe\t50000\nTom\t10\n")
    text = "Tom sleeps\n" * 900 + "she sleeps\n" * 100 + "see Tom\n" * 3
    assert chance_of(build(text, "en"), "Tom") > 0.8
    assert chance_of(build(text, "en", [tmp_path / "list"]), "Tom") < 0.2


def test_back_off_does_not_predict_what_never_followed(build):
    text = "".join(f"ich bin {name}\n{name} bin ich\n" for name in NAMES)
    model = build(text)
    assert chance_of(model, "ich", "ban bin") > 0.5
    assert chance_of(model, "ich", "ich bin") < 0.02


def test_a_frequent_history_still_expects_unknown_words(build):
    model = build("".join(f"ich bin {name}\n" for name in NAMES))
    assert chance_of(model, "<unk>", "ich bin") > 0.1


def test_order_four_sees_three_words_back(build):
    text = "cats like to purr\ndogs like to bark\n" * 30
    assert chance_of(build(text, "en"), "purr", "cats like to") == pytest.approx(0.5, abs=0.05)
    assert chance_of(build(text, "en", order=4), "purr", "cats like to") > 0.9


def test_a_comma_is_context_and_may_be_left_out(build):
    model = build("ich glaube, dass es geht\nich glaube das\n" * 40)
    assert chance_of(model, "dass", "ich glaube ,") > 0.8
    assert chance_of(model, "dass", "ich glaube") > 0.35


def test_any_unit_of_measure_may_follow_a_number(build):
    model = build("".join(f"we have {n} {name}\n" for name in NAMES for n in range(20)), "en")
    assert chance_of(model, "mg", "we have <num>") > 3 * chance_of(model, "mg", "we have")


def test_word_classes_tell_what_may_follow_a_word_that_was_never_seen_before_it(build):
    chance = random.Random(0)
    verbs, nouns = NAMES[:30], NAMES[30:60]
    pairs = [(chance.choice(verbs), chance.choice(nouns)) for _ in range(300)]
    text = "".join(f"they {verb} {noun} now\n" for verb, noun in pairs)
    verb = pairs[0][0]
    unseen = [noun for noun in nouns if (verb, noun) not in pairs]
    plain, smoothed = (build(text, "en", word_classes=classes) for classes in (0, 8))
    before, after = (
        sum(chance_of(m, n, f"they {verb}") for n in unseen) for m in (plain, smoothed)
    )
    assert after > 1.15 * before


def test_word_classes_keep_every_history_normalised(build, annotated_text):
    model = build(annotated_text, "en", annotated=True, order=4, word_classes=12, max_ngrams=1500)
    with opened(model.path) as stored:
        ngrams = stored.language.unpack()
    units = model.units[: ngrams.vocabulary_size]
    for row in np.unique(ngrams.parent)[1:]:
        tokens = np.flatnonzero(units["left"] == units["right"][ngrams.token[row]])
        total = np.exp(-ngrams.score(np.full(len(tokens), row), tokens)).sum()
        assert total == pytest.approx(1, abs=0.01)


def test_a_rare_compound_is_there_whole_and_in_parts(german):
    assert german.token("Haustür") is not None
    assert german.token("Tür", left=1) is not None


def test_where_too_much_is_expected_the_likeliest_is_still_restrained(build, monkeypatch):
    monkeypatch.setattr(restraint, "MOST_JUDGED", 0)
    monkeypatch.setattr(restraint, "LEAST_EXPECTED", 1e-4)
    model = build("".join(f"ich bin {name}\n{name} bin ich\n" for name in NAMES))
    assert chance_of(model, "ich", "ich bin") < 0.02
