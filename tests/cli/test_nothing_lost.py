"""Interruptions and full disks, on real processes."""

import os
import resource
import signal
import subprocess
import sys
from functools import partial

import pytest

from keyfst import files

LINE = b'{"strokes": [[[0.1, 0.4, 0]]]}\n'
HEED_CTRL_C = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # Background jobs ignore it.


def start(*arguments, setup=HEED_CTRL_C, **pipes):
    command = [sys.executable, "-m", "keyfst", *arguments]
    return subprocess.Popen(command, stdin=subprocess.PIPE, preexec_fn=setup, **pipes)


def contents(folder):
    return [path.read_text() for path in folder.iterdir()]


@pytest.mark.parametrize(
    ("interruption", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 130), (signal.SIGKILL, -9)]
)
def test_an_interruption_leaves_the_output_as_it_was(german, tmp_path, interruption, status):
    if interruption == signal.SIGKILL:
        try:
            os.close(os.open(tmp_path, os.O_RDWR | os.O_TMPFILE))
        except (AttributeError, OSError):
            pytest.skip("needs a file system with nameless files")
    (tmp_path / "out").write_text("precious")
    with start("decode", "-", "-m", german.path, "-o", tmp_path / "out") as process:
        process.stdin.write(LINE * 10_000)  # More than a pipe holds, so it is under way.
        process.stdin.flush()
        process.send_signal(interruption)
        assert process.wait() == status
    assert contents(tmp_path) == ["precious"]


def test_a_full_disk_is_named_and_leaves_the_output_as_it_was(german, tmp_path):
    (tmp_path / "out").write_text("precious")
    limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (100, 100))
    arguments = "decode", "-", "-m", german.path, "-o", tmp_path / "out"
    with start(*arguments, setup=limit, stderr=subprocess.PIPE) as process:
        _, message = process.communicate(LINE * 500)
    assert (process.returncode, message.count(b"\n")) == (2, 1)
    assert b"out: cannot be written" in message
    assert contents(tmp_path) == ["precious"]


def test_a_closed_pipe_ends_quietly(german):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with start("decode", "-", "-m", german.path, **pipes) as process:
        process.stdout.close()
        process.stdin.write(LINE)
        process.stdin.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@pytest.mark.parametrize(
    ("engine", "search"),
    [
        ("keyfst.Decoder('de', beam=40)", "correct('qxzjv' * 19_000)"),
        ("keyfst.pinyin.Converter(gpt='none', beam=40)", "convert('sz' * 1000)"),
    ],
)
def test_ctrl_c_stops_a_long_search(engine, search):
    script = f"""import signal, traceback, keyfst
signal.signal(signal.SIGVTALRM, signal.default_int_handler)
engine = {engine}
signal.setitimer(signal.ITIMER_VIRTUAL, 0.15)
try:
    engine.{search}
except KeyboardInterrupt as stop:
    print(traceback.extract_tb(stop.__traceback__)[-1].line)"""
    stopped_in = subprocess.check_output([sys.executable, "-c", script], text=True, timeout=60)
    assert "typing.feed(" in stopped_in or "_searcher." in stopped_in


@pytest.mark.parametrize("name", ["a b", "a.gz", "a.XZ", "a.bz2", "a.zst", "n" * 255])
@pytest.mark.parametrize("nameless", [True, False])
def test_a_written_file_replaces_the_old_one_and_keeps_it_private(
    tmp_path, monkeypatch, name, nameless
):
    if not nameless:
        monkeypatch.delattr(os, "O_TMPFILE", raising=False)
    (tmp_path / name).touch(0o600)
    with files.write_text(tmp_path / name) as file:
        file.write("Käse\n")
    assert files.read_text(tmp_path / name) == "Käse\n"
    assert [path.stat().st_mode & 0o777 for path in tmp_path.iterdir()] == [0o600]
