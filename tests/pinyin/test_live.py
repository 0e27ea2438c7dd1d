"""The stream, for pinyin. The wanted texts of the reported cases are model-labelled."""

import json
from pathlib import Path

import pytest

import keyfst
from keyfst.pinyin import Converter

LINES = (Path(__file__).parents[1] / "data" / "pinyin_stream_cases.jsonl").read_bytes()
CASES = list(map(json.loads, LINES.splitlines()))


@pytest.fixture(scope="module")
def plain():
    return Converter(gpt="none")


@pytest.fixture
def words():
    return keyfst.UserDictionary()


@pytest.fixture
def learning(plain, words):
    return Converter(plain.model, gpt="none", dictionary=words)


def typed(converter, text, context=""):
    stream = converter.stream(context)
    stream.type(text)
    return stream


def offered(stream, limit=10):
    return [suggestion.text for suggestion in stream.candidates(limit)]


def choose(stream, *texts):
    for text in texts:
        stream.choose(next(s for s in stream.candidates(1000) if s.text == text))
    return stream


@pytest.mark.parametrize("gpt", ["none", None])
@pytest.mark.parametrize("case", CASES, ids=[case["want"] for case in CASES])
def test_report(plain, words, gpt, case):
    converter = Converter(plain.model, gpt=gpt, dictionary=words)
    stream = converter.stream()
    for action, *arguments in case["do"]:
        if action == "type":
            stream.type(*arguments)
        elif action == "choose":
            choose(stream, *arguments)
        elif action == "learn":
            words.learn(*arguments)
        elif action == "restart":
            stream = converter.stream()
    assert case["want"] in offered(stream, case["within"])
    assert converter.convert(stream.pending, nbest=1).text == stream.text == case["want"]


@pytest.mark.parametrize(
    ("keys", "text"),
    [
        ("ni hao", "你好"),
        ("nihao\nshijie", "你好\n世界"),
        ("nihao\r\n\tshijie", "你好\r\n\t世界"),
        (" nihao  shijie", " 你好  世界"),
        ("  nihao", "  你好"),
        ("你好 世界", "你好 世界"),
        ("2024 12 3.5", "2024 12 3.5"),
        ("nihao, shijie!", "你好，世界！"),
    ],
)
def test_only_a_space_beside_pinyin_is_no_text(plain, keys, text):
    assert typed(plain, keys).commit() == text


def test_a_part_leaves_the_line_break_after_it(plain):
    stream = choose(typed(plain, "ni hao\nshijie"), "你", "好")
    assert (stream.pending, stream.text) == ("\nshijie", "你好\n世界")


def test_spaces_at_the_end_stay_and_are_undone_whole(plain):
    stream = typed(plain, "  nihao   ")
    stream.commit()
    assert stream.text == "  你好   "
    stream.undo()
    assert stream.pending == "  nihao   "


def test_parts_can_be_chosen_after_marks_and_numbers(learning, words):
    stream = choose(typed(learning, "nihao, 3 li hao!"), "你好", "， 3黎", "昊")
    assert (stream.committed, stream.pending) == ("你好， 3黎昊", "!")
    assert ("黎昊", 1, "li hao") in words.words()


@pytest.mark.parametrize("gpt", ["none", None])
def test_asking_for_more_reaches_everything_and_moves_nothing(plain, gpt):
    converter = Converter(plain.model, gpt=gpt)
    for keys, wanted in (("xi", "膝"), ("lizi", "梨 栗子"), ("fanguanlaoban", "饭馆 蕃 芳")):
        stream = typed(converter, keys)
        everything = offered(stream, 1000)
        assert set(wanted.split()) <= set(everything)
        assert all(offered(stream, limit) == everything[:limit] for limit in (1, 5, 10, 30))


