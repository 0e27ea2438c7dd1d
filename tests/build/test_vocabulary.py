"""Typos, casing and slurs in what a model is built from. The labels are model-labelled."""

import random
import warnings

import pytest

import keyfst
from keyfst import InputError
from keyfst.build import Settings, build_model
from keyfst.build.dictionaries import right_words
from keyfst.build.material import Sources, read_material
from keyfst.build.neighbours import neighbours
from keyfst.language import Language


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        if isinstance(content, dict):
            content = "".join(f"{word}\t{count}\n" for word, count in content.items())
        (tmp_path / name).write_text(content, "utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def material(write):
    def material(text, listed, right, language="en"):
        sources = Sources(
            [write("text", text)],
            [write("list", listed)],
            dictionaries=[write("right", right.replace(" ", "\n"))] if right else [],
        )
        return read_material(sources, Language.load(language))

    return material


def text_of(material):
    corpus = material.corpus
    return " ".join(corpus.words[word] for word in next(corpus.blocks) if word)


def invented(count, seed):
    chance = random.Random(seed)
    syllables = [a + b for a in "bdfgklmnprstv" for b in "aeiou"]
    return ["".join(chance.choices(syllables, k=4)) for _ in range(count)]


def test_neighbours_are_those_that_a_plain_comparison_finds():
    chance = random.Random(0)
    words = ["".join(chance.choices("abcæ", k=chance.randint(1, 5))) for _ in range(120)]

    def shortened(word):
        return {word[:at] + word[at + 1 :] for at in range(len(word) + 1)}

    expected = [
        (a, b)
        for a, query in enumerate(words[:60])
        for b, target in enumerate(words[60:])
        if shortened(query) & shortened(target)
    ]
    assert list(zip(*neighbours(words[:60], words[60:], 60), strict=True)) == expected


def test_typos_go_and_other_unknown_words_stay(material):
    right, new = invented(600, 1), invented(300, 2)
    slips = {word[:4] + word[5:]: word for word in right[:40]}
    slips |= {"definately": "definitely", "tommorow": "tomorrow", "dont": "don't"}
    right += ["definitely", "tomorrow", "don't", "the", "table"]
    kept = ["tbh", "rizz", "Zuko", *new]
    listed = dict.fromkeys(right, 10**5) | {"the": 10**9} | dict.fromkeys([*slips, *kept], 100)
    found = material(
        "We definately dont know Zuko\n" * 2 + "the table\n" * 10**5 + "definitely don't\n" * 200,
        listed,
        " ".join(right),
    )
    assert {t.typed: t.meant for t in found.typos if t.probability > 0.5}.items() >= slips.items()
    assert found.listed.keys() >= {"tbh", "rizz", "Zuko"}
    assert len(found.listed.keys() & new) > 0.97 * len(new)  # Some are near others by chance.
    assert found.listed.keys().isdisjoint(slips)
    assert text_of(found).startswith("we definitely don't know Zuko")


def test_without_a_dictionary_nothing_is_a_typo(material):
    found = material("definately\n", {"definitely": 10**6, "definately": 1}, "")
    assert (found.typos, text_of(found)) == ([], "definately")


def test_old_german_spelling_becomes_the_new(material):
    listed = {"dass": 900, "daß": 500, "Straße": 90, "Strasse": 20, "Maße": 9, "Masse": 9}
    found = material("Er sagt daß die Strasse Masse hat\n", listed, "dass Straße Maße Masse", "de")
    assert text_of(found) == "er sagt dass die Straße Masse hat"
    assert {"Maße", "Masse"} <= found.listed.keys()


def test_pieces_of_words_and_words_run_together_go(material):
    listed = dict.fromkeys(["of", "the", "tomorrow", "isn't"], 10**6) | {"isn": 10**6}
    listed |= dict.fromkeys(["Tomo", "ofthe", "Zorba"], 10)
    found = material("of the\n", listed, "of the tomorrow isn't")
    assert found.listed.keys() & {"Tomo", "tomo", "ofthe", "isn", "Zorba"} <= {"Zorba"}
    assert "zorba" in map(str.lower, found.listed)


@pytest.mark.parametrize(
    ("word", "why"),
    [
        ("blorp", "its capital is a lone entry at the list's end"),
        ("Nguyen", "the list would have had it in lower case too"),
        ("Oslo", "the dictionary says so"),
        ("Zuko", "the text says so"),
        ("plumbers", "it only opened a sentence"),
        ("mg", "it is a unit"),
    ],
)
def test_a_capital_needs_evidence(material, word, why):
    listed = {"we": 10**6, "Nguyen": 900, "Blorp": 10, "oslo": 10, "zuko": 10, "plumbers": 10}
    text = "Plumbers met Zuko\n" + "we met Zuko\n" * 3
    found = material(text, listed | {"Mg": 10}, "we met Oslo Mg")
    assert max((w for w in found.listed if w.lower() == word.lower()), key=found.listed.get) == word


def test_an_informal_word_leads_the_noun_that_it_looks_like(material):
    found = material("ein Grad\n" * 9, {"ein": 900, "Grad": 90, "und": 9}, "ein Grad", "de")
    assert found.listed["grad"] > found.listed["Grad"]


def test_careless_casing_in_the_text_is_mended(material):
    text = "On Friday I go\n" * 5 + "on friday i GO\n"
    assert text_of(material(text, {"on": 1}, "on Friday I i go")) == " ".join(
        ["on Friday I go"] * 6
    )


def test_a_hunspell_dictionary_gives_its_forms(write):
    affixes = "SET UTF-8\nNEEDAFFIX N\nFORBIDDENWORD X\nPFX U Y 1\nPFX U 0 un .\nSFX S Y 2\nSFX S y ies [^aeiou]y\nSFX S 0 s [^y]\n"
    write("tiny.aff", affixes)
    path = write("tiny.dic", "5\ntry/S\nlock/US\nscissor/NS\nOslo\nalot/X\n")
    assert right_words([path], Language("en")) == set(
        "try tries lock locks unlock unlocks scissors Oslo".split()
    )


def test_a_hunspell_dictionary_needs_its_affixes(write):
    with pytest.raises(InputError, match=r"lone\.aff"):
        right_words([write("lone.dic", "1\nword\n")], Language("en"))


def test_slurs_are_words_and_parts_but_not_starts_of_words(write):
    text = write("text", "wij negeren de neger en de negerzoen en de zoen\n" * 40)
    with warnings.catch_warnings(action="ignore"):
        build_model([text], Language.load("nl"), Settings()).save(text.with_suffix(".keyfst"))
    decoder = keyfst.Decoder(text.with_suffix(".keyfst"))
    stream = decoder.stream("wij ")
    for stroke in decoder.keyboard.strokes("neg"):
        stream.feed(stroke)
    offered = {suggestion.text for suggestion in stream.candidates(20)}
    assert {word for word in offered if word.startswith("neger")} == {"negeren"}
