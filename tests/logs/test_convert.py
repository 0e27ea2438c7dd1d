import json

import pytest

from keyfst.spatial.layout import Layout


def test_how_we_swipe(convert):
    rows = [
        "sentence timestamp keyb_width keyb_height event x_pos y_pos x_radius y_radius angle word is_err"
    ]
    for sentence, time, word, rejected in (
        ("we_go", 10, "we", 0),
        ("we_go", 10, "we", 0),
        ("we_go", 30, "go", 1),
        ("we_go", 50, "go", "0 0"),
        ("not_all", 70, "not", 0),
    ):
        rows += [
            f"{sentence} {time + step} 400 200 {event} {100 + 20 * step} 50 1 1 0 {word} {rejected}"
            for step, event in ((0, "touchstart"), (5, "touchend"))
        ]
    [utterance], report = convert("hws", "\n".join(rows), name="ann.log")
    assert (utterance.user, utterance.text, utterance.layout) == ("ann", "we go", "hws-qwerty")
    assert utterance.strokes == [
        [(0.25, 0.25, 0), (0.5, 0.25, 5)],
        [(0.25, 0.25, 40), (0.5, 0.25, 45)],
    ]
    assert all(
        reason in report
        for reason in (
            "1 × a swipe that the study rejected",
            "1 × a swipe that was logged twice",
            "1 × a sentence",
        )
    )


def test_futo(convert):
    record = {
        "id": 4,
        "session": "s",
        "word": "fox,",
        "sentence": "A red fox, then",
        "word_idx": 2,
        "data": [{"t": 900, "x": 0.4, "y": 0.5}, {"t": 950, "x": 0.8, "y": 0.1}],
    }
    [utterance], report = convert(
        "futo", json.dumps(record) + "\n" + json.dumps(record | {"dual_finger": 1})
    )
    assert (utterance.text, utterance.context, utterance.strokes) == (
        "fox",
        "A red",
        [[(0.4, 0.5, 0), (0.8, 0.1, 50)]],
    )
    assert "two fingers" in report


def test_touch_sensing_images_come_with_their_layout(convert, tmp_path):
    key = {"key_center_x": 50, "key_center_y": 75, "key_width": 100, "key_height": 50}
    (tmp_path / "keyboard_data.json").write_text(
        json.dumps(
            {
                "keyboard_info": {"keyboard_width": 200, "keyboard_height": 100},
                "keys_info": {"SPACE": key},
            }
        )
    )
    header = "participant_id,task_id,trial_id,timestamp_ms,ref_char,first_frame_touch_x,first_frame_touch_y,was_deleted"
    [utterance], _ = convert(
        "tsi", f"{header}\nu,t,0,7,a,20,10,False\nu,t,0,8,b,0,0,True\nu,t,0,9,SPACE,50,80,False\n"
    )
    assert (utterance.text, utterance.strokes) == ("a ", [[(0.1, 0.1, 0)], [(0.25, 0.8, 2)]])
    assert Layout.load(tmp_path / f"{utterance.layout}.json").keys[0].label == " "


def test_the_invisible_keyboard_is_found_from_sentences_that_are_then_left_out(convert):
    keys = {key.label: key for key in Layout.load("imk-qwerty").keys}

    def row(text):
        xs, ys = (
            ",".join(str(30 + 300 * keys[c].x) for c in text),
            ",".join(str(500 + 200 * keys[c].y) for c in text),
        )
        return f'p,{text}.,"{xs},1","{ys},1"\n'

    [utterance], _ = convert("imk", "name,sentence,x_list,y_list\n" + row("lazy dog") + row("hi"))
    assert utterance.strokes == [[(keys[c].x, keys[c].y, 0)] for c in "hi"]


