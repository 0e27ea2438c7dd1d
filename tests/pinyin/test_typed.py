"""Everyday input. The rows follow reports about other input methods, and are model-labelled."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import keyfst
from keyfst.pinyin import Case, Converter, Typed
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


def test_a_latin_word_leaves_room_for_its_letters_as_initials(zh):
    found = texts(Converter(zh, gpt="none"), "pdf")
    assert (found[0], len(found)) == ("pdf", 10)


@pytest.mark.parametrize("name", ["静怡", "静宜"])
def test_a_name_from_the_context_is_written_the_same_way_again(zh, name):
    assert Converter(zh, gpt="none").convert("jingyi", f"她叫{name}。我去找").text == name


def test_all_at_once_gives_what_one_by_one_does(converter):
    typed = ["", "xi", "wifimima", "ta lai le. ta zou le.", "bjdx", "yinle", "women shi pengy"]
    inputs = [Case(pinyin="zuo", context="请", id=7), *(Typed(text, "这", text) for text in typed)]
    results = converter.convert_all(inputs)
    assert [result.id for result in results] == [7, *typed]
    assert results[0].text == "坐"
    assert [[c.text for c in result.candidates] for result in results[1:]] == [
        texts(converter, text, context="这") for text in typed
    ]


@pytest.mark.parametrize("jobs", [1, 2])
def test_unspaced_cases_are_cut_anew(run, tmp_path, jobs):
    cases = tmp_path / "cases"
    cases.write_text('{"pinyin": "xi an", "context": "首"}\n{"pinyin": "wo men"}\n' * 120, "utf-8")
    command = "pinyin", "convert", "--cases", cases, "--gpt", "none", "--jobs", jobs
    assert run(*command).out == "西安\n我们\n" * 120
    assert run(*command, "--unspaced").out == "先\n我们\n" * 120


def test_a_leading_candidate_may_have_had_a_slip(zh):
    assert dict(Converter(zh, gpt="none").leading("jintain tianqi"))["今天"] == len("jintain ")


def test_lines_before_one_that_is_too_long_are_answered(tmp_path):
    (tmp_path / "typed").write_text("nihao\n" + "a" * 2001 + "\n")
    command = [sys.executable, "-m", "keyfst", "pinyin", "convert", "--gpt", "none"]
    with (tmp_path / "typed").open() as typed:
        done = subprocess.run(command, stdin=typed, capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stdout) == (2, "你好\n")
    assert "line 2: " in done.stderr
