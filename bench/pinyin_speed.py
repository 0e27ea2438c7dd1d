"""Pinyin's first pass beside libime, on one core. Ours is the whole command, less its start-up."""

import json
import statistics
import subprocess
from collections import defaultdict
from functools import partial
from pathlib import Path

from bench.harness import REPEATS, keyfst, run, show, spread
from keyfst.pinyin import read_cases
from keyfst.pinyin.scores import Precision


def libime(places, cases, abbreviate):
    from keyfst.pinyin.words import cut

    driver = places.work / "libime"
    if not driver.exists():
        flags = "-O2 -std=c++17 -I/usr/include/LibIME -I/usr/include/Fcitx5/Utils".split()
        libraries = "-lIMEPinyin -lIMECore -lFcitx5Utils".split()
        source = Path(__file__).parent / "peers" / "libime.cc"
        subprocess.run(["c++", *flags, source, "-o", driver, *libraries], check=True)
    size, scores = 1 if abbreviate else None, Precision()
    lines = (
        " ".join(cut(c.context)[-2:]) + "\t" + "'".join(s[:size] for s in c.pinyin.split())
        for c in read_cases(cases)
    )
    usage = run(driver, *abbreviate, stdin=places.write("libime.txt", lines))
    for case, line in zip(read_cases(cases), usage.out.splitlines(), strict=True):
        seconds, *texts = line.split()
        scores.add(case.text, texts or [""], float(seconds))
    return scores.summary(), usage


def ours(cases, options, abbreviate):
    options = (*options, *abbreviate)
    summary = json.loads(keyfst("pinyin", "eval", cases, "--json", *options).out)
    idle, usage = (
        keyfst("pinyin", "convert", "--cases", path, "--nbest", 10, *options)
        for path in ("-", cases)
    )
    milliseconds = 1000 * (usage.seconds - idle.seconds) / summary["cases"]
    return summary | {"ms_per_case": milliseconds}, usage


def race(places, name, title, systems, repeats):
    rows, curves = [], defaultdict(list)
    for mode, abbreviate in (("full", ()), ("abbreviated", ("--abbreviate",))):
        runs = [[measure(abbreviate) for measure in systems.values()] for _ in range(repeats)]
        for (system, beam), results in zip(systems, zip(*runs, strict=True), strict=True):
            times, (last, usage) = [result["ms_per_case"] for result, _ in results], results[-1]
            accuracy = " / ".join(f"{last[f'p@{k}']:.1f}" for k in (1, 5, 10))
            timing = spread(times, 3 if min(times) < 1 else 2)
            rows.append((mode, system, beam, accuracy, timing, f"{usage.megabytes:.0f}"))
            curves[f"{system}, {mode}"].append((statistics.median(times), last["p@1"]))
    show(title, ("pinyin", "system", "beam", "P@1 / P@5 / P@10", "ms a case", "MB"), rows)
    places.save_curves(name, title, "ms a case", "P@1, %", curves)


def pinyin(places):
    systems = {("libime", 20): partial(libime, places, places.cases)}
    for beam in (6, 8.5, 12):
        systems["keyfst", beam] = partial(ours, places.cases, ("--gpt", "none", "--beam", beam))
    race(places, "pinyin", "Pinyin, first pass", systems, REPEATS)
