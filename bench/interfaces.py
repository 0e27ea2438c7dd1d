"""Every interface, on a tiny input and a large one."""

import json
import random
import string
import sys
import time
from collections import defaultdict
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import keyfst as api
from bench.harness import keyfst, run, show, spread
from bench.speed import plain_log
from keyfst import files

COMPARED = "decode", "decode --format jsonl", "eval --report", "fit", "convert", "export"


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


def command_lines(places, share):
    """Each command and its standard input, on this share of the log; 0 gives one sentence."""
    log = files.read_text(plain_log(places, "nl-tap.sim")).splitlines()
    text = files.read_text(places.corpus("nl", "dev.txt")).splitlines()
    log, text = (lines * share or lines[:1] for lines in (log, text))
    strokes = (json.loads(line)["strokes"] for line in log)
    events = [
        f"{n},{s[0][0]},{s[0][1]}" for n, each in enumerate(strokes) for s in each if s != "-"
    ]
    taps, words = places.write("taps.jsonl", log), places.write("text.txt", text)
    table, nine = places.write("events.csv", ["id,x,y", *events]), places.work / "nine.jsonl"
    lines = {
        "decode": ("decode", taps, "-m", "nl"),
        "decode, from a pipe": ("decode", "-", "-m", "nl"),
        "decode --format jsonl": ("decode", taps, "-m", "nl", "--format", "jsonl"),
        "eval": ("eval", taps, "-m", "nl"),
        "eval --report": ("eval", taps, "-m", "nl", "--report", places.work / "report.html"),
        "score": ("score", words, "--reference", taps),
        "measures": ("measures", taps),
        "fit": ("fit", taps, "-m", "nl"),
        "correct": ("correct", "-m", "nl"),
        "split": ("split", "-m", "nl"),
        "simulate, nine keys": ("simulate", words, "--layout=nine-key", "--mode=tap", "-o", nine),
        "decode, nine keys": ("decode", nine, "-m", "nl"),
        "convert": ("convert", table, "--from", "csv"),
    }
    if share:  # These take about as long whatever the input.
        lines["adapt"] = "adapt", words, "-m", "nl", "-o", places.work / "adapted.keyfst"
        lines["export"] = "export", "nl", "-o", places.work / "export"
    else:
        lines |= {"info": ("info", "nl"), "--help": ("--help",)}
    return [(name, line, taps if "pipe" in name else words) for name, line in lines.items()]


def commands(places):
    def older(*arguments, **options):
        python = "env", f"PYTHONPATH={places.older}", sys.executable, "-P"
        return run(*python, "-m", "keyfst", *arguments, **options)

    def quickest(measure):
        return f"{min(measure().wall for _ in range(places.repeats)):.2f}"

    for release in (keyfst, older) if places.older else (keyfst,):
        release("decode", "-", "-m", "nl")  # So that the model is in the cache.
    headings = ["1 sentence", "15,000 sentences", *(["0.2.0", "times faster"] * bool(places.older))]
    cells = defaultdict(lambda: [""] * len(headings))
    for name, line, stdin in command_lines(places, 0):
        cells[name][0] = quickest(partial(keyfst, *line, stdin=stdin))
    for name, line, stdin in command_lines(places, 10):
        now = keyfst(*line, stdin=stdin).wall
        cells[name][1] = f"{now:.2f}"
        if places.older and name in COMPARED:
            before = older(*line, stdin=stdin).wall
            cells[name][2:] = f"{before:.2f}", f"{before / now:.1f}"
    cells['python -c "import numpy"'][0] = quickest(
        partial(run, sys.executable, "-c", "import numpy")
    )
    rows = [(name, *seconds) for name, seconds in cells.items()]
    show("Commands with the Dutch model, in seconds", ("command", *headings), rows)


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
    nine = api.Decoder(decoder.model, "nine-key")
    dialled = [nine.keyboard.strokes(u.text.lower()) for u in log[:300]]
    lines = files.read_lines(places.corpus("nl", "misspellings.dev.tsv"))
    misspelled = [line.split("\t")[0] for _, line in lines] * 50
    rows = []
    for name, count, work in (
        ("a tap, in `decode` calls", taps, lambda: [decoder.decode(u.strokes) for u in log]),
        ("a tap, in `decode_batch`", taps, lambda: list(decoder.decode_batch(log))),
        ("a tap, in `decode_all`", taps, lambda: decoder.decode_all(log)),
        ("a tap, with 5 candidates", taps, lambda: decoder.decode_all(log, 5)),
        ("a tap on nine keys", sum(map(len, dialled)), lambda: list(map(nine.decode, dialled))),
        (
            "a misspelling, in `correct`",
            len(misspelled),
            lambda: list(map(decoder.correct, misspelled)),
        ),
        (
            "the same, all in one text",
            len(misspelled),
            lambda: decoder.correct(" ".join(misspelled)),
        ),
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


def footprint(places):
    """Memory and disk for each bundled model, and the start-up of pinyin with the GPT."""
    rows = []
    for model in ("da", "de", "en", "nl"):
        with TemporaryDirectory() as cache:
            command = "env", f"KEYFST_CACHE={cache}", sys.executable, "-m", "keyfst", "decode"
            first, later = (
                run(*command, plain_log(places, f"{model}-tap.sim"), "-m", model) for _ in range(2)
            )
            prepared = sum(path.stat().st_size for path in Path(cache).iterdir()) / 1e6
        sizes = (f"{megabytes:.0f}" for megabytes in (prepared, later.megabytes, first.megabytes))
        rows.append((model, *sizes, f"{first.wall - later.wall:.1f}"))
    headings = "model", "prepared, MB", "peak, MB", "on first use, MB", "preparing, s"
    show("Decoding a log of taps", headings, rows)

    starts = {
        'python -c "import numpy"': partial(run, sys.executable, "-c", "import numpy"),
        "pinyin convert nihao --gpt none": partial(
            keyfst, "pinyin", "convert", "nihao", "--gpt=none"
        ),
        "pinyin convert nihao": partial(keyfst, "pinyin", "convert", "nihao"),
    }
    runs = [[start().wall for start in starts.values()] for _ in range(1 + 2 * places.repeats)][1:]
    rows = [
        (
            f"`{name}`",
            spread([each[at] for each in runs], 3),
            spread([each[at] / each[0] for each in runs], 1),
        )
        for at, name in enumerate(starts)
    ]
    show("Start-up", ("command", "seconds", "times numpy's"), rows)
