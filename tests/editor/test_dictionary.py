import pickle
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest

from keyfst import InputError, UserDictionary
from keyfst.pinyin import Converter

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
    assert run("words", "export", path).out == "Käsig\t1\nZorblax\t3\nmist\tblocked\n"
    assert run("words", "list", path).out.endswith("mist\tblocked\n")
    assert b"secretword" not in path.read_bytes()
    assert run("correct", "-m", "de", "--dictionary", path, "zorblac").out == "Zorblax\n"
    assert "no such dictionary" in run("words", "list", tmp_path / "typo").err


def everything(words):
    return words.words(), words.pairs(), words.blocked()


@pytest.mark.parametrize(
    "texts",
    [["vielen Dank", "vielen Dank", "#tag =x ```a", "a;b 1,5 blocked pair"], ["a b total", "total"], []],
)  # fmt: skip
@pytest.mark.parametrize("others", [True, False])
def test_export_then_import_is_whole(run, tmp_path, texts, others):
    with UserDictionary(tmp_path / "one") as words:
        for text in texts:
            words.learn(text)
        if others or not texts:
            words.block("Mist -x total")
        if others:
            words.learn("鲲梧", "kūn wú")
        expected = everything(words)
        assert everything(pickle.loads(pickle.dumps(words))) == expected
    run("words", "export", tmp_path / "one", "-o", tmp_path / "list")
    assert run("words", "import", tmp_path / "two", tmp_path / "list").err == ""
    assert everything(UserDictionary(tmp_path / "two")) == expected


def test_phrases_at_the_top_of_a_list_are_learned(run, tmp_path):
    run("words", "import", tmp_path / "d", "-", stdin="New York\nSan Francisco\nBoston\n")
    words = UserDictionary(tmp_path / "d")
    assert [word for word, *_ in words.words()] == ["Boston", "Francisco", "New", "San", "York"]
    assert words.pairs() == [("new", "York", 1), ("san", "Francisco", 1)]


def test_a_file_that_was_made_empty_becomes_private(tmp_path):
    (tmp_path / "d").touch()
    (tmp_path / "d").chmod(0o644)
    UserDictionary(tmp_path / "d").learn("secret")
    assert (tmp_path / "d").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("phrase", "reading", "typed"),
    [
        *(("仉叁", r, "zhang san") for r in ("zhangsan", "zhang1 san1", "zhāng sān", "Zhang1San1", "zhang-san")),
        *(("闾虐", r, "lv nve") for r in ("lǘ nüè", "lu:2 nu:e4", "lvnue")),
        ("曦桉", "xian", "xi an"),
        ("芳桉", "fangan", "fang an"),
        ("帆柑", "fangan", "fan gan"),
        ("单雎", "shànjǖ", "shan ju"),
        ("iFoo", "aifu", "ai fu"),
    ],
)  # fmt: skip
def test_a_reading_however_it_is_written(run, tmp_path, phrase, reading, typed):
    assert run("words", "learn", tmp_path / "d", phrase, "--reading", reading).status == 0
    converter = Converter(gpt="none", dictionary=UserDictionary(tmp_path / "d"))
    assert phrase in [candidate.text for candidate in converter.convert(typed, nbest=10).candidates]


@pytest.mark.parametrize("arguments", [("张三", "--reading", "zhxng"), ("张", "三", "--reading", "san")])  # fmt: skip
def test_a_reading_that_could_never_be_typed_is_refused(run, tmp_path, arguments):
    assert run("words", "learn", tmp_path / "d", *arguments).status == 2
    assert not (tmp_path / "d").exists()
