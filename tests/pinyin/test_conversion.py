import csv
import functools
import json
import math
import random
import re
import warnings
from pathlib import Path

import pynini
import pytest
from hypothesis import given
from hypothesis import strategies as st

import keyfst
from keyfst.build.grammar import Limits
from keyfst.pinyin import Case, Converter, TapDecoder, read_cases
from keyfst.pinyin.build import build_from_text

LINES = (Path(__file__).parents[1] / "data" / "pinyin_cases.tsv").read_text("utf-8").splitlines()
CASES = list(csv.DictReader((line for line in LINES if not line.startswith("#")), delimiter="\t"))
TEXT = "我们先去西安。\n他们是我们的朋友。\n我想见识一下。\n先是我去，他想先下。\n"


@pytest.fixture(scope="module")
def converter():
    model = keyfst.Model("zh")

    @functools.cache
    def converter(options=""):
        fuzzy = options.split() if "/" in options else ()
        return Converter(
            model, gpt="none", fuzzy=fuzzy, shuangpin=None if fuzzy else options or None
        )

    return converter


@pytest.mark.parametrize("case", CASES, ids=[f"{case['kind']}: {case['input']}" for case in CASES])
def test_case(converter, case):
    texts = [c.text for c in converter(case["options"]).convert(case["input"], nbest=50).candidates]
    assert case["first"] in ("", texts[0])
    assert [text for text in texts if text in case["listed"].split()] == case["listed"].split()
    assert case["never"] not in texts


def test_a_rare_reading_does_not_inherit_the_common_ones_frequency(converter):
    assert (converter().convert("de").text, converter().convert("di").text == "的") == ("的", False)


def test_context_decides(converter):
    assert [converter().convert("zuo", before).text for before in ("请", "这", "怎么")] == [
        "坐",
        "座",
        "做",
    ]


def test_each_token_of_a_case_gives_one_character(converter):
    for abbreviate in (False, True):
        result = converter().convert_case(Case(pinyin="xian zai ji dian"), abbreviate=abbreviate)
        assert {len(candidate.text) for candidate in result.candidates} == {4}


@given(st.text("0123456789@#$%&*+=v汉😀", max_size=12))
def test_what_no_syllable_covers_passes_through(converter, text):
    assert converter().convert(f"wo {text}").text[1:] == text


def test_candidates_for_a_leading_part(converter):
    leading = dict(converter().leading("xianzaichifan"))
    assert (leading["现在"], leading["先"]) == (7, 4)


@pytest.mark.parametrize("typed", ["wo men shi", "wo'men'shi", "WO  MEN shi"])
def test_a_leading_candidate_takes_its_separator_without_writing_it(converter, typed):
    leading = dict(converter().leading(typed))
    assert typed[leading["我们"] :] == "shi"
    assert not any("'" in text for text in leading)


@pytest.mark.parametrize(
    ("typed", "text"), [("zhonghuaren'", "中华人"), ("xin nao jian kang", "脑健康")]
)
def test_the_start_of_a_longer_word_does_not_leave_letters(converter, typed, text):
    assert converter().convert(typed).text.endswith(text)
    assert not re.search("[a-z]", converter().convert_case(Case(pinyin="xin nao jian kang")).text)


def test_over_long_input_is_refused(converter):
    with pytest.raises(keyfst.InputError, match="over 2,000"):
        converter().convert("a" * 10**6)


def test_noisy_taps_beat_their_nearest_keys(converter):
    decoder = TapDecoder(converter().model)
    taps = decoder.keyboard.strokes("womenshipengyou")
    for at in (1, 7, 13):  # Each lands just inside the key on its left.
        taps[at] = [(taps[at][0][0] - 0.055, taps[at][0][1], 0)]
    assert decoder.decode([*taps, "!"]).text == "我们是朋友！"
    assert converter().convert("wimenshupengyiu!").text != decoder.decode(taps).text


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    folder = tmp_path_factory.mktemp("zh")
    (folder / "text").write_text(TEXT * 9, "utf-8")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        build_from_text([folder / "text"], Limits(max_units=20)).save(folder / "m")
    return Converter(folder / "m", gpt="none", beam=math.inf)


