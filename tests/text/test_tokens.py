import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from keyfst.language import Language
from keyfst.text.tokens import Kind, kind_of, last_grapheme, tokeniser


def reader(name):
    return tokeniser(Language.load(name))


@settings(max_examples=300)
@given(st.text() | st.text("ab Z1.,'’-@:/(\")?\n\u0301😀"), st.sampled_from(["en", "de", "nl"]))
def test_any_string_is_read_and_written_back_unchanged(text, language):
    assert "".join(reader(language).read(text)) == text


@pytest.mark.parametrize(
    ("language", "tokens"),
    [
        ("en", 'It’s| |3.50|,| |"|co|-|op|"| |there|.'),
        ("en", "see| |https://ex-ample.org/a_b?q=1|,| |or| |j.doe+x@mial.com|."),
        ("en", "@marrk| |#tbt| |/usr/bin| |--dry-run| |.gitignore| |C:\\Users| |snake_case"),
        ("en", "wait|...|what|?!| |:p| |<3| |👩‍👩‍👧|🇩🇰|🇳🇱"),
        ("en", "(c)| |a)| |'|slow|'| |the| |90's| |5kg| |$|5"),
        ("en", "i.e.| |Dr.| |Who| |vs.| |plan| |B|."),
        ("de", "am| |3.| |Mai| |2020|.| |z.| |B.| |3,50| |€| |Kunde|(n)"),
        ("nl", "'s|-|Hertogenbosch| |’t| |foto's| |i.p.v."),
        ("da", "f.eks.| |bl.a.| |kl.| |12.30|."),
        ("en", "हिन्दी| |cafe\u0301"),
    ],
)
def test_tokens(language, tokens):
    assert reader(language).read(tokens.replace("|", "")) == tokens.split("|")


def test_kinds():
    tokens = ["\t ", "don't", "bzw.", "'s", "3de", "a@b.c", "?!", "…"]
    assert [kind_of(token) for token in tokens] == list(Kind)


def test_terms_keep_apostrophes_and_lose_punctuation():
    terms = reader("en").terms('It’s 3.50 - "co-op" there etc. and. Next \r\n ')
    assert terms == ["It's", "3.50", "co", "-", "op", "there", "etc", "and", "\n", "Next", "\n"]


def test_a_language_chooses_the_marks_that_are_context():
    assert tokeniser(Language("x", context_marks=",")).terms("a, b; c") == ["a", ",", "b", "c"]


@pytest.mark.parametrize(
    ("language", "opening", "going_on"),
    [
        ("en", ["", '"', "Go. ", "5%. ", "in 2020. ", "So am I. ", 'He said "go." ', "Hi\n", "Why? ("], ["Go ", "approx. ", "e.g. ", "Wait... ", '"Why?" ', "Hi,\n", "5 ", "Go."]),
        ("de", ["Es war 2020. ", "Um 12.30. "], ["am 3. ", "evtl. ", "z. B. ", "z.B. ", "am 3.5. "]),
        ("nl", ["'s ", "Ja. 't "], ["Ik kom 's ", "de foto's "]),
    ],
)  # fmt: skip
def test_where_a_sentence_opens(language, opening, going_on):
    assert list(filter(reader(language).opens_sentence, opening + going_on)) == opening


def test_a_backspace_deletes_what_looks_like_one_character():
    endings = ["b", "e\u0301", "👩‍👩‍👧", "🇳🇱", "\r\n", "👍🏽"]
    assert [last_grapheme(f"a🇩🇰{ending}") for ending in endings] == endings
