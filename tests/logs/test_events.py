import pytest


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


def table(text):
    return text.replace(" / ", "\n") + "\n"


def shape(utterances):
    """Each utterance's strokes, as the tenths of their points' x."""
    return " | ".join(
        " ".join("".join(str(round(10 * x)) for x, _, _ in stroke) for stroke in u.strokes)
        for u in utterances
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("user,x,y / a,.1,0 / a,.2,0 / b,.3,0", "1 2 | 3"),
        ("Participant ID,x,y / a,.1,0 / ,.2,0 / b,.3,0", "1 2 | 3"),
        ("condition,id,x,y / sit,0,.1,0 / walk,0,.2,0", "1 | 2"),
        ("block,trial,x,y / 1,1,.1,0 / 2,1,.2,0 / 2,2,.3,0", "1 | 2 | 3"),
        ("text,x,y / a,.1,0 / b,.2,0 / a,.3,0", "1 | 2 | 3"),
        ("text,x,y / ab,.1,0 / ,.2,0 / ab,.3,0 / ,.4,0", "1 2 | 3 4"),
        ("id,x,y / 1,.1,0 / 2,.2,0 / 1,.3,0", "1 | 2 | 3"),
        ("id,text,x,y / 1,a,.1,0 / 1,b,.2,0", "1 | 2"),
        ("text,x,y / total,.1,0 / total,.2,0", "1 2"),
        ("stroke,x,y / 1,.1,0 / ,.2,0 / ,.3,0 / 2,.4,0 / ,.5,0", "123 45"),
        ("stroke,x,y / 1,.1,0 / 1,.2,0 / ,.3,0 / ,.4,0", "12 3 4"),
        ("stroke,event,x,y / 1,down,.1,0 / ,move,.2,0 / ,up,.3,0 / 2,down,.4,0 / ,up,.5,0", "123 45"),
        ("stroke,type,x,y / 1,swipe,.1,0 / 1,swipe,.2,0 / 2,key,.3,0", "12 3"),
        ("stroke,event,x,y / 1,move,.1,0 / 1,move,.2,0 / 2,move,.3,0", "12 3"),
        ("event,x,y / down,.1,0 / ,.2,0 / down,.3,0 / down,.4,0", "12 3 4"),
        ("event,x,y / up,.1,0 / up,.2,0", "1 2"),
        ("event,x,y / tap,.1,0 / tap,.2,0", "1 2"),
        ("event,x,y / move,.9,0 / down,.1,0 / up,.2,0 / down,.3,0 / cancel,.3,0", "12"),
        ("event,x,y / 0,.1,0 / 0,.2,0", "1 2"),
        ("kind,x,y / press,.1,0 / release,.2,0", "12"),
        ("event,x,y / touchstart,.1,0 / touchend,.2,0 / mousedown,.2,0 / click,.2,0", "12"),
        ("stroke,event,x,y / 1,down,.1,0 / ,move,.5,0 / 2,down,.9,0 / ,move,.6,0", "15 96"),
        # Two thumbs.
        ("event,x,y,t / down,.1,0,0 / down,.8,0,60 / up,.1,0,90 / up,.8,0,150", "11 88"),
        ("action,pointer,x,y,t / 0,0,.1,0,0 / 5,1,.2,0,60 / 6,0,.2,0,90 / 1,1,.1,0,150", "12 21"),
        ("stroke,x,y,t / a,.1,0,0 / b,.8,0,60 / a,.1,0,130 / b,.8,0,150", "11 88"),
        ("stroke,x,y,t / 0,.1,0,0 / 1,.8,0,100 / 0,.3,0,200", "1 8 3"),
        ("x,y,t / .2,0,80 / .1,0,0 / .3,0,300", "1 2 3"),
        ('text,x,y / "two\nlines",.1,0 / ,.2,0', "1 2"),
    ],
)  # fmt: skip
def test_rows_become_strokes_and_utterances(convert, text, expected):
    assert shape(convert("csv", table(text))[0]) == expected


@pytest.mark.parametrize(
    "names",
    [
        "press drag release", "Pressed Moved Released", "touchstart touchmove touchend",
        "ACTION_DOWN ACTION_MOVE ACTION_UP", "TouchPhase.Began TouchPhase.Stationary TouchPhase.Ended",
        "pointerdown pointermove pointerup", "D M U", "0 2 1", "0.0 2.0 1.0", "0 1 2", "0 1 3", "1 2 3",
    ],
)  # fmt: skip
@pytest.mark.parametrize("moves", [0, 1, 2])
def test_names_and_numbers_of_events(convert, names, moves):
    down, move, up = names.split()
    rows = [f"{name},.{x},0" for x in (1, 2, 3) for name in (down, *[move] * moves, up)]
    utterances, _ = convert("csv", "\n".join(["event,x,y", *rows]))
    assert shape(utterances) == " ".join(x * (2 + moves) for x in "123")


