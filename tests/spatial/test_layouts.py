import json
import shutil

import pytest

import keyfst
from keyfst.spatial.layout import Key, Layout

AZERTY = "azertyuiop", "qsdfghjklm", "wxcvbn"
TEXT = "le chat dort sur le mur\nla maison est vide\n" * 3


def keys_of(layout):
    return {key.label: key for key in layout.keys}


def test_rows_are_staggered_and_completed(run, tmp_path):
    assert (
        run("layout", "qwertyuiop", "asdfghjkl", "zxcvbnm", "-o", tmp_path / "mine.json").status
        == 0
    )
    layout = Layout.load(tmp_path / "mine.json")
    assert (layout.name, layout.aspect, len(layout.keys)) == ("mine", 1.7, 29)
    for key in (
        Key("q", 0.05, 0.125, 0.1, 0.25),
        Key("a", 0.1, 0.375, 0.1, 0.25),
        Key("z", 0.2, 0.625, 0.1, 0.25),
        Key("shift", 0.075, 0.625, 0.15, 0.25),
        Key("backspace", 0.925, 0.625, 0.15, 0.25),
        Key(" ", 0.5, 0.875, 0.5, 0.25),
    ):
        assert key in layout.keys


def test_rows_with_a_space_bar_get_no_other_keys():
    """These are where the logs that name the layouts have them."""
    german, pad = keys_of(Layout.load("de-qwertz")), keys_of(Layout.load("nine-key"))
    assert (len(german), german["y"]) == (30, Key("y", 0.22727, 0.625, 0.09091, 0.25))
    assert (pad["pqrs"], pad[" "].w) == (Key("pqrs", 0.16667, 0.625, 0.33333, 0.25), 1)


@pytest.mark.parametrize(
    "name", "azerty colemak dvorak el-qwerty es-qwerty nb-qwerty ru-jcuken tr-qwerty".split()
)
def test_bundled_keys_are_all_there_and_apart(name):
    keys = Layout.load(name).keys
    assert {" ", "shift", "backspace"} <= {key.label for key in keys}
    assert sum(bool(key.letters) for key in keys) >= 25
    for at, a in enumerate(keys):
        assert -1e-4 < a.x - a.w / 2 < a.x + a.w / 2 < 1 + 1e-4
        assert all(a.y != b.y or abs(a.x - b.x) > (a.w + b.w) / 2 - 1e-4 for b in keys[:at])


@pytest.mark.parametrize(
    "text",
    [
        "azertyuiop\nqsdfghjklm\nwxcvbn",
        "\ufeff# French\r\n\r\nAZERTYUIOP \r\n qsdfghjklm\r\n  wxcvbn\r\n",
        "a z e r t y u i o p\nq\ts\td\tf\tg\th\tj\tk\tl\tm\nw x c v b n\n",
    ],
)
def test_a_file_of_rows(run, tmp_path, text):
    (tmp_path / "rows").write_bytes(text.encode())
    assert (
        json.loads(run("layout", tmp_path / "rows").out)["keys"]
        == json.loads(run("layout", *AZERTY).out)["keys"]
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("French keys\nazertyuiop", "line 1: 'e' is on two keys"),
        ("azertyuiop qsdfghjklm", "line 1: 'azertyuiop' is too much for one key"),
        ("a,z,e\nq,s,d", "line 1: ',' is on two keys"),
        ("\n", "there are no keys"),
        ("a\n" * 9, "over 8 rows"),
    ],
)
def test_bad_rows(run, tmp_path, text, message):
    (tmp_path / "rows").write_text(text)
    result = run("layout", tmp_path / "rows", "-o", tmp_path / "out.json")
    assert (result.status, message in result.err) == (2, True)
    assert not (tmp_path / "out.json").exists()


@pytest.mark.parametrize("layout", ['"xx.toml"', '"missing.json"', '["abc", "cde"]', "[]"])
def test_a_languages_bad_layout(run, tmp_path, layout):
    (tmp_path / "xx.toml").write_text(f'name = "xx"\nlayout = {layout}')
    result = run("build", "-", "--lang", tmp_path / "xx.toml", "-o", tmp_path / "model", stdin=TEXT)
    assert (result.status, "the layout of the language 'xx'" in result.err) == (2, True)


def test_drawing(run, tmp_path):
    assert "use --draw" in run("layout", "azerty", "-o", tmp_path / "keys.png").err
    assert run("layout", "ru-jcuken", "--draw", tmp_path / "keys.png").out == ""
    assert (tmp_path / "keys.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("layout", "name"), [('"mine.json"', "mine"), ('"azerty"', "azerty"), (None, "xx")]
)
def test_a_model_carries_its_layout(run, tmp_path, monkeypatch, layout, name):
    """The rows are mirrored, so the bundled layout of the same name would not do."""
    home, rows = tmp_path / "home", [row[::-1] for row in AZERTY]
    home.mkdir()
    monkeypatch.chdir(tmp_path)
    run("layout", *rows, "-o", home / f"{name}.json")
    (home / "xx.toml").write_text(f'name = "xx"\nlayout = {layout or json.dumps(rows)}')
    (home / "text").write_text(TEXT)
    assert run("build", home / "text", "--lang", "home/xx.toml", "-o", "model").status == 0
    run("simulate", home / "text", "--layout", home / "xx.toml", "--mode", "swipe", "-o", "log")
    shutil.rmtree(home)
    assert keys_of(keyfst.Decoder("model").keyboard.layout)["p"].x == 0.05
    assert run("decode", "log", "-m", "model").out.lower() == TEXT
    assert str(tmp_path).encode() not in (tmp_path / "model").read_bytes()


def test_a_simulated_typist_hits_no_control_key(run):
    layout = Layout.load("ru-jcuken")
    log = run("simulate", "-", "--layout", "ru-jcuken", "--mode", "tap", stdin="яю" * 200).out
    hit = {layout.nearest_key(stroke).label for stroke in json.loads(log)["strokes"]}
    assert hit.isdisjoint({"shift", "backspace"})
