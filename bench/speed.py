"""keyfst beside its peers, on one core. Ours is the whole command, less its start-up."""

import json
import statistics
from collections import defaultdict
from functools import partial

from bench.harness import REPEATS, keyfst, peer, show, spread
from bench.peers.taps import write_scores
from keyfst import files, read_log
from keyfst.evaluation.error_rates import Tally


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
    places.save_curves(unit, title, f"µs a {unit}", "WER, %", curves)


def word_model(places):
    """The peers' language model, exported; their graph; and that model imported again."""
    folder = places.work / "de-word"
    if not (folder / "imported.keyfst").exists():
        folder.mkdir(exist_ok=True)
        options = "--lang de --units word --max-ngrams 1000000".split()
        keyfst("build", places.corpus("de"), *options, "-o", folder / "word.keyfst")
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
    for setting in ((12, 10, 4), (12, 5, 30), (16, 20, 30)):  # Beam, hypotheses and keys.
        label = ", ".join(map(str, setting))
        systems["flashlight-text", label] = partial(
            peer, "flashlight", folder, log, scores, *setting
        )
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
