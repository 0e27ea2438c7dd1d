"""Everyday input. The rows follow reports about other input methods, and are model-labelled."""

import json
from pathlib import Path

import pytest

import keyfst
from keyfst.pinyin import Case, Converter
from keyfst.pinyin.characters import Characters

REPORTS = Path(__file__).parents[1] / "data" / "pinyin_reports.jsonl"
ROWS = [json.loads(line) for line in REPORTS.read_text("utf-8").splitlines()]


@pytest.fixture(scope="module")
def zh():
    return keyfst.Model("zh")


@pytest.fixture(scope="module", params=["none", "zh-gpt"])
def converter(zh, request):
    return Converter(zh, gpt=request.param)


def texts(converter, typed, nbest=10, context=""):
    return [candidate.text for candidate in converter.convert(typed, context, nbest).candidates]


@pytest.mark.parametrize("row", ROWS, ids=[f"{row['kind']}: {row['typed']}" for row in ROWS])
def test_report(converter, row):
    assert row["want"] in texts(converter, row["typed"], max(row["within"], 10))[: row["within"]]


def test_a_lone_syllable_gives_its_own_character_first(zh):
    converter, characters = Converter(zh, gpt="none"), Characters(zh)
    firsts = {s: converter.convert(s).text for s in zh.info.symbols if set(s) & set("aeiouv")}
    # Two syllables, as in xi'an, are just as much what was typed.
    assert {
        s: t for s, t in firsts.items() if len(t) == 1 and t not in characters.matching(s, False)
    } == {}
    assert sum(len(text) > 1 for text in firsts.values()) < 5


@pytest.mark.parametrize("syllable", ["yi", "xian", "e", "lia"])
def test_every_character_of_a_syllable_can_be_reached(zh, converter, syllable):
    found = converter.convert(syllable, nbest=1000).candidates
    assert set(Characters(zh).matching(syllable, False)) <= {candidate.text for candidate in found}
    assert [c.cost for c in found] == sorted(c.cost for c in found)


@pytest.mark.parametrize(("typed", "word"), [("yinle", "音乐"), ("yin xing", "银行")])
def test_a_word_is_not_put_together_from_wrong_readings(converter, typed, word):
    assert word not in texts(converter, typed, 50)


def test_a_quote_that_the_context_opened_is_closed(converter):
    assert converter.convert('xiexie"', "他说“").text == "谢谢”"


def test_each_sentence_has_its_rivals(converter):
    found = texts(converter, "ta lai le. ta zou le.")
    assert {"她来了。他走了。", "他来了。她走了。"} <= set(found)


@pytest.mark.parametrize(("mark", "written"), [(". ", "。"), (",", "，")])
def test_a_long_paragraph_is_cut_at_its_marks(zh, mark, written):
    result = Converter(zh, gpt="none").convert(f"jiage shi 1,000.5 yuan{mark}" * 200)
    assert result.text == f"价格是1,000.5元{written}" * 200
    starts = [word.span[0] for word in result.candidates[0].words]
    assert starts == sorted(set(starts))


def test_a_leading_candidate_takes_its_tone(zh):
    assert dict(Converter(zh, gpt="none").leading("wo3men2shi4"))["我们"] == len("wo3men2")


def test_a_case_may_have_tones(converter):
    assert converter.convert_case(Case(pinyin="ni3 hǎo")).text == "你好"


def test_a_case_of_one_syllable_reaches_all_its_characters(zh):
    found = Converter(zh, gpt="none").convert_case(Case(pinyin="yi"), 1000).candidates
    assert set(Characters(zh).matching("yi", False)) <= {candidate.text for candidate in found}
