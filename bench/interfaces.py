"""Every interface, on a tiny input and a large one."""

import json
import random
import string
import sys
import time
from itertools import islice

import keyfst as api
from bench.harness import REPEATS, keyfst, run, show, spread
from bench.speed import plain_log
from keyfst import files


def wall(*arguments, repeats=1, **options):
    return min(keyfst(*arguments, **options).wall for _ in range(repeats))


def cores(places):
    rows = []
    for name, source, command in (
        ("German taps", places.log("de-tap.sim"), "decode -m de"),
        ("English swipes", places.log("hws-enron"), "decode -m en"),
        ("pinyin, first pass", places.cases, "pinyin convert --gpt none --cases"),
    ):
        long = places.write("long.jsonl", files.read_text(source).splitlines() * 20)
        runs = [
            [keyfst(*command.split(), long, "--jobs", jobs) for jobs in (1, 2)] for _ in range(3)
        ]
        seconds = (spread([usage.wall for usage in usages]) for usages in zip(*runs, strict=True))
        ratio = spread([one.wall / two.wall for one, two in runs])
        rows.append((name, *seconds, ratio, " / ".join(f"{u.megabytes:.0f}" for u in runs[-1])))
    headings = ("input", "one job, s", "two jobs, s", "speed-up", "MB")
    show("The whole command on its input twenty times over", headings, rows)


def commands(places):
    log = files.read_text(plain_log(places, "nl-tap.sim")).splitlines()
    text = files.read_text(places.corpus("nl", "dev.txt")).splitlines()
    events = [
        f"{n},{s[0][0]},{s[0][1]}"
        for n, line in enumerate(log)
        for s in json.loads(line)["strokes"]
        if s != "-"
    ]
    out, seconds = places.work / "out", {}
    for lines in (1, 10 * len(log)):
        taps, words = (
            places.write(name, (source * 10)[:lines])
            for name, source in (("taps.jsonl", log), ("text.txt", text))
        )
        table = places.write(
            "events.csv", ["id,x,y", *(events * 10)[: lines * len(events) // len(log)]]
        )
        for name, arguments in {
            "decode": ("decode", taps, "-m", "nl"),
            "decode, from a pipe": ("decode", "-", "-m", "nl"),
            "decode --format jsonl": ("decode", taps, "-m", "nl", "--format", "jsonl"),
            "eval": ("eval", taps, "-m", "nl"),
            "eval --report": ("eval", taps, "-m", "nl", "--report", out),
            "fit": ("fit", taps, "-m", "nl"),
            "correct": ("correct", "-m", "nl"),
            "split": ("split", "-m", "nl"),
            "simulate": ("simulate", words, "--layout", "qwerty", "--mode", "tap"),
            "convert": ("convert", table, "--from", "csv"),
        }.items():
            stdin = taps if "pipe" in name else words
            taken = wall(*arguments, repeats=REPEATS if lines == 1 else 1, stdin=stdin)
            seconds.setdefault(name, []).append(f"{taken:.2f}")
    seconds["export"] = ["", f"{wall('export', 'nl', '-o', places.work / 'export'):.2f}"]
    seconds['python -c "import numpy"'] = [
        f"{min(run(sys.executable, '-c', 'import numpy').wall for _ in range(5)):.2f}",
        "",
    ]
    show(
        "Commands with the Dutch model, in seconds",
        ("command", "1 sentence", "15,000 sentences"),
        [(n, *s) for n, s in seconds.items()],
    )


def calls(places):
    decoder, chance = api.Decoder("nl"), random.Random(0)
    log = list(islice(api.read_log(places.log("nl-tap.sim")), 1000))

    def scribble(points):
        return [(chance.random(), 0.75 * chance.random(), 16 * at) for at in range(points)]

    noise, word = [scribble(1) for _ in range(20_000)], decoder.keyboard.strokes("fiets" * 4000)
    short, long = [scribble(10) for _ in range(100)], scribble(20_000)
    taps, converter = sum(len(u.strokes) for u in log), api.pinyin.Converter(gpt="none")
    typed = [case.pinyin.replace(" ", "") for case in api.pinyin.read_cases(places.cases)]
    letters = "".join(chance.choices(string.ascii_lowercase, k=2000))
    converter.convert(letters)  # Its tables of slips are made on first use.
    rows = []
    for name, count, work in (
        ("a tap, in `decode` calls", taps, lambda: [decoder.decode(u.strokes) for u in log]),
        ("a tap, in `decode_batch`", taps, lambda: list(decoder.decode_batch(log))),
        ("a tap, in `decode_all`", taps, lambda: decoder.decode_all(log)),
        ("a tap of 20,000 at random", len(noise), lambda: decoder.decode(noise)),
        ("a tap of a 20,000-letter word", len(word), lambda: decoder.decode(word)),
        ("a scribble through 10 random points", len(short), lambda: decoder.decode(short)),
        ("a scribble through 20,000", 1, lambda: decoder.decode([long])),
        ("pinyin typed without spaces", len(typed), lambda: list(converter.convert_batch(typed))),
        ("a letter of 2,000 at random, as pinyin", 2000, lambda: converter.convert(letters)),
    ):
        start = time.process_time()
        work()
        rows.append((name, f"{1e6 * (time.process_time() - start) / count:,.1f}"))
    show("Python calls, with the Dutch model or the first pass", ("input", "µs"), rows)
