import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest

from keyfst import InputError, UserDictionary

WRITER = """import sys, keyfst
with keyfst.UserDictionary(sys.argv[1]) as words:
    for n in range(int(sys.argv[2])):
        words.learn("one two")
        print(flush=True)"""


def writer(path, times):
    return subprocess.Popen(
        [sys.executable, "-c", WRITER, path, str(times)], stdout=subprocess.PIPE
    )


def test_two_processes_write_at_once(tmp_path):
    for process in [writer(tmp_path / "d", 40) for _ in range(2)]:
        process.communicate()
    assert UserDictionary(tmp_path / "d").words() == [("one", 80, ""), ("two", 80, "")]
    assert (tmp_path / "d").stat().st_mode & 0o777 == 0o600


def test_a_kill_leaves_whole_changes(tmp_path):
    with writer(tmp_path / "d", 10**6) as process:
        process.stdout.read(20)
        process.kill()
    words = UserDictionary(tmp_path / "d")
    assert words.words()[0][1] == words.words()[1][1] == words.pairs()[0][2] >= 20


def test_a_dictionary_of_each_released_format_opens_whole(tmp_path):
    words = UserDictionary(
        shutil.copy(Path(__file__).parents[1] / "data" / "format-1.dictionary", tmp_path)
    )
    assert words.words() == [("Dank", 1, ""), ("vielen", 1, ""), ("鲲梧", 1, "kun wu")]
    assert (words.pairs(), words.blocked()) == ([("vielen", "Dank", 1)], ["mist"])


def test_other_files_are_refused_and_left_alone(tmp_path):
    (tmp_path / "text").write_text("a word list, by mistake\n")
    sqlite3.connect(tmp_path / "other").executescript("CREATE TABLE t (x)")
    for path in tmp_path.iterdir():
        before = path.read_bytes()
        with pytest.raises(InputError, match="keyfst dictionary"):
            UserDictionary(path)
        assert path.read_bytes() == before


def test_the_commands(run, tmp_path):
    (tmp_path / "list").write_text("\ufeffZorblax\t3\r\nKa\u0308sig\t1\r\nsecretword\t1", "utf-8")
    path = tmp_path / "d"
    for arguments in (
        ("import", path, tmp_path / "list"),
        ("forget", path, "secretword"),
        ("block", path, "Mist"),
    ):
        assert run("words", *arguments).status == 0
    assert run("words", "export", path).out == "Käsig\t1\nZorblax\t3\n"
    assert run("words", "list", path).out.endswith("mist\tblocked\n")
    assert b"secretword" not in path.read_bytes()
    assert run("correct", "-m", "de", "--dictionary", path, "zorblac").out == "Zorblax\n"
    assert "no such dictionary" in run("words", "list", tmp_path / "typo").err
