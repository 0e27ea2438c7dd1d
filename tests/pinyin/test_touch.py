"""Pinyin by taps, nine keys and swipes."""

import functools
import json
import pickle

import pytest

import keyfst
from keyfst.evaluation.error_rates import Tally
from keyfst.pinyin import TapDecoder

PAD = {str(n): ((n - 1) % 3 / 3 + 1 / 6, (n - 1) // 3 / 4 + 1 / 8) for n in range(1, 10)}
TEXT = "我们是朋友。\n今天天气很好，我想去银行。\n他用Python写了3个程序！\n"


@pytest.fixture(scope="module")
def decoder():
    model = keyfst.Model("zh")

    @functools.cache
    def decoder(layout="qwerty", gpt="none", **habits):
        return TapDecoder(model, layout, gpt=gpt, **habits)

    return decoder


def dialled(digits):
    return [[(*PAD[digit], 200 * at)] if digit in PAD else digit for at, digit in enumerate(digits)]


def swiped(keyboard, words):
    paths = enumerate(map(keyboard.ideal_path, words.split()))
    return [[(x, y, 5000 * n + 12 * at) for at, (x, y) in enumerate(path)] for n, path in paths]


def texts(result):
    return [candidate.text for candidate in result.candidates]


@pytest.mark.parametrize(
    ("typed", "text"),
    [
        ("womenshipengyou", "我们是朋友"),
        ("womenshipngyou", "我们是朋友"),
        ("womenshipenngyou", "我们是朋友"),
        ("womenshipegnyou", "我们是朋友"),
        ("womenshpiengyou", "我们是朋友"),  # A swap across two syllables.
        ("women shi pengy", "我们是朋友"),
        ("zhon", "中"),
        ("shan", "山"),
        ("xi'an", "西安"),
        ("nihao, shijie!", "你好，世界！"),
        ("jiage shi 3.5 yuan", "价格是3.5元"),
        ("wo yong Python xie dai ma", "我用Python写代码"),
        ("dakai www.example.com", "打开www.example.com"),
        ("lüse", "绿色"),
        ("nihao\nshijie", "你好\n世界"),
        ("", ""),
    ],
)
def test_taps_read_as_letters_do(decoder, typed, text):
    assert decoder().correct(typed).text == text


@pytest.mark.parametrize("gpt", ["none", None])
@pytest.mark.parametrize(
    ("digits", "text"),
    [("64426", "你好"), ("966367447364968!", "我们是朋友！"), ("94664486736646", "中国人民")],
)
def test_nine_keys(decoder, gpt, digits, text):
    assert decoder("nine-key", gpt).decode(dialled(digits)).text == text


def test_the_first_key_ends_a_syllable(decoder):
    pad = decoder("nine-key")
    assert "先" in texts(pad.decode(dialled("9426"), nbest=20))
    parted = texts(pad.decode(dialled("94126"), nbest=5))
    assert "西安" in parted and "先" not in parted


def test_correct_knows_the_letters_on_nine_keys(decoder):
    assert [decoder("nine-key").correct(typed).text for typed in ("shan", "qian")] == ["山", "前"]


@pytest.mark.parametrize("gpt", ["none", None])
@pytest.mark.parametrize("words", ["wo men shi peng you", "women shi pengyou", "womenshi peng you"])
def test_a_swipe_spells_a_syllable_or_more(decoder, gpt, words):
    result = decoder(gpt=gpt).decode(swiped(decoder().keyboard, words))
    assert result.text == "我们是朋友"
    assert result.models == (("zh",) if gpt else ("zh", "zh-gpt"))


def test_swipes_taps_and_marks_mix_and_spans_count_strokes(decoder):
    keyboard = decoder().keyboard
    strokes = [*swiped(keyboard, "zhongguo"), "，", *keyboard.strokes("xiexie")]
    stream = decoder().stream()
    for stroke in strokes:
        stream.feed(stroke)
    words = [(word.text, word.span) for word in stream.result().candidates[0].words]
    assert words == [("中国", (0, 1)), ("，", (1, 2)), ("谢谢", (2, 8))]


def test_habits_apply_to_touches_and_survive_pickling(decoder):
    double = pickle.loads(pickle.dumps(decoder(shuangpin="xiaohe")))
    assert double.correct("vsgo").text == "中国"
    assert double.decode(swiped(double.keyboard, "vsgo")).text == "中国"
    assert decoder(fuzzy=("z/zh",)).correct("zongguorenmin").text == "中国人民"


@pytest.mark.parametrize(
    ("layout", "options", "most"),
    [
        ("qwerty", ["--mode", "tap"], 10),
        ("nine-key", ["--mode", "tap"], 25),
        ("qwerty", ["--mode", "swipe"], 15),
        ("qwerty", ["--mode", "swipe", "--by-words"], 15),
    ],
)
def test_simulated_logs_read_back(run, tmp_path, layout, options, most):
    (tmp_path / "text").write_text(TEXT * 3, "utf-8")
    run("simulate", tmp_path / "text", "--layout", layout, *options, "-o", tmp_path / "log")
    scores = json.loads(run("eval", tmp_path / "log", "--model", "zh", "--json").out)
    assert scores["words"] == 3 * (6 + 13 + 10)
    assert scores["wer"] < most
    if "swipe" in options:
        strokes = next(keyfst.read_log(tmp_path / "log")).strokes
        assert len(strokes) == (4 if "--by-words" in options else 6)


def test_chinese_is_counted_by_characters():
    tally = Tally()
    tally.add("我用wifi上网", "我用 WiFi 上往")
    summary = tally.summary()
    assert [summary[name] for name in ("words", "errors", "wer", "cer")] == [5, 1, 20, 12.5]
