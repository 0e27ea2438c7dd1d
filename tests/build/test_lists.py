"""The word lists that people have."""

import gzip
import itertools
import random

import pytest

import keyfst
from keyfst.build import build_model, dictionaries, lists
from keyfst.language import Language, Link
from keyfst.lexicon.learn_links import learn_links
from keyfst.lexicon.spelling import key_spellings
from keyfst.lexicon.units import Unit

COMBINED = """\
dictionary=main:fr,locale=fr,description=Exemple,date=1700000000,version=1
 word=bonjour,f=160,flags=,originalFreq=160
  bigram=madame,f=120
 word=madame,f=140,flags=,originalFreq=140
 word=aujourd'hui,f=150,flags=,originalFreq=150
 word=ojd,f=0,not_a_word=true
  shortcut=aujourd'hui,f=whitelist
 word=zut,f=60,flags=,originalFreq=60,possibly_offensive=true
 word=but,f=150
 word=l'ami,f=100
 word=Lyon,f=20
 word=flûte,f=0
"""
AFFIXES = """\
SET KOI8-R
NOSUGGEST !
FORBIDDENWORD *
SFX A Y 3
SFX A а у а
SFX A а ами а
SFX A а ой а
PFX N Y 1
PFX N 0 не .
"""
STEMS = "6\nсобака/A\nкнига/A\nправда/AN\nМосква/A\nгадина/A!\nкнигой/*\nкм/!\n"


@pytest.fixture
def built(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "fr.combined").write_text(COMBINED)
    (tmp_path / "ru.aff").write_text(AFFIXES, "koi8-r")
    (tmp_path / "ru.dic").write_text(STEMS, "koi8-r")

    def built(*arguments):
        result = run("build", *arguments, "-o", "model")
        assert (result.status, result.err) == (0, "")
        return keyfst.Decoder("model")

    return built


def offered(decoder, text):
    stream = decoder.stream()
    for stroke in decoder.keyboard.strokes(text):
        stream.feed(stroke)
    return [s.text.lower() for s in stream.candidates(20) if s.source != "literal"]


def test_a_combined_list_alone(built):
    decoder = built("--words", "fr.combined", "--lang", "fr")
    assert (
        decoder.correct("bonjoir madsme aujourdhui lyon").text == "Bonjour madame aujourd'hui Lyon"
    )
    assert decoder.correct("lami Xylophène").text == "L'ami Xylophène"
    assert (offered(decoder, "")[0], offered(decoder, "bonjour ")[0]) == ("bonjour", "madame")
    assert (decoder.model.token("ojd"), decoder.correct("ojd").text) == (None, "Aujourd'hui")


@pytest.mark.parametrize("word", ["zut", "flûte"])
def test_an_offensive_word_is_kept_but_never_offered(built, tmp_path, word):
    """Even where the text has it."""
    (tmp_path / "text").write_text(f"bonjour {word}\n" * 3)
    with pytest.warns(UserWarning, match="too small"):
        build_model(["text"], Language.load("fr"), word_lists=["fr.combined"]).save("model")
    decoder = keyfst.Decoder("model")
    assert decoder.correct(f"bonjour {word}").text == f"Bonjour {word}"
    assert word not in offered(decoder, f"bonjour {word[:-1]}") + offered(decoder, "bonjour ")


def test_a_list_alone_takes_the_other_options(built, tmp_path):
    (tmp_path / "held").write_text("bonjour madame\n")
    options = "--order 4 --word-classes 5 --held-out held --memory 200M --dictionary fr.combined"
    assert (
        built("--words", "fr.combined", "--lang", "fr", *options.split()).correct("bonjoir").text
        == "Bonjour"
    )


def test_a_combined_list_as_people_save_it(built, tmp_path):
    plain = built("--words", "fr.combined", "--lang", "fr").model.unigram_costs.tolist()
    text = "\ufeff# French\n\n" + COMBINED.replace("'", "’").replace("û", "u\u0302")
    (tmp_path / "list.gz").write_bytes(gzip.compress(text.replace("\n", "\r\n").encode()))
    assert built("--words", "list.gz", "--lang", "fr").model.unigram_costs.tolist() == plain


def test_a_shortcut_makes_no_spelling_dearer():
    language = Language("en", confusions={"im": "i'm"})
    assert {s.symbols: s.cost for s in key_spellings([Unit("I'm")], language, {})}["im"] < 1


