"""What the benchmarks share: where things are, and how they are timed."""

import json
import os
import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from keyfst.evaluation.tables import table

REPEATS = 5


@dataclass
class Usage:
    out: str
    seconds: float  # Of processor time.
    wall: float
    megabytes: float


# A child's peak memory starts at its parent's, so a bare interpreter does the launching.
LAUNCHER = """import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print(f"\\0{usage.ru_utime + usage.ru_stime}", time.perf_counter() - start, usage.ru_maxrss / 1024)
sys.exit(status != 0)"""


def run(*command, stdin=os.devnull):
    """Run a command to its end, and measure it alone."""
    with Path(stdin).open("rb") as feed:
        launch = [sys.executable, "-S", "-c", LAUNCHER, *map(str, command)]
        out, _, usage = subprocess.check_output(launch, stdin=feed).decode().rpartition("\0")
    return Usage(out, *map(float, usage.split()))


def keyfst(*arguments, **options):
    return run(sys.executable, "-m", "keyfst", *arguments, **options)


def peer(name, *arguments):
    """Each peer runs in a process of its own, and prints what it measured as JSON."""
    usage = run(sys.executable, "-m", f"bench.peers.{name}", *arguments)
    return json.loads(usage.out or "{}"), usage


def spread(values, digits=2):
    median, low, high = (f"{f(values):.{digits}f}" for f in (statistics.median, min, max))
    return f"{median} ({low} to {high})" if len(values) > 1 else median


def show(title, headings, rows):
    print(f"\n### {title}\n\n{table(headings, rows)}", flush=True)


@dataclass
class Places:
    shared: Path
    work: Path  # Models and graphs that are built once, and kept between runs.
    repeats: int = REPEATS
    held_out: bool = False  # The test halves: run once for a release, and never chosen by.
    older: Path | None = None  # A built checkout of an earlier release, to compare with.

    def log(self, name):
        if self.held_out:
            return self.shared / "test" / f"{name}.jsonl.xz"
        return self.shared / "logs" / f"{name}.dev.jsonl.xz"

    def corpus(self, language, name="train.txt.xz"):
        return self.shared / "corpora" / language / name

    def gold(self, language, name):
        if self.held_out:
            return self.shared / "test" / f"{language}-{name}"
        return self.corpus(language, name)

    @property
    def cases(self):
        if self.held_out:
            return self.shared / "test" / "wd-style.jsonl"
        return self.shared / "pinyin" / "wd-style.dev.jsonl"

    def write(self, name, lines):
        (self.work / name).write_text("".join(f"{line}\n" for line in lines), "utf-8")
        return self.work / name

    def save_curves(self, name, title, x, y, curves):
        """For recipes/pictures.py."""
        plot = {"title": title, "x": x, "y": y, "curves": curves}
        self.write(f"curves-{name}.json", [json.dumps(plot)])