@pytest.mark.parametrize(
    ("heading", "times"),
    [
        ("time", "0 250 500"), ("Timestamp", "0 250 500"), ("t", "0 0.25 0.5"),
        ("time (s)", "0 .25 .5"), ("eventTime", "0 250000 500000"), ("t_ns", "0 25e7 5e8"),
        ("timestampMs", "0 250 500"), ("time", "1700000000 1700000000.25 1700000000.5"),
        ("time", "2024-05-01T10:00:00 2024-05-01T10:00:00.250 2024-05-01T10:00:00.500"),
    ],
)  # fmt: skip
def test_times_become_milliseconds(convert, heading, times):
    rows = [f".{x},0,{time}" for x, time in enumerate(times.split())]
    [utterance], report = convert("csv", "\n".join([f"x,y,{heading}", *rows]))
    downs = [stroke[0][2] for stroke in utterance.strokes]
    assert [down - downs[0] for down in downs] == [0, 250, 500]
    assert f"t={heading.lower()}" in report


@pytest.mark.parametrize(
    "text",
    ["x;y / 1,050;20.5", "x;y / 1.050;20,5", "x;y / 1 050;20", "x;y / 1'050;20", 'x,y / "1,050.0",20'],
)  # fmt: skip
def test_thousands_that_the_table_shows_to_be_such(convert, text):
    assert shape(convert("csv", table(text), "--size", 2100, 100)[0]) == "5"


TWICE = "hand,text,x,y / " + " / ".join(f"{hand},abc,.{x},0" for hand in "LR" for x in (1, 5, 9))
PATH = "x,y,n / " + " / ".join(f"0.{100 + 4 * at},0,1" for at in range(10))


@pytest.mark.parametrize(
    ("text", "option", "expected"),
    [
        ("event,x,y / runter,.1,0 / hoch,.2,0", "--event down=runter --event up=hoch", "12"),
        ("event,x,y / 7,.1,0 / 9,.2,0", "--column event=", "1 2"),
        ("x;y / 1,050;0", "--decimal . --size 2100 1", "5"),
        ('x,y / "1,050",0', "--decimal . --size 2100 1", "5"),
        ("x;y / 1.050;0 / 420;0", "--decimal , --size 2100 1", "5 2"),
        ("x,y,t / .1,0,0 / .2,0,1 / .3,0,2 / .4,0,3 / .5,0,4", "--time-unit s", "1 2 3 4 5"),
        ("x,y,time,timestamp / .1,0,0,0", "--column t=time", "1"),
        ("n,x,y,t / a,.1,0,0 / a,.2,0,200 / b,.3,0,0 / b,.4,0,200", "--column id=n", "1 2 | 3 4"),
        (TWICE, "--column condition=hand", "1 5 9 | 1 5 9"),
        (TWICE, "--ignore hand", "1 5 9 1 5 9"),
        (PATH, "--column stroke=n", "1" * 10),
    ],
)  # fmt: skip
def test_doubt_is_refused_with_the_option_that_settles_it(convert, text, option, expected):
    utterances, report = convert("csv", table(text))
    assert utterances is None
    assert option.split()[0] in report
    assert shape(convert("csv", table(text), *option.split())[0]) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('x,y,text / .1,0,a / .2,0,"b / .3,0,c', "line 3: a quote is not closed"),
        ('x,y,text / .1,0,"a / .2,0,"a / .3,0,c', "line 2: a quote is not closed"),
        ('x,y,text / .1,0,"a', "line 2: a quote is not closed"),
        ("x,y / 1,050,300", "line 2: the row has 3 cells"),
    ],
)
def test_broken_rows_are_refused(convert, text, message):
    assert message in convert("csv", table(text))[1]


def test_labels_are_kept_and_columns_named(convert):
    [utterance], report = convert(
        "csv", table("Subject,Condition,Prompt,X,Y,force / p1,walk,a,.1,0,3")
    )
    assert (utterance.user, utterance.condition, utterance.text) == ("p1", "walk", "a")
    assert "x=x, y=y, user=subject, condition=condition, text=prompt; not force" in report


def test_a_prompt_typed_twice_with_nothing_to_tell_is_remarked_on(convert):
    rows = [f"abc,.{x},0" for x in (1, 5, 9)]
    assert "twice" not in convert("csv", "\n".join(["text,x,y", *rows]))[1]
    assert "twice" in convert("csv", "\n".join(["text,x,y", *rows, *rows]))[1]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("a,0.1,high", "line 1205: y is 'high'"),
        ('"a,0.1,0.2', "line 1205: a quote is not closed"),
        ("a,0.1,0.2\0\0", "line 1205: this is not UTF-8"),
    ],
)
def test_a_fault_far_down_is_placed_past_blank_lines_and_line_breaks(convert, fault, message):
    rows = "a,0.1,0.2\n" * 600
    utterances, report = convert("csv", f'text,x,y\n"b\nc",0.1,0.2\n{rows}\n{rows}{fault}\n')
    assert utterances is None
    assert message in report


def test_the_unit_of_time_is_found_after_any_number_of_lone_taps(convert):
    lone = "".join(f"{number},0.1,0.2,0\n" for number in range(1100))
    utterances, _ = convert("csv", f"id,x,y,t\n{lone}a,0.1,0.2,0\na,0.5,0.2,0.25\n")
    assert [stroke[0][2] for stroke in utterances[-1].strokes] == [0, 250]
