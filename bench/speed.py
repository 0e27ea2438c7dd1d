"""keyfst beside its peers, on one core. Ours is the whole command, less its start-up."""

import json
import statistics
import subprocess
from collections import defaultdict
from functools import partial
from pathlib import Path

from bench.harness import REPEATS, keyfst, peer, run, show, spread
from bench.peers.taps import write_scores
from keyfst import files, read_log
from keyfst.evaluation.error_rates import Tally
from keyfst.pinyin import read_cases
from keyfst.pinyin.scores import Precision


def plain_log(places, name):
    return places.write(f"{name}.jsonl", (line for _, line in files.read_lines(places.log(name))))


def ours(log, *options, hyphens="-"):
    keyfst("decode", "-", *options)  # So that the model is in the cache.
    idle, usage = (keyfst("decode", path, *options) for path in ("-", log))
    tally = Tally()
    for utterance, text in zip(read_log(log), usage.out.splitlines(), strict=True):
        tally.add(utterance.text.replace("-", hyphens), text.replace("-", hyphens))
    return {"seconds": usage.seconds - idle.seconds, "wer": tally.wer}, usage


def race(places, title, log, unit, systems):
    """Run the systems in turn, several times over, and tabulate and plot them."""
    strokes, runs = sum(len(u.strokes) for u in read_log(log)), defaultdict(list)
    for _ in range(REPEATS):
        for key, measure in systems.items():
            runs[key].append(measure())
    rows, curves = [], defaultdict(list)
    for (name, beam), results in runs.items():
        times, (last, usage) = (
            [1e6 * result["seconds"] / strokes for result, _ in results],
            results[-1],
        )
        rows.append((name, beam, f"{last['wer']:.2f}", spread(times), f"{usage.megabytes:.0f}"))
        curves[name].append((statistics.median(times), last["wer"]))
    show(title, ("system", "beam", "WER", f"µs a {unit}", "MB"), rows)
    places.write(
        f"curves-{unit}.json",
        [json.dumps({"title": title, "x": f"µs a {unit}", "y": "WER, %", "curves": curves})],
    )


def word_model(places):
    """The peers' language model, exported; their graph; and that model imported again."""
    folder = places.work / "de-word"
    if not (folder / "imported.keyfst").exists():
        folder.mkdir(exist_ok=True)
        keyfst(
            "build",
            places.corpus("de"),
            "--lang",
            "de",
            "--units",
            "word",
            "--max-ngrams",
            1_000_000,
            "-o",
            folder / "word.keyfst",
        )
        keyfst("export", folder / "word.keyfst", "-o", folder)
        _, usage = peer("kaldi", "build", folder)
        (folder / "graph.json").write_text(json.dumps([usage.seconds, usage.megabytes]))
        keyfst(
            "build", "--arpa", folder / "lm.arpa", "--lang", "de", "-o", folder / "imported.keyfst"
        )
    return folder


def taps(places):
    folder, log, scores = (
        word_model(places),
        plain_log(places, "de-tap.sim"),
        places.work / "scores.npz",
    )
    write_scores(log, "de", scores)
    systems = {
        ("kaldi-decoder", b): partial(peer, "kaldi", "decode", folder, log, scores, b)
        for b in (8, 12, 16, 20)
    }
    systems |= {
        ("flashlight-text", b): partial(peer, "flashlight", folder, log, scores, b)
        for b in (12, 20)
    }
    for name, model, beams in (
        ("keyfst, the peers' model", folder / "imported.keyfst", (2, 4, 12)),
        ("keyfst, bundled de", "de", (4, 8, 12, 16)),
    ):
        systems |= {
            (name, b): partial(ours, log, "-m", model, "--beam", b, hyphens=" ") for b in beams
        }
    race(places, "German taps (simulated)", log, "tap", systems)


def swipes(places):
    log, words = plain_log(places, "hws-enron"), places.corpus("en", "words.opensubtitles.tsv.xz")
    systems = {("template matcher", ""): partial(peer, "templates", log, words)}
    systems |= {
        ("keyfst, bundled en", b): partial(ours, log, "-m", "en", "--beam", b)
        for b in (6, 8, 10, 12, 16)
    }
    race(places, "English swipes (real)", log, "swipe", systems)


def libime(places, cases, abbreviate):
    from keyfst.pinyin.readings import cut

    driver = places.work / "libime"
    if not driver.exists():
        headers = ["-I/usr/include/LibIME", "-I/usr/include/Fcitx5/Utils"]
        source = Path(__file__).parent / "peers" / "libime.cc"
        subprocess.run(
            [
                "c++",
                "-O2",
                "-std=c++17",
                *headers,
                source,
                "-o",
                driver,
                "-lIMEPinyin",
                "-lIMECore",
                "-lFcitx5Utils",
            ],
            check=True,
        )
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


def our_pinyin(cases, *options):
    keyfst("pinyin", "convert", *options)  # So that the model is in the cache.
    idle, usage = (
        keyfst("pinyin", "convert", "--cases", path, "--nbest", 10, *options)
        for path in ("-", cases)
    )
    summary = json.loads(keyfst("pinyin", "eval", cases, "--json", *options).out)
    return summary | {
        "ms_per_case": 1000 * (usage.seconds - idle.seconds) / summary["cases"]
    }, usage


def pinyin_race(title, systems, repeats):
    rows = []
    for mode, abbreviate in (("full", ()), ("abbreviated", ("--abbreviate",))):
        runs = [[measure(abbreviate) for measure in systems.values()] for _ in range(repeats)]
        for name, results in zip(systems, zip(*runs, strict=True), strict=True):
            last, usage = results[-1]
            accuracy = " / ".join(f"{last[f'p@{k}']:.1f}" for k in (1, 5, 10))
            rows.append(
                (
                    mode,
                    name,
                    accuracy,
                    spread([r["ms_per_case"] for r, _ in results]),
                    f"{usage.megabytes:.0f}",
                )
            )
    show(title, ("pinyin", "system", "P@1 / P@5 / P@10", "ms a case", "MB"), rows)


def pinyin(places):
    systems = {
        "libime, its own data": partial(libime, places, places.cases),
        "keyfst --gpt none": lambda abbreviate: our_pinyin(
            places.cases, "--gpt", "none", *abbreviate
        ),
    }
    pinyin_race("The first pass", systems, REPEATS)


def gpt(places):
    cases = places.write(
        "cases.jsonl", [line for number, line in files.read_lines(places.cases) if number % 12 == 0]
    )
    systems = {
        "transformers, beam 16": lambda abbreviate: peer(
            "beam_search", places.shared / "pinyin" / "gpt-base", cases, *abbreviate
        ),
        "keyfst": lambda abbreviate: our_pinyin(cases, *abbreviate),
    }
    pinyin_race("With the GPT, on every twelfth case", systems, 2)


def building(places):
    folder, rows = word_model(places), []
    for name, copies, units in (
        ("words", 1, "word"),
        ("subwords", 1, "subword"),
        ("subwords, the text ten times over", 10, "subword"),
    ):
        usage = keyfst(
            "build",
            *[places.corpus("de")] * copies,
            "--lang",
            "de",
            "--units",
            units,
            "-o",
            places.work / "built.keyfst",
        )
        rows.append((f"keyfst build: {name}", f"{usage.seconds:.0f}", f"{usage.megabytes:.0f}"))
    rows.append(
        (
            "Kaldi's graph alone, from a finished ARPA file",
            *(f"{v:.0f}" for v in json.loads((folder / "graph.json").read_text())),
        )
    )
    show("Building German", ("work", "seconds", "MB"), rows)
