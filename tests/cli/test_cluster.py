import json
import socket
import subprocess
import sys
import time

import pytest

from keyfst import InputError, cluster, files
from keyfst.cluster import Cluster
from keyfst.lm_build import corpus, reading
from keyfst.spatial.layout import Layout

LOG = (files.DATA / "samples" / "de-tap.jsonl").read_text("utf-8") * 150


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    """A real scheduler and two workers on loopback: its address, and the workers."""
    folder = tmp_path_factory.mktemp("dask")
    quiet = (
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
        "--scheduler-file",
        folder / "scheduler.json",
    )

    def start(*arguments):
        return subprocess.Popen(
            [sys.executable, "-m", "dask", *arguments, *quiet], stderr=subprocess.DEVNULL
        )

    processes = [
        start("scheduler", "--port", "0"),
        *(start("worker", "--no-nanny", "--nthreads", "1") for _ in range(2)),
    ]
    try:
        for _ in range(300):
            if (folder / "scheduler.json").exists() and (
                text := (folder / "scheduler.json").read_text()
            ):
                break
            time.sleep(0.1)
        yield json.loads(text)["address"], processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_rescorer_travels_to_the_workers(run, dask, german, tmp_path):
    pytest.importorskip("kenlm")
    run("export", german.path, "-o", tmp_path)
    command = "decode", "-", "-m", "de", "--rescore", tmp_path / "lm.arpa", "--format", "jsonl"
    log = "".join(LOG.splitlines(keepends=True)[:16])
    local = run(*command, "--lattices", tmp_path / "local.far", stdin=log)
    assert "lm.arpa" in local.out
    assert (
        run(*command, "--lattices", tmp_path / "remote.far", "--scheduler", dask[0], stdin=log)
        == local
    )
    assert (tmp_path / "remote.far").read_bytes() == (tmp_path / "local.far").read_bytes()


def test_each_command_gives_the_local_output(run, dask, german, tmp_path):
    (tmp_path / "cases").write_text('{"pinyin": "wo men", "text": "我们"}\n' * 120, "utf-8")
    run("words", "learn", tmp_path / "words", "Pflaumenkuchen")
    for command in (
        ("decode", "-", "-m", german.path, "--format", "jsonl", "--dictionary", tmp_path / "words"),
        ("eval", "-", "-m", german.path, "--json"),
        ("pinyin", "convert", "--cases", tmp_path / "cases", "--gpt", "none"),
    ):
        local = run(*command, stdin=LOG)
        assert local.status == 0
        assert run(*command, "--scheduler", dask[0], stdin=LOG) == local
    assert (
        "line 1201"
        in run("decode", "-", "-m", german.path, "--scheduler", dask[0], stdin=LOG + "{").err
    )


def test_workers_cut_a_builds_text(run, dask, german, german_text, tmp_path, monkeypatch):
    monkeypatch.setattr(corpus, "BLOCK_BYTES", 200)
    monkeypatch.delattr(reading.Cutter, "__call__")  # In this process only.
    text, command = tmp_path / "corpus.txt", ("--lang", "de", "--scheduler", dask[0])
    text.write_text(german_text, "utf-8")
    assert run("build", text, *command, "--memory", "1K", "-o", tmp_path / "m").status == 0
    assert (tmp_path / "m").read_bytes() == german.path.read_bytes()
    text.write_bytes(german_text.encode() + b"T\xfcr")
    assert "line 37: this is not UTF-8" in run("build", text, *command, "-o", tmp_path / "m").err


def test_workers_get_the_layout_beside_a_log(run, dask, tmp_path, monkeypatch):
    """It has a bundled layout's name, and the workers are in another folder."""
    layout = json.loads(Layout.load("qwerty").to_json())
    layout["keys"] = [key | {"x": 1 - key["x"]} for key in layout["keys"]]
    monkeypatch.chdir(tmp_path)
    for name in ("qwerty", "mirror"):
        (tmp_path / f"{name}.json").write_text(json.dumps(layout | {"name": name}))
        simulate = "simulate", "-", "--layout", f"{name}.json", "--mode", "tap", "-o", "log"
        run(*simulate, stdin="see you at the station\n")
        result = run("decode", "log", "-m", "en", "--scheduler", dask[0])
        assert result.out == "See you at the station\n"
    assert run("eval", "log", "-m", "en", "--report", "r", "--scheduler", dask[0]).status == 0


def test_workers_get_a_gpt_that_a_path_names(run, dask, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine").symlink_to(files.DATA / "models" / "zh-gpt.safetensors")
    command = "pinyin", "convert", "--cases", "-", "--gpt", "mine", "--scheduler", dask[0]
    assert run(*command, stdin='{"pinyin": "wo men"}').out == "我们\n"


def test_a_worker_may_die_in_mid_run(dask):
    address, workers = dask
    with Cluster(address) as running:
        running._client.wait_for_workers(2, timeout=60)
        results = running.map(abs, range(-200, 0))
        first = [next(results) for _ in range(20)]
        workers[0].kill()
        assert first + list(results) == list(range(200, 0, -1))


def test_the_last_workers_death_is_reported(dask, monkeypatch):
    address, workers = dask
    with Cluster(address) as running:
        monkeypatch.setattr(cluster, "WORKER_SECONDS", 0.5)
        results = running.map(abs, range(200))
        next(results)
        for worker in workers:
            worker.kill()
        with pytest.warns(match="waiting"), pytest.raises(InputError, match="no worker is left"):
            list(results)


def test_an_unreachable_scheduler_gets_a_clear_error(run, german, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.5)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        result = run(
            "decode", "-", "-m", german.path, "--scheduler", f"127.0.0.1:{unused.getsockname()[1]}"
        )
    assert result.status == 2
    assert "start `dask scheduler`" in result.err
