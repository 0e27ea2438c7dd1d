"""The memory budget: it changes no model, and leaves nothing on disk."""

import os
import pty
import random
import resource
import signal
import subprocess
import sys
import termios
from contextlib import suppress
from pathlib import Path

import pytest

from keyfst.build import Settings, from_text
from keyfst.build.material import Sources, read_material
from keyfst.cli import main
from keyfst.language import Language
from keyfst.lm_build import corpus, spill, windows, workspace

WORDS = [a + b + c for a in "bdfgklmpRS" for b in "aeiou" for c in ("n", "rt", "st", "x", "z,")]


def invented_text(lines, seed=0):
    chance = random.Random(seed)
    shares = [1 / rank for rank in range(1, len(WORDS) + 1)]
    return "".join(
        " ".join(chance.choices(WORDS, shares, k=chance.randint(1, 12))) + "\n"
        for _ in range(lines)
    )


@pytest.mark.parametrize("options", [("--order", 5), ("--order", 3, "--word-classes", 10)])
def test_the_model_is_the_same_whatever_the_budget(run, tmp_path, monkeypatch, options):
    monkeypatch.setattr(windows, "SHARD_TOKENS", 300)
    monkeypatch.setattr(corpus, "BLOCK_BYTES", 5000)
    monkeypatch.setattr(from_text, "FEWEST_WORDS", 10)
    spills, emptied = [], spill.Spill._emptied
    monkeypatch.setattr(spill.Spill, "_emptied", lambda self: spills.append(1) or emptied(self))
    for seed, name in enumerate("ab"):
        (tmp_path / name).write_text(invented_text(1000, seed))
    (tmp_path / "list").write_text("".join(f"{w}\t{n}\n" for n, w in enumerate(WORDS[::5], 1)))
    sources = f"{tmp_path / 'a'}:0.3", tmp_path / "b", "--words", tmp_path / "list"
    limits = "--lang", "de", "--max-units", 70, "--max-ngrams", 3000, *options

    def built(memory, jobs):
        spills.clear()
        budget = "--memory", memory, "--jobs", jobs
        result = run("build", *sources, *limits, *budget, "-o", tmp_path / "m")
        assert result.status == 0 and "invalid value" not in result.err
        return (tmp_path / "m").read_bytes(), bool(spills)

    model, has_spilled = built("2G", 1)
    assert not has_spilled
    assert built("2 GiB", 3) == (model, False)
    assert built("0.7m", 2) == built("10K", 1) == (model, True)


def test_a_word_that_finds_no_room_still_counts_by_its_parts(tmp_path, german_text):
    (tmp_path / "text").write_text(german_text.replace("Sommertag", "Tag") + "Sommertag", "utf-8")
    (tmp_path / "list").write_text("Sommertag\n")  # It makes units of the parts.
    sources, language = Sources([tmp_path / "text"], [tmp_path / "list"]), Language.load("de")
    everything = read_material(sources, language).corpus
    assert everything.counts()[everything.words.index("Sommertag")] == 1
    material = read_material(sources, language, most_words=int((everything.counts() > 1).sum()))
    assert "Sommertag" not in material.corpus.words
    assert material.corpus.counts().sum() == everything.counts().sum()
    with pytest.warns(match="too small"):
        stored = from_text.model_of(material, Settings())
    ngrams, units = stored.language.unpack(), list(map(str, stored.units.unpack()))
    pairs = zip(ngrams.token[ngrams.parent].tolist(), ngrams.token.tolist(), strict=True)
    assert (units.index("sommer|1"), units.index("1|Tag")) in pairs


@pytest.mark.parametrize("size", ["500", "much", "0G", "1,5G"])
def test_a_bad_size_is_refused(capsys, size):
    with pytest.raises(SystemExit, match="2"):
        main(["build", "text", "--lang", "en", "--memory", size, "-o", "model"])
    assert "such as 500M" in capsys.readouterr().err


def test_what_cannot_spill_and_exceeds_the_budget_is_reported_once(run, tmp_path, monkeypatch):
    monkeypatch.setattr(workspace, "_peak_bytes", lambda: 100 << 30)
    result = run("build", "-", "--lang", "en", "-o", tmp_path / "m", stdin="a b\n")
    assert (result.status, result.err.count("102400 MB, which is over its budget")) == (0, 1)


@pytest.fixture
def start(tmp_path):
    """Starts a build that spills, with `tmp_path` for its output and its temporary files."""
    command = [sys.executable, "-m", "keyfst", "build", "-", "--lang", "en", "--memory", "1M"]
    environment = os.environ | {"TMPDIR": str(tmp_path), "SQLITE_TMPDIR": str(tmp_path)}
    return lambda stderr=subprocess.PIPE, **options: subprocess.Popen(
        [*command, "-o", tmp_path / "model"],
        stdin=subprocess.PIPE,
        stderr=stderr,
        env=environment,
        **options,
    )


def test_a_full_disk_is_reported_and_leaves_nothing(start, tmp_path):
    (tmp_path / "model").write_text("")
    build = start(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20)))
    _, message = build.communicate(invented_text(1000).encode() * 50)
    assert build.returncode == 2
    assert message.splitlines()[-1].startswith(b"keyfst: error: cannot spill")
    assert b"TMPDIR" in message and b"Traceback" not in message
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("model", "")]


@pytest.mark.skipif(sys.platform != "linux", reason="looks into /proc")
@pytest.mark.parametrize(("sent", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_an_interrupted_build_leaves_nothing(start, tmp_path, sent, status):
    with start(preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as build:
        # Once the pipe has taken all this, the first blocks have been spilled.
        build.stdin.write(invented_text(1000).encode() * 450)
        held = [file.readlink() for file in Path(f"/proc/{build.pid}/fd").iterdir()]
        assert any(file.parent == tmp_path and "etilqs" in file.name for file in held)
        build.send_signal(sent)
        assert build.communicate()[1] == b""
    assert build.returncode == status
    assert not any(tmp_path.iterdir())


def test_a_terminal_shows_the_time_left(start):
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    shown = b""
    with start(stderr=terminal) as build:
        os.close(terminal)
        build.stdin.write(invented_text(2000).encode())
        build.stdin.close()
        with suppress(OSError):  # The terminal's end.
            while more := os.read(screen, 4096):
                shown += more
    os.close(screen)
    assert build.returncode == 0
    last = shown.decode().rpartition("Building the lexicon")[2]
    assert "90% |" in last and " so far, 00:" in last and " left" in last
