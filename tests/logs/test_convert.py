import json

import pytest

import keyfst
from keyfst.spatial.layout import Layout


@pytest.fixture
def convert(run, tmp_path):
    def convert(source, text, *options, name="data.txt"):
        (tmp_path / name).write_text(text, "utf-8", newline="")
        result = run(
            "convert", tmp_path / name, "--from", source, "-o", tmp_path / "log.jsonl", *options
        )
        return list(
            keyfst.read_log(tmp_path / "log.jsonl")
        ) if result.status == 0 else None, result.err

    return convert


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


@pytest.mark.parametrize(
    "text",
    [
        "id,text,stroke,PX,py,t\n1,é,a,50.5,20,0\n1,é,a,60,20,9\n1,é,b,10,40,30\n",
        "\ufeffMy study\r\n\r\nID;Text;Stroke;px;py;T\r\n1;e\u0301;a;50,5;20;0\r\n;;a;60;20;9\r\n;;;;;\r\n;;b;10;40;30",
        "id\ttext\tevent\tpx\tpy\tt\n1\té\tDOWN\t50.5\t20\t0\n1\té\tup\t60\t20\t9\n1\té\tdown\t10\t40\t30\n",
    ],
)
def test_plain_tables(convert, text):
    [utterance], _ = convert("csv", text, "--column", "x=px", "--column", "y=py", "--size", 100, 50)
    assert (utterance.text, utterance.strokes) == (
        "é",
        [[(0.505, 0.4, 0), (0.6, 0.4, 9)], [(0.1, 0.8, 30)]],
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y\n0.1,0.2\n300,80\n", "line 3: a touch lies far"),
        ("x,y\n0.1,high\n", "line 2: y is 'high'"),
        ("a,b\n1,2\n", "--column"),
    ],
)
def test_bad_tables(convert, text, message):
    utterances, report = convert("csv", text)
    assert utterances is None
    assert message in report


def test_a_row_of_totals_is_no_utterance(run):
    result = run(
        "convert", "-", "--from", "csv", stdin="id,x,y\nu,0.1,0.2\nu,0.3,0.2\nTotal,0.4,0.4\n"
    )
    assert len(result.out.splitlines()) == 1
    assert "dropped 1 × a row of totals" in result.err