def test_a_combined_list_can_be_imported(built, run):
    assert run("words", "import", "mine", "fr.combined").status == 0
    with keyfst.UserDictionary("mine") as words:
        assert (words.blocked(), words.followers("bonjour")) == (["flûte", "zut"], ["madame"])
        assert "ojd" not in [word for word, _, _ in words.words()]


@pytest.mark.parametrize("listed", [100, 2], ids=["as unigrams", "in the lexicon alone"])
def test_a_hunspell_dictionary_alone(built, monkeypatch, listed):
    monkeypatch.setattr(lists, "LISTED_FORMS", listed)
    decoder = built("--words", "ru.dic", "--lang", "ru")
    assert decoder.correct("собакамм неправлу москвой").text == "Собаками неправду Москвой"
    assert "книгами" in offered(decoder, "книг")
    assert "книгой" not in offered(decoder, "книг")
    assert "гадину" not in offered(decoder, "гадин")


def test_only_words_that_may_offend_are_hidden(built):
    listings = lists.WordLists(["ru.dic"], Language.load("ru"))
    listings.frequencies()
    assert listings.language.offensive == "гадина гадинами гадиной гадину"


def test_forms_of_a_stem_in_use_rank_higher(built):
    listed = lists.WordLists(["ru.dic"], Language.load("ru")).frequencies(["собаку"], [1])[0].shares
    assert listed["собаками"] > listed["книга"] > listed["книгу"] > listed["книгами"]


def test_endless_affixes_are_cut_short(tmp_path, monkeypatch):
    monkeypatch.setattr(dictionaries, "ALL_FORMS", 200)
    endings = ["".join(letters) for letters in itertools.product("abcdefghij", repeat=3)]
    (tmp_path / "x.aff").write_text(
        "SFX A Y 1000\n" + "".join(f"SFX A 0 {e}/A .\n" for e in endings)
    )
    (tmp_path / "x.dic").write_text("2\none/A\ntwo/A\n")
    with pytest.warns(UserWarning, match="2 entries have too many forms"):
        words = dictionaries.right_words([tmp_path / "x.dic"], Language("x"))
    assert {"one", "two", "twoaaa"} < words
    assert len(words) < 210


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("fr.combined", "fr.combined: this is a word list, not running text; give it with --words"),
        ("ru.dic", "give it with --words"),
        ("counts", "give it with --words"),
        ("--words ru.aff", "give the .dic file"),
        ("--words lone.dic", "put lone.aff beside it"),
        ("--words bad", "bad, line 4: cannot read"),
        ("", "give a corpus or --words"),
    ],
)
def test_a_wrong_file_is_named(built, run, tmp_path, arguments, message):
    (tmp_path / "lone.dic").write_text("1\nword/A\n")
    (tmp_path / "counts").write_text("".join(f"word\t{count}\n" for count in range(30)))
    (tmp_path / "bad").write_text(COMBINED.replace("f=140,", "f=often,"))
    result = run("build", *arguments.split(), "--lang", "fr", "-o", "model")
    assert (result.status, message in result.err) == (2, True)


def invented_language():
    """Words that end in a drop it before another word, and those that end in t add o."""
    chance = random.Random(0)
    stems = [
        "".join(chance.choice("bdfgklmnprsv") + chance.choice("eiu") for _ in "12")
        for _ in range(300)
    ]
    words = [stem + chance.choice(["na", "t", "l", "m"]) for stem in stems]
    frequencies = dict.fromkeys(words, 20)
    for _ in range(1500):
        first, last = chance.choice(words), chance.choice(words[:60])
        frequencies[first.removesuffix("a") + "o" * first.endswith("t") + last] = 1
    return frequencies


def test_links_are_learned():
    assert set(learn_links(invented_language())) == {Link(drop="a"), Link(add="o")}
    assert learn_links({"word": 1}) == ()


def test_a_model_keeps_the_links_that_its_file_lacked(build, tmp_path):
    (tmp_path / "x.toml").write_text('name = "x"\n[compounding]\n')
    frequencies = invented_language()
    model = build(
        "".join(f"{word}\n" * count for word, count in frequencies.items()), tmp_path / "x.toml"
    )
    assert set(model.language.compounding.links) == {Link(drop="a"), Link(add="o")}
    linked = [Unit(word + "o", right=1) for word in list(frequencies)[:300] if word.endswith("t")]
    assert all(model.token(*unit) for unit in linked)
