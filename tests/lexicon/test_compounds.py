import pytest
from hypothesis import given
from hypothesis import strategies as st

import keyfst
from keyfst.language import Link
from keyfst.lexicon.annotate import Annotator
from keyfst.lexicon.decompound import Decompounder


@pytest.mark.parametrize(
    ("language", "parts"),
    [
        *(
            ("de", p)
            for p in "Versicherungs+betrug Schul+bus Ordnungs+sinn Schwanen+gesang Modell+dampf+maschinen+händler Verbrechen Freundschaft".split()
        ),
        *(("da", p) for p in "frem+bringe barn+løs Christians+borg mulighed".split()),
        *(("nl", p) for p in "zonne+bloem zee-+egel fiets+bel regering".split()),
    ],
)
def test_split(bundled, language, parts):
    assert bundled(language).model.split(parts.replace("+", "")) == parts.split("+")


@given(st.text(max_size=30) | st.from_regex(r"(Haus|tür|-|İ|s){1,6}", fullmatch=True))
def test_parts_always_spell_the_word(bundled, word):
    assert "".join(bundled("de").model.split(word)) == word


@pytest.mark.parametrize(
    ("word", "units"),
    [
        ("Arbeitsamt", "arbeits|1 1|Amt"),  # Only the constituents are listed.
        ("Arbeitsamtt", "arbeits|1 1|<unk>"),
        ("Haustür", "haus|1 1|Tür"),  # Only the compound is.
        ("Hausamtt", "<unk>"),
        ("Arbiet", "<unk>"),
    ],
)
def test_the_papers_vocabulary_rule(word, units):
    parts = Decompounder({"arbeits": 9, "haus": 9}, {"amt": 9, "amtt": 9, "tür": 9}, {})
    annotator = Annotator(parts, (Link(add="s"),), dict.fromkeys(["arbeit", "amt", "haustür"]))
    assert " ".join(map(str, annotator.units(word))) == units


def test_a_typo_in_the_corpus_is_no_suggestion(build, tmp_path):
    (tmp_path / "curated").write_text("we\nreferred\nit\nsoon\n")
    model = build(
        "we reffered it\n" * 9 + "we referred it\n", "en", vocabulary=tmp_path / "curated"
    )
    assert model.token("reffered") is None
    assert model.token("soon") is not None
    assert keyfst.Decoder(model).correct("we refered it").text == "We referred it"


@pytest.mark.parametrize("word", ["Modelldampfmaschinenhändler", "Versicherungsbetrüger"])
def test_a_compound_that_the_corpus_never_held_is_tapped_and_swiped(german, german_text, word):
    assert word not in german_text
    decoder = keyfst.Decoder(german)
    swipe = [(x, y, 12 * at) for at, (x, y) in enumerate(decoder.keyboard.ideal_path(word))]
    assert decoder.correct(word.lower().replace("er", "rr"), "der").text == word
    assert decoder.decode([swipe], "der").text == word


def test_words_and_their_compound_stay_distinct(german):
    decoder = keyfst.Decoder(german)
    assert decoder.correct("ein sommer tag").text == "Ein Sommer Tag"
    assert decoder.correct("ein sommertag").text == "Ein Sommertag"


def test_two_analyses_make_one_candidate(german):
    decoder = keyfst.Decoder(german)
    lattice = decoder.lattice(decoder.keyboard.strokes("staubecken"), "das")
    assert {"Becken", "Ecken"} <= {german.text(unit) for unit in lattice.unit.tolist() if unit >= 0}
    texts = [c.text for c in decoder.correct("staubecken", "das", 20).candidates]
    assert texts[0] == "Staubecken"
    assert len(texts) == len(set(texts))


def test_a_second_inner_class_works_from_text_to_decoding(build):
    model = build("a foot|1 1|ball\nan un|2 2|happy ball\nso happy\n" * 5, "en", annotated=True)
    decoder = keyfst.Decoder(model)
    assert decoder.correct("unhappt", "an").candidates[0].words[0].units == ["un", "happy"]
    assert all(
        word.units != ["un", "ball"]
        for c in decoder.correct("unball", "an", 20).candidates
        for word in c.words
    )


def test_annotated_neighbours_must_agree(build):
    with pytest.raises(keyfst.InputError, match=r"un\|2 1\|ball"):
        build("un|2 1|ball\n", "en", annotated=True)


def test_a_new_language_needs_no_code(build):
    model = build(
        "vår skola har en gård\nen flicka såg vår skola\npå en gård står ett träd\n" * 4, "sv"
    )
    assert keyfst.Decoder(model).correct("vår skolgårf").text == "Vår skolgård"


def test_swiss_text_keeps_its_spelling(build, german_text):
    model = build(german_text.replace("ß", "ss"))
    assert keyfst.Decoder(model).correct("strasse", "der").text == "Strasse"