@pytest.mark.parametrize("seed", range(12))
def test_the_best_path_is_openfsts(tiny, expanded, seed):
    chance = random.Random(seed)
    syllables = " ".join(
        chance.choices(["wo men", "xian", "xi an", "ta", "xiang", "qu", "shi", "peng you"], k=4)
    )
    abbreviate, symbols = seed % 2, tiny.model.info.symbols
    chain = pynini.accep("")
    for typed in syllables.split():
        chain += pynini.union(
            *(
                f"[{n}]"
                for n, s in enumerate(symbols, 1)
                if (s[0] == typed[0] if abbreviate else s == typed)
            )
        )
    lexicon, grammar, write = expanded(tiny.model, ends_sentence=False)
    best = pynini.shortestpath(chain.optimize() @ lexicon.star @ grammar).paths()
    found = tiny.convert_case(Case(context="。", pinyin=syllables), 50, abbreviate).candidates
    assert found[0].cost == pytest.approx(float(best.weight()), abs=1e-3)
    assert write(best.olabels()) in [c.text for c in found if c.cost < found[0].cost + 1e-3]


def test_eval_reads_all_three_formats(run, tmp_path):
    texts = {
        "cases": '{"pinyin": "wo men", "text": "我们"}\n{"pinyin": "ta", "text": "她"}\n',
        "pairs": '[["", "我们"],\n ["", "她"]]',
        "pinyin": "wo men\nta\n",
        "text": "我 们\n她\n",
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text, "utf-8")
    for source in (
        [tmp_path / "cases"],
        [tmp_path / "pairs"],
        ["--parallel", tmp_path / "pinyin", tmp_path / "text"],
    ):
        scores = json.loads(run("pinyin", "eval", *source, "--gpt", "none", "--json").out)
        assert (scores["p@1"], scores["p@5"], scores["character_accuracy"]) == (50, 100, 66.667)


@pytest.mark.parametrize("line", ['{"text": "我"}', '{"pinyin": "wo men", "text": "我"}', "wo men"])
def test_a_malformed_case_names_its_line(run, tmp_path, line):
    (tmp_path / "cases").write_text('{"pinyin": "wo", "text": "我"}\n' + line, "utf-8")
    result = run("pinyin", "eval", tmp_path / "cases", "--gpt", "none")
    assert result.status == 2
    assert "cases, line 2: " in result.err


def test_a_dataset_is_seeded_and_follows_the_recipe(run, tmp_path):
    (tmp_path / "news.txt").write_text(
        "".join(f"{'我们今天一起去学校看朋友' * 5}，{n}。" for n in range(200)), "utf-8"
    )
    first, again, other = (
        run("pinyin", "dataset", tmp_path / "news.txt", "--per-cell", 2, "--seed", seed).out
        for seed in (1, 1, 2)
    )
    cases = [json.loads(line) for line in first.splitlines()]
    assert first == again != other
    assert (
        len({(case["context_len"], case["target_len"]) for case in cases}) * 2 == len(cases) == 18
    )
    assert all(
        len(case["text"]) == len(case["pinyin"].split()) and case["domain"] == "news"
        for case in cases
    )


def test_a_blocked_phrase_is_no_leading_candidate(converter):
    dictionary = keyfst.UserDictionary()
    blocking = Converter(converter().model, gpt="none", dictionary=dictionary)
    assert "我的" in dict(blocking.leading("wodepengyou"))
    dictionary.block("我的")
    assert not any("我的" in text for text, _ in blocking.leading("wodepengyou"))


def test_a_tap_decoder_has_a_stream_too():
    decoder = TapDecoder("zh")
    stream = decoder.stream()
    for stroke in [*decoder.keyboard.strokes("nihaoo"), "\b"]:
        stream.feed(stroke)
    assert stream.commit() == "你好"


def test_exact_text_among_taps_may_be_decomposed(converter):
    decoder = TapDecoder(converter().model)
    assert [decoder.decode([typed]).text for typed in ("lüse", "lu\u0308se")] == ["绿色"] * 2


def test_a_pairs_files_own_word_cuts_set_its_length_classes(tmp_path):
    pairs = [
        [list("我们今天"), ["银行", "行长", "办公室", "门口"]],
        ["我们今天", ["我们去银行看朋友"]],
    ]
    (tmp_path / "pairs").write_text(json.dumps(pairs))
    assert [(case.context_len, case.target_len) for case in read_cases(tmp_path / "pairs")] == [
        ("4-9", "4-9"),
        ("0-3", "1-3"),
    ]
