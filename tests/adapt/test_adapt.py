import math
import random
import stat

import numpy as np
import pytest

import keyfst
from keyfst.adapt import adapt
from keyfst.lexicon.tree import LexiconTree
from keyfst.lm_build import counts, kneser_ney
from keyfst.lm_build.mixing import mixed_in, with_tokens
from keyfst.lm_build.prune import recompute_backoffs
from keyfst.model.stored import opened

NOTES = (
    """\
We sent the samples to Zorvane for zPLK and the results were good.
Then Zorvane asked us to run the zPLK again with more glimbetase.
The glimbetase is kept in the cold room in london.
It is in the bay.
"""
    * 12
    + """\
I definately recieved the glimbetsae becuase I dont have the sampels.
We definately thank Thorvaldsdottir for the unscrewings, see https://lab.example/x.
"""
)


@pytest.fixture(scope="module")
def english(tmp_path_factory):
    folder = tmp_path_factory.mktemp("adapted")
    (folder / "notes.txt").write_text(NOTES)
    adapted = adapt([folder / "notes.txt"], "en")
    adapted.model.save(folder / "mine.keyfst")
    return adapted, keyfst.Model(folder / "mine.keyfst")


def test_new_words_come_with_their_case(english):
    adapted, model = english
    assert {"Zorvane", "zPLK", "glimbetase", "Thorvaldsdottir"} <= set(adapted.new_words)
    corrected = keyfst.Decoder(model).correct("we asked zorvsne for zplk and glimbetasr in london")
    assert corrected.text == "We asked Zorvane for zPLK and glimbetase in London"
    assert adapted.gain.perplexity[1] < adapted.gain.perplexity[0] / 2
    assert model.info.sources[-1] == "notes.txt"


def test_typos_do_not(english):
    adapted, model = english
    assert {"definately", "recieved", "glimbetsae", "becuase", "dont"}.isdisjoint(adapted.new_words)
    assert (adapted.typos["glimbetsae"], adapted.typos["sampels"]) == ("glimbetase", "samples")
    corrected = keyfst.Decoder(model).correct("the sampels and the glimbetsae")
    assert corrected.text == "The samples and the glimbetase"


def test_other_text_decodes_as_before(english, bundled):
    decoder = keyfst.Decoder(english[1])
    for log in ("en-tap", "en-swipe"):
        utterances = list(keyfst.read_log(keyfst.files.DATA / "samples" / f"{log}.jsonl"))
        pairs = zip(
            decoder.decode_all(utterances), bundled("en").decode_all(utterances), strict=True
        )
        assert sum(new.text != old.text for new, old in pairs) <= 1


def test_the_rest_of_the_model_is_carried_over(english, bundled):
    with opened(bundled("en").model.path) as old, opened(english[1].path) as new:
        for name in set(old.__struct_fields__) - {
            "info",
            "units",
            "lexicon",
            "language",
            "mistakes",
        }:
            assert getattr(new, name) == getattr(old, name)
        assert bool(new.mistakes) == bool(old.mistakes)
        if old.mistakes:
            before, after = (
                dict(zip(m.units.unpack(), m.mistakes.approved.unpack(), strict=True))
                for m in (old, new)
            )
            assert all(after[unit] == approved for unit, approved in before.items())


def test_compounds_and_sums(run, german, tmp_path):
    (tmp_path / "text").write_text(
        "Das Quokka frisst am Wintertag.\nDer Sommerdampf stört das Quokka.\n" * 3
    )
    done = run("adapt", tmp_path / "text", "-m", german.path, "-o", tmp_path / "mine.keyfst")
    assert "too short" in done.out
    assert stat.S_IMODE((tmp_path / "mine.keyfst").stat().st_mode) == 0o600
    model = keyfst.Model(tmp_path / "mine.keyfst")
    assert "Quokka" not in done.out  # The model has no q.

    (tmp_path / "text").write_text(
        "Das Tarsier frisst am Wintertag.\nDer Sommerdampf stört das Tarsier.\n" * 3
    )
    run(
        "adapt",
        tmp_path / "text",
        "-m",
        german.path,
        "-o",
        tmp_path / "mine.keyfst",
        "--weight",
        0.4,
    )
    model = keyfst.Model(tmp_path / "mine.keyfst")
    decoder = keyfst.Decoder(model)
    assert (
        decoder.correct("das tarsirr und der tarsiertsg").text == "Das Tarsier und der Tarsiertag"
    )
    with opened(model.path) as stored:
        ngrams, units = stored.language.unpack(), stored.units.unpack()
    assert len(set(units)) == len(units.texts)
    tokens = np.arange(1, ngrams.vocabulary_size)
    for row in range(4, len(ngrams.cost)):
        fitting = tokens[units.left[tokens] == units.right[ngrams.token[row]]]
        if ngrams.token[row] != 1:
            assert np.exp(
                -ngrams.score(np.full(len(fitting), row), fitting)
            ).sum() == pytest.approx(1, abs=0.03)