@pytest.mark.parametrize("layout", ["qwerty", "nine-key"])
def test_taps_are_chosen_from_in_parts(plain, layout):
    stream = plain.stream(layout=layout)
    for stroke in keyfst.Decoder("en", layout).keyboard.strokes("nihaoo"):
        stream.feed(stroke)
    stream.backspace()
    assert (stream.text, stream.literal.replace(" ", "")) == ("你好", "nihao")
    assert choose(stream, "倪", "昊").text == "倪昊"
    stream.undo()
    assert (stream.committed, len(stream.pending)) == ("倪", 3)


def test_swipes_are_chosen_from_in_parts(plain):
    stream, keyboard = plain.stream(), keyfst.Decoder("en").keyboard
    for word in ("li", "laoshi"):
        stream.swipe([(x, y, 12 * at) for at, (x, y) in enumerate(keyboard.ideal_path(word))])
    assert (stream.text, stream.literal) == ("李老师", "li lao shi")
    assert choose(stream, "黎").commit() == "黎老师"


def test_nothing_is_learned_without_a_dictionary(plain):
    stream = plain.stream()
    for _ in range(5):
        stream.type("shiyan")
        choose(stream, "誓言")
        stream.type("。")
        stream.commit()
    stream.type("shiyan")
    assert offered(stream)[0] != "誓言"


@pytest.mark.parametrize("gpt", ["none", None])
def test_parts_become_a_phrase_with_the_reading_that_was_typed(plain, words, gpt):
    converter = Converter(plain.model, gpt=gpt, dictionary=words)
    choose(typed(converter, "shanzhixuan"), *"单芷萱")
    assert ("单芷萱", 1, "shan zhi xuan") in words.words()
    assert typed(converter, "shanzhixuan").text == "单芷萱"
    assert "单芷萱" in offered(typed(converter, "szx"))
    assert typed(converter, "zhi").text != "芷"  # Once is no habit.


def test_a_commit_finishes_a_phrase_but_teaches_nothing_else(learning, words):
    typed(learning, "women").commit()
    assert words.words() == []
    choose(typed(learning, "lilaoshi"), "黎").accept()
    assert [text for text, _, _ in words.words()] == ["黎", "黎老师"]


def test_pinyin_that_was_typed_anew_is_no_part_of_a_phrase(learning, words):
    stream = choose(typed(learning, "lihao"), "黎")
    stream.type("\b\b\bhao")
    stream.commit()
    assert [text for text, _, _ in words.words()] == ["黎"]


def test_undo_takes_a_lesson_back_and_redo_repeats_it(learning, words):
    words.learn("黎", "li")
    stream = choose(typed(learning, "lihao"), "黎", "昊")
    learned = words.words()
    stream.undo()
    assert words.words() == [("黎", 2, "li")]
    stream.redo()
    assert words.words() == learned
    stream.undo()
    stream.undo()
    assert (words.words(), stream.pending) == ([("黎", 1, "li")], "lihao")


def test_a_word_that_is_put_right_later_is_learned_too(learning, words):
    stream = typed(learning, "shiyan")
    stream.move(1)
    assert choose(stream, "誓言").text == "誓言"
    assert words.words() == [("誓言", 1, "shi yan")]
    stream.undo()
    assert words.words() == []


def test_a_habit_does_not_outweigh_what_was_typed(learning, words):
    words.add(words=[("上", 100, "shang")])
    assert typed(learning, "shan").text == "山"


@pytest.mark.parametrize(("keys", "following"), [("xiexie", "你"), ("zhonghua", "民族")])
def test_after_a_commit_it_predicts(plain, keys, following):
    stream = typed(plain, keys)
    before = stream.commit()
    assert {suggestion.source for suggestion in stream.candidates()} == {"prediction"}
    assert following in offered(stream)
    assert choose(stream, following).text == before + following


def test_what_followed_before_is_predicted_unless_it_is_blocked(learning, words):
    stream = choose(typed(learning, "xiexie"), "谢谢")
    stream.type("bangwan")
    choose(stream, "傍晚")
    assert offered(learning.stream("谢谢"))[0] == "傍晚"
    words.block("傍晚 你")
    assert not any("傍晚" in text or "你" in text for text in offered(learning.stream("谢谢"), 50))