def test_both_noisy_typing_releases_agree(convert, tmp_path):
    keys = [
        {"character": c, "x_center": x, "y_center": 120, "width": 50, "height": 40}
        for c, x in (("a", 25), ("<sp>", 75))
    ]
    (tmp_path / "keyboards.json").write_text(json.dumps([{"keyboard": "small", "keys": keys}]))
    (tmp_path / "small.txt").write_text("a;25;120;50;40\n<sp>;75;120;50;40\n")
    chunks = [
        {"deleted": gone, "taps": [{"input": [{"x": x, "y": 110}]}]}
        for gone, x in ((True, 90), (False, 20))
    ]
    [from_json], _ = convert(
        "vertanen",
        json.dumps([{"keyboard": "small", "ref": "a", "chunks": chunks}]),
        name="noisy.json",
    )
    [from_text], _ = convert(
        "vertanen",
        "ID: 1\nREF: a\nORIG: a\nIN: 20,110,0;21,111,9\n",
        "--layout",
        tmp_path / "small.txt",
    )
    assert from_json.strokes == from_text.strokes == [[(0.2, 0.25, 0)]]
    assert from_json.layout == from_text.layout == "vertanen-small"


HWS = "sentence timestamp keyb_width keyb_height event x_pos y_pos x_radius y_radius angle word is_err\n"


@pytest.mark.parametrize("radii", ["1 1 0", "  ", "  0", "undefined undefined NaN"])
@pytest.mark.parametrize(
    "odd", ["go 15 400 200 touchmove", "g", "go 15 0 0 touchmove 1 1 1 1 0 go 0", "go 15 400 200 touchmove NaN 1 1 1 0 go 0"]
)  # fmt: skip
def test_how_we_swipe_with_empty_fields_and_an_odd_row(convert, radii, odd):
    rows = f"go 10 400 200 touchstart 100 50 {radii} go 0\n{odd}\ngo 20 400 200 touchend 200 50 {radii} go 0"
    [utterance], report = convert("hws", HWS + rows)
    assert utterance.strokes == [[(0.25, 0.25, 0), (0.5, 0.25, 10)]]
    assert "1 × a row that is cut off or ill-formed" in report
    assert "line 3" in report


def test_futo_keeps_languages_and_drops_odd_records(convert, tmp_path):
    record = {"word": "der", "language": "de", "data": [{"t": 0, "x": 0.4, "y": 0.5}]}
    odd = [{"data": {"L": [], "R": []}}, {"layout": "azerty"}, {"word": None}, {"data": []}]
    text = "".join(json.dumps(record | change) + "\n" for change in [*odd, {}]) + '{"word": "cu'
    [utterance], report = convert("futo", text)
    assert utterance.language == "de"
    for reason in (
        "two fingers",
        "futo-azerty.json",
        "2 × a record that cannot be read",
        "no points",
    ):
        assert reason in report
    (tmp_path / "futo-azerty.json").write_text(
        '{"keys": [{"label": "a", "x": 0, "y": 0, "w": 1, "h": 1}]}'
    )
    assert [u.layout for u in convert("futo", text)[0]] == ["futo-azerty", "futo-qwerty"]


def test_noisy_typing_keeps_times_and_labels_and_drops_odd_records(convert, tmp_path):
    key = {"character": "a", "x_center": 50, "y_center": 50, "width": 100, "height": 100}
    (tmp_path / "keyboards.json").write_text(json.dumps([{"keyboard": "k", "keys": [key]}]))
    taps = [{"input": [{"x": 50, "y": 50, "time": time}]} for time in (0, 180)]
    labels = {"set": "test", "device": "watch", "condition": "walk"}
    unprompted = {"keyboard": "k", "chunks": [{"taps": taps}], **labels}
    good = unprompted | {"ref": "aa"}
    odd = [good | change for change in ({"set": "test_word"}, {"keyboard": "?"}, {"chunks": 1})]
    [utterance], report = convert("vertanen", json.dumps([unprompted, good, *odd]), name="n.json")
    assert utterance.strokes == [[(0.5, 0.5, 0)], [(0.5, 0.5, 180)]]
    assert {name: getattr(utterance, name) for name in labels} == labels
    assert report.count("dropped 1 ×") == 4