def test_bad_input(run, german, tmp_path):
    (tmp_path / "text").write_text("Der Tag ist lang\n")
    (tmp_path / "empty").write_text("\n")
    for arguments, message in {
        (tmp_path / "empty", "-o", tmp_path / "out"): "no words",
        (tmp_path / "text", "--weight", 1, "-o", tmp_path / "out"): "above 0 and below 1",
        (tmp_path / "text", "-o", german.path): "overwrite an input",
    }.items():
        failed = run("adapt", "-m", german.path, *arguments)
        assert (failed.status, message in failed.err) == (2, True)
    assert not (tmp_path / "out").exists()


def test_pinyin(run, tmp_path):
    (tmp_path / "text").write_text("我们请邬翊霖来开会。\n今天邬翊霖在实验室。\n" * 20, "utf-8")
    assert run("adapt", tmp_path / "text", "-m", "zh", "-o", tmp_path / "mine.keyfst").status == 0
    old, new = (keyfst.pinyin.Converter(m, gpt="none") for m in ("zh", tmp_path / "mine.keyfst"))
    assert old.convert("wuyilin").text != new.convert("wuyilin").text == "邬翊霖"
    assert new.convert("beijingdaxue").text == "北京大学"


def test_merged_trees_are_the_tree_of_all_spellings():
    chance = random.Random(0)
    entries = [
        (
            chance.randrange(2),
            tuple(chance.choices(range(4), k=chance.randint(1, 6))),
            unit,
            unit / 8,
        )
        for unit in range(300)
    ]
    for cut in (3, 150, 299):
        merged = LexiconTree.of_spellings(entries[:cut], 3).merged(
            LexiconTree.of_spellings(entries[cut:], 3)
        )
        for name, column in vars(LexiconTree.of_spellings(entries, 3)).items():
            assert getattr(merged, name).tolist() == column.tolist()


def test_the_mixture_is_the_mean_on_either_text():
    chance = np.random.default_rng(0)
    texts = [
        np.append(chance.integers(3, top, (50, 5)), np.ones((50, 1), int), axis=1).ravel()
        for top in (9, 12)
    ]
    large, small = (
        kneser_ney.estimate(counts.count(text, 3), kneser_ney.Vocabulary.plain(size, 2)).ngrams
        for text, size in zip(texts, (9, 12), strict=True)
    )
    large = with_tokens(large, np.full(3, 30.0))
    mixed = mixed_in(large, small, 0.3)
    recompute_backoffs(mixed)
    for text in texts:
        mean = 0.7 * np.exp(-large.text_costs(text)) + 0.3 * np.exp(-small.text_costs(text))
        assert mixed.text_costs(text) == pytest.approx(-np.log(mean))


def test_words_join_an_arpa_file(run, german, tmp_path):
    run("export", german.path, "-o", tmp_path)
    (tmp_path / "words").write_text("Quokka\nsommer\n")
    built = run(
        "build",
        "--arpa",
        tmp_path / "lm.arpa",
        "--words",
        tmp_path / "words",
        "--lang",
        "de",
        "-o",
        tmp_path / "m.keyfst",
    )
    assert built.status == 0
    model = keyfst.Model(tmp_path / "m.keyfst")
    assert (
        keyfst.Decoder(model).correct("das quokks ist im sommer").text == "Das Quokka ist im Sommer"
    )
    assert model.token("sommer") is None
    assert model.unigram_costs[model.token("Quokka")] == pytest.approx(-math.log(1e-4), abs=0.2)
