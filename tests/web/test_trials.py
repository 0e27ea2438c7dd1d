"""What a study logs, and whom it gives which prompts."""

import itertools
import json
from collections import Counter

import msgspec
import pytest

from keyfst.errors import InputError
from keyfst.evaluation.tap_alignment import align_taps
from keyfst.logs.actions import Action
from keyfst.spatial.layout import Layout
from keyfst.web.keyboards import Keyboards
from keyfst.web.keys import drawing
from keyfst.web.study import Enrolment, Study, balanced_order
from keyfst.web.trial import Trial, recorded


@pytest.fixture(scope="module")
def keyboards():
    return Keyboards()


def acted(keyboard, script):
    """Plain text is tapped, ~word is swiped, and <type text> is any other action."""
    clock = itertools.count(0, 250)
    for step in script:
        if step[0] == "<":
            kind, _, value = step[1:-1].partition(" ")
            field = {"position": int(value)} if kind == "move" else {"text": value}
            yield Action(kind, next(clock), **field)
        elif step[0] == "~":
            path = keyboard.ideal_path(step[1:]).tolist()
            time = next(clock)
            yield Action("stroke", time, [(x, y, time + at) for at, (x, y) in enumerate(path)])
        else:
            for letter, [(x, y, _)] in zip(step, keyboard.strokes(step), strict=True):
                time = next(clock)
                yield Action("accept" if letter == " " else "stroke", time, [(x, y, time)])


def logged(keyboards, name, script):
    decoder = keyboards.decoder(name)
    trial = Trial("p1-abcdef", name, 1, "", list(acted(decoder.keyboard, script)))
    utterance = recorded(trial, keyboards)
    touches = sum(not isinstance(stroke, str) for stroke in utterance.strokes)
    erased = sum(action.erased for action in utterance.input_stream)
    return utterance.transcribed, decoder.decode(utterance.strokes).text, touches, erased


@pytest.mark.parametrize(
    ("script", "text", "touches", "erased"),
    [
        (["see yoi soon "], "See you soon", 12, 0),
        (["see youx", "<backspace>", " soon"], "See you soon", 12, 1),
        (["see you tomo", "<choose tomorrow>", "then"], "See you tomorrow then", 16, 0),
        (["thank ", "<choose you>", "all"], "Thank you all", 9, 0),
        (["~this", "~people", "<backspace>", "~morning"], "This morning", 2, 6),
        (["~this", " ", "~works", " ", "<backspace>", "<backspace>"], "This work", 2, 2),
        (["see soon ", "<move 4>", "you "], "See you soon", None, 0),
        (["hi ", "<shift>", "bill", "<text ,>", " ", "<text 5>", "<text ?>"], "Hi Bill, 5?", 8, 0),
    ],
)
def test_the_strokes_that_are_left_decode_to_the_text(keyboards, script, text, touches, erased):
    transcribed, decoded, left, taken_back = logged(keyboards, "en", script)
    assert (transcribed, decoded, taken_back) == (text, text, erased)
    assert touches in (None, left)


def test_a_mistake_of_the_decoder_stays_in_the_log_though_the_typist_mended_it(keyboards):
    assert logged(keyboards, "en", ["my keyboarf ", "<undo>"]) == (
        "My keyboarf",
        "My keyboard",
        11,
        1,
    )
    script = ["my keyboarf", "<choose keyboarf>"]
    assert logged(keyboards, "en", script) == ("My keyboarf", "My keyboard", 11, 1)


def test_pinyin_is_logged_with_its_marks_and_the_ends_of_its_phrases(keyboards):
    script = [" nihao ", "<text ，>", "women ", "qu ", "<text 。>"]
    assert logged(keyboards, "zh", script) == (" 你好，我们去。", " 你好，我们去。", 13, 0)


@pytest.mark.parametrize("count", [2, 3, 4, 5])
def test_conditions_are_balanced(count):
    orders = [balanced_order(count, participant) for participant in range(2 * count)]
    places = Counter(pair for order in orders for pair in enumerate(order))
    neighbours = Counter(pair for order in orders for pair in itertools.pairwise(order))
    assert (len(places), set(places.values())) == (count * count, {2})
    assert (len(neighbours), set(neighbours.values())) == (count * (count - 1), {2})


def test_no_prompt_comes_twice_and_numbers_go_on_after_a_restart(keyboards, tmp_path):
    (tmp_path / "prompts").write_bytes("\ufeffone\r\n\r\n two  2 \r\nthree\r\ncafe\u0301".encode())
    (tmp_path / "p7-abcdef.jsonl").touch()
    study = Study(keyboards, tmp_path / "prompts", ["A", "B"], folder=tmp_path)
    plan = study.enrol(Enrolment("en"))
    assert plan["user"].startswith("p8-")
    assert [task["condition"] for task in plan["tasks"]] == list("BBAA")
    assert {task["prompt"] for task in plan["tasks"]} == {"one", "two 2", "three", "café"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"count": 0}, "1 to 1,000 prompts"),
        ({"conditions": ["A", "A "]}, "given twice"),
        ({"prompts": "/dev/null"}, "no prompt"),
    ],
)
def test_a_bad_study_is_refused_before_it_starts(keyboards, options, message):
    with pytest.raises(InputError, match=message):
        Study(keyboards, **options)


def test_own_models_and_layouts_give_logs_that_eval_reads(german, run, tmp_path):
    usual = Layout.load("de-qwertz")
    mirrored = [msgspec.structs.replace(key, x=1 - key.x) for key in usual.keys]
    path = tmp_path / "de-qwertz.json"
    path.write_bytes(msgspec.json.encode(Layout(tuple(mirrored), usual.name)))
    keyboards = Keyboards([str(german.path)], [str(path)])
    actions = list(acted(keyboards.decoder("tiny").keyboard, ["der dampf"]))
    Study(keyboards, folder=tmp_path / "logs").keep(
        Trial("p1-abcdef", "tiny", 1, "Der Dampf", actions)
    )
    summary = json.loads(
        run("eval", tmp_path / "logs/p1-abcdef.jsonl", "-m", german.path, "--json").out
    )
    assert (summary["words"], summary["wer"]) == (2, 0)


@pytest.mark.parametrize("layout", ["qwerty", "de-qwertz", "hws-qwerty", "imk-qwerty", "nine-key"])
def test_every_layout_gets_a_phones_keys_without_hiding_its_own(keyboards, layout):
    keys = drawing(Layout.load(layout), keyboards.offer("en").language)["pages"]["letters"]
    labels = Counter(key["label"] for key in keys)
    assert all(labels[label] == 1 for label in ("shift", "backspace", "enter", "symbols", " ", "."))
    for added, other in itertools.permutations(keys, 2):
        overlaps = ((added[w] + other[w]) / 2 - abs(added[x] - other[x]) for x, w in ("xw", "yh"))
        assert not added["exact"] or min(overlaps) < 0.02


def test_fitting_pairs_the_taps_before_a_completion_with_their_keys(keyboards):
    keyboard, prompt = keyboards.decoder("en").keyboard, "Tomorrow works for me"
    actions = list(acted(keyboard, ["tomo", "<choose Tomorrow>", "works for me"]))
    utterance = recorded(Trial("p1-abcdef", "en", 1, prompt, actions), keyboards)
    meant = next(align_taps([(utterance, keyboard.layout)], keyboard.model.language)).meant
    assert "".join(keyboard.layout.keys[key].label for key in meant) == "tomoworks for me"
