"""No output takes the place of an input or of a file of another kind, and none harms a terminal."""

import json
import os
import pty
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from keyfst import InputError, UserDictionary, files
from keyfst.spatial.layout import Layout

KEYFST = [sys.executable, "-m", "keyfst"]


@pytest.fixture
def folder(tmp_path, monkeypatch, german, german_text):
    monkeypatch.chdir(tmp_path)
    shutil.copy(german.path, "model")
    for name, source in {
        "log": "samples/de-tap.jsonl",
        "p1.jsonl": "samples/de-tap.jsonl",
        "spatial": "spatial.toml",
        "language": "languages/de.toml",
    }.items():
        shutil.copy(files.DATA / source, name)
    for name, text in {
        "corpus": german_text,
        "de-qwertz.json": Layout.load("de-qwertz").to_json(),
        "list": "Haus\t3\n",
        "table": "x,y\n0.1,0.2\n",
        "cases": '{"pinyin": "wo"}\n',
    }.items():
        Path(name).write_text(text, "utf-8")
    with UserDictionary("words") as words:
        words.learn("Zorblax")
    return tmp_path


def refusal(run, folder, *arguments):
    def contents():
        return {path: path.read_bytes() for path in folder.iterdir() if path.is_file()}

    before, result = contents(), run(*arguments)
    assert (result.status, contents()) == (2, before)
    return result.err


@pytest.mark.parametrize(
    ("command", "victims"),
    [
        ("words export words -o", "words"),
        ("decode p1.jsonl log -m model --spatial spatial --dictionary words -o", "log model spatial words de-qwertz.json"),
        ("eval log -m de --against model -o", "log model"),
        ("eval log -m model --report", "log"),
        ("correct haus -m de --second model --layout de-qwertz.json -o", "model de-qwertz.json"),
        ("fit log -m model --spatial spatial -o", "log model spatial"),
        ("convert table --from csv --layout de-qwertz.json -o", "table de-qwertz.json"),
        ("simulate corpus --layout de-qwertz.json --mode tap -o", "corpus de-qwertz.json"),
        ("build corpus --lang language --words list -o", "corpus language list"),
        ("build --arpa list --lang de -o", "list"),
        ("prepare model -o", "model"),
        ("pinyin convert --cases cases --gpt none -o", "cases"),
        ("pinyin build corpus --dictionary list -o", "corpus list"),
        ("pinyin dataset corpus -o", "corpus"),
        ("pinyin quantize list -o", "list"),
    ],
)  # fmt: skip
def test_no_command_overwrites_an_input(run, folder, command, victims):
    for victim in victims.split():
        assert "would overwrite" in refusal(run, folder, *command.split(), victim)


def test_by_any_path_or_link(run, folder):
    Path("soft").symlink_to("table")
    Path("hard").hardlink_to("table")
    Path("here").symlink_to(".")
    for other in ("soft", "hard", "here/table", f"../{folder.name}/table", folder / "table"):
        for source, output in (("table", other), (other, "table")):
            message = refusal(run, folder, "convert", source, "--from", "csv", "-o", output)
            assert "would overwrite an input" in message


@pytest.mark.parametrize("redirection", ["- -o table < table", "table >> table"])
def test_or_through_the_shell(folder, redirection):
    command = f"{sys.executable} -m keyfst convert --from csv {redirection}"
    assert subprocess.run(command, shell=True, capture_output=True).returncode == 2
    assert Path("table").read_text() == "x,y\n0.1,0.2\n"


def test_nor_by_a_file_in_an_output_folder(run, folder):
    Path("model").rename("keys.txt")
    assert "would overwrite an input" in refusal(run, folder, "export", "keys.txt", "-o", ".")


@pytest.mark.parametrize(
    "command",
    [
        "eval --report p1.jsonl log -m model",
        "eval --report corpus log -m model",
        "decode -o p1.jsonl log -m model",
        "decode log -m de -o model",
        "decode log -m de -o words",
        "plot log --id tap-1 -m model -o notes.svg",
    ],
)
def test_a_file_of_another_kind_stays(run, folder, command):
    Path("notes.svg").write_text("my notes")
    assert "would overwrite a" in refusal(run, folder, *command.split())


def test_two_outputs_need_two_files(run, folder):
    assert "two outputs" in refusal(run, folder, *"eval log -m model --report r -o ./r".split())


@pytest.mark.parametrize(
    "command",
    [
        "eval log -m model --report page.html",
        "plot log --id tap-1 -m model -o picture.svg",
        "plot log --id tap-1 -m model -o picture.png",
        "decode log -m de --format jsonl -o de",
        "convert table --from csv -o p1.jsonl",
        "build corpus --lang de -o model",
        "prepare model -o prepared",
    ],
)
def test_an_output_replaces_its_own_kind(run, folder, command):
    assert [run(*command.split()).status for _ in range(2)] == [0, 0]


def test_an_export_is_as_private_as_its_dictionary(run, folder):
    run("words", "export", "words", "-o", "exported")
    assert Path("exported").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    "command", ["decode odd -m model", "words list words", "words export words", "eval bad -m de"]
)
def test_escapes_do_not_reach_a_terminal(folder, command):
    text = "\x1b]0;title\x07\x9b2J"
    Path("odd").write_text(json.dumps({"strokes": [text]}))
    Path("bad").write_text(json.dumps({"strokes": [], "layout": text}))
    UserDictionary("words").learn(text)
    ours, theirs = pty.openpty()
    subprocess.run([*KEYFST, *command.split()], stdout=theirs, stderr=theirs)
    shown = os.read(ours, 4096).decode()
    os.close(ours), os.close(theirs)
    assert "title" in shown
    assert not set(shown) & set("\x1b\x07\x9b")


@pytest.mark.parametrize("suffix", files.COMPRESSED)
@pytest.mark.parametrize("damage", ["cut", "start", "middle"])
def test_a_damaged_archive_is_named(tmp_path, suffix, damage):
    path = tmp_path / f"text{suffix}"
    with files.write_text(path) as file:
        file.writelines(f"line {number}\n" for number in range(3000))
    whole = path.read_bytes()
    at = 0 if damage == "start" else 14
    path.write_bytes(
        whole[:-20] if damage == "cut" else whole[:at] + b"\xff" * 40 + whole[at + 40 :]
    )
    with pytest.raises(InputError, match=f"text{suffix}"):
        files.read_text(path)


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-16", "utf-32-le"])
@pytest.mark.parametrize("text", ["one two\nthree\n", "word", "привет\n"])
def test_utf_16_is_refused_with_or_without_its_mark(tmp_path, encoding, text):
    (tmp_path / "text").write_text(text, encoding)
    with pytest.raises(InputError, match="save it as UTF-8"):
        files.read_text(tmp_path / "text")
