"""Pinyin's first pass beside libime, on one core and on the same unspaced strings and context."""

import json
import statistics
import subprocess
from collections import defaultdict
from functools import partial
from pathlib import Path

from bench.harness import keyfst, run, show, spread
from keyfst.pinyin import read_cases
from keyfst.pinyin.first_pass import DEFAULT_BEAM
from keyfst.pinyin.scores import RANKS, Precision

NARROW_BEAM = 7


def libime_driver(places, name):
    """A program of bench/peers, compiled."""
    driver = places.work / f"{name}.driver"
    if not driver.exists():
        flags = "-O2 -std=c++17 -I/usr/include/LibIME -I/usr/include/Fcitx5/Utils".split()
        libraries = "-lIMEPinyin -lIMECore -lFcitx5Utils".split()
        source = Path(__file__).parent / "peers" / f"{name}.cc"
        subprocess.run(["c++", *flags, source, "-o", driver, *libraries], check=True)
    return driver


def _libime(places, cases, abbreviate):
    """Only its conversion is timed. The context comes to it already cut into words."""
    from keyfst.pinyin.words import cut

    lines = (f"{' '.join(cut(c.context)[-2:])}\t{c.typed(abbreviate).pinyin}" for c in cases)
    usage = run(libime_driver(places, "libime"), stdin=places.write("libime.txt", lines))
    scores = Precision()
    for case, line in zip(cases, usage.out.splitlines(), strict=True):
        seconds, *texts = line.split()
        scores.add(case.text, texts or [""], float(seconds))
    return scores.summary(), usage


def _keyfst(places, options, cases, abbreviate):
    """The whole command is timed, less the same command on one case."""
    options = ("--gpt", "none", *options, *["--abbreviate"] * abbreviate)
    summary = json.loads(keyfst("pinyin", "eval", places.cases, "--json", *options).out)
    one = places.write("one-case.jsonl", ['{"pinyin": "ni hao"}'])
    idle, usage = (
        keyfst("pinyin", "convert", "--cases", path, "--nbest", 10, *options)
        for path in (one, places.cases)
    )
    return summary | {"ms_per_case": 1000 * (usage.seconds - idle.seconds) / len(cases)}, usage


def pinyin(places):
    cases, rows, curves = list(read_cases(places.cases)), [], defaultdict(list)
    systems = {
        ("libime", 20): partial(_libime, places),
        ("keyfst", DEFAULT_BEAM): partial(_keyfst, places, ["--unspaced"]),
        ("keyfst", NARROW_BEAM): partial(_keyfst, places, ["--unspaced", "--beam", NARROW_BEAM]),
        ("keyfst, given the syllables", DEFAULT_BEAM): partial(_keyfst, places, []),
    }
    for mode, abbreviate in (("full", False), ("abbreviated", True)):
        runs = [[f(cases, abbreviate) for f in systems.values()] for _ in range(places.repeats)]
        theirs = statistics.median(results[0][0]["ms_per_case"] for results in runs)
        for (system, beam), results in zip(systems, zip(*runs, strict=True), strict=True):
            times, (last, usage) = [result["ms_per_case"] for result, _ in results], results[-1]
            accuracy = " / ".join(f"{last[f'p@{k}']:.1f}" for k in RANKS)
            median, is_rival = statistics.median(times), system in ("libime", "keyfst")
            timing = spread(times, 3 if median < 1 else 2), f"{theirs / median:.1f}" * is_rival
            rows.append((mode, system, beam, accuracy, *timing, f"{usage.megabytes:.0f}"))
            if is_rival:
                curves[f"{system}, {mode}"].append((median, last["p@1"]))
    headings = ("pinyin", "system", "beam", "P@1 / P@5 / P@10", "ms a case", "times as fast", "MB")
    show("Pinyin, first pass", headings, rows)
    places.save_curves("pinyin", "Pinyin, first pass", "ms a case", "P@1, %", curves)
