"""keyfst beside its peers, on one core. Ours is the whole command, less its start-up."""

import json
import statistics
from collections import defaultdict
from functools import partial
from operator import truediv
from pathlib import Path

from bench.harness import keyfst, peer, run, show, spread
from bench.peers.taps import write_scores
from keyfst import files, read_log
from keyfst.evaluation.error_rates import Tally

KALDI, KALDI_SLIPS, TEXTBOOK = "kaldi-decoder", "kaldi-decoder with slips", "textbook trigram"


def plain_log(places, name):
    return places.write(f"{name}.jsonl", (line for _, line in files.read_lines(places.log(name))))


def ours(log, options, hyphens="-"):
    keyfst("decode", "-", *options)  # So that the model is in the cache.
    least = log.with_name("least.jsonl")  # Exact text, so that all imports count as start-up.
    least.write_text('{"strokes": ["a-b"]}\n')
    idle, usage = (keyfst("decode", path, *options) for path in (least, log))
    tally = Tally()
    for utterance, text in zip(read_log(log), usage.out.splitlines(), strict=True):
        tally.add(utterance.text.replace("-", hyphens), text.replace("-", hyphens))
    return {"seconds": usage.seconds - idle.seconds, "wer": tally.wer}, usage


def race(places, title, log, unit, systems, further=None):
    """Run the systems in turn, several times over, and tabulate and plot them.

    `further` has more columns, by heading and system. Returns each system's times and WER.
    """
    strokes, runs = sum(len(u.strokes) for u in read_log(log)), defaultdict(list)
    for _ in range(places.repeats):
        for key, measure in systems.items():
            runs[key].append(measure(log))
    rows, curves, figures, further = [], defaultdict(list), {}, further or {}
    for key, results in runs.items():
        times = [1e6 * result["seconds"] / strokes for result, _ in results]
        last, usage = results[-1]
        rates = (f"{wer:.2f}" for wer in (last["wer"], *(wers[key] for wers in further.values())))
        rows.append((*key, *rates, spread(times), f"{usage.megabytes:.0f}"))
        curves[key[0]].append((statistics.median(times), last["wer"]))
        figures[key] = times, last["wer"]
    show(title, ("system", "beam", "WER", *further, f"µs a {unit}", "MB"), rows)
    places.save_curves(unit, title, f"µs a {unit}", "WER, %", curves)
    return figures


def show_ratios(title, figures, pairs):
    """Each ratio is of two times from the same repeat."""

    def described(key):
        name, beam = key
        return f"{name}, beam {beam}" if beam else name, f"{figures[key][1]:.2f}"

    rows = [
        (
            *described(other),
            *described(own),
            spread(list(map(truediv, figures[other][0], figures[own][0])), 1),
        )
        for other, own in pairs
    ]
    show(title, ("peer", "its WER", "keyfst", "its WER", "times faster"), rows)


def as_accurate(figures, other, name):
    """The narrowest beam at which the system `name` makes no more errors than `other`."""
    own = sorted(key for key in figures if key[0] == name)
    return next((key for key in own if figures[key][1] <= figures[other][1]), own[-1])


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


def tap_peers(folder, scores):
    if not (folder / "slips.fst").exists():
        peer("kaldi", "add_slips", folder)
    source = Path(__file__).parent / "peers" / "spellings.cc"
    run("c++", "-O3", "-std=c++17", "-shared", "-fPIC", source, "-o", folder / "spellings.so")

    def runner(*command, setting):
        return lambda log: peer(*command, log, scores, *setting)

    systems = {}
    for name, command, settings in (
        (KALDI, ("kaldi", "decode", folder, "graph.fst"), [(8,), (12,), (20,)]),
        (KALDI_SLIPS, ("kaldi", "decode", folder, "slips.fst"), [(8,), (12,)]),
        # Beam, hypotheses and keys.
        ("flashlight-text", ("flashlight", folder), [(12, 5, 30), (16, 20, 30)]),
        (TEXTBOOK, ("textbook", folder), [(4,)]),
    ):
        for setting in settings:
            systems[name, ", ".join(map(str, setting))] = runner(*command, setting=setting)
    return systems


def taps(places):
    folder, log = word_model(places), plain_log(places, "de-tap.sim")
    write_scores(log, "de", scores := places.work / "scores.npz")
    systems = tap_peers(folder, scores)
    same, bundled = "keyfst, the peers' model", "keyfst, bundled de"
    for name, model, beams in (
        (same, folder / "imported.keyfst", (2, 4, 6, 8, 12)),
        (bundled, "de", (4, 8, 12, 16)),
    ):
        for beam in beams:
            systems[name, beam] = partial(ours, options=("-m", model, "--beam", beam), hyphens=" ")
    figures = race(places, "German taps (simulated)", log, "tap", systems)
    rivals = (KALDI, "12"), (KALDI_SLIPS, "8"), (TEXTBOOK, "4")
    pairs = [(rival, as_accurate(figures, rival, same)) for rival in rivals]
    pairs += [(rival, (bundled, 12)) for rival in ((KALDI, "20"), (KALDI_SLIPS, "12"))]
    show_ratios("At the peer's WER on its model, and with keyfst's defaults", figures, pairs)


def swipes(places):
    keyfst("export", "en", "-o", folder := places.work / "en")
    peers = {
        ("template matcher", ""): places.corpus("en", "words.opensubtitles.tsv.xz"),
        ("template matcher, keyfst's n-grams", ""): folder / "lm.arpa",
    }
    systems = {
        key: lambda log, source=source: peer("templates", log, source)
        for key, source in peers.items()
    }
    bundled = "keyfst, bundled en"
    for beam in (6, 8, 10, 12, 16):
        systems[bundled, beam] = partial(ours, options=("-m", "en", "--beam", beam))
    further = {}
    if places.log("hws-enron-first").exists():  # Not every set has them.
        first = plain_log(places, "hws-enron-first")
        further["WER, first attempts"] = {
            key: measure(first)[0]["wer"] for key, measure in systems.items()
        }
    log = plain_log(places, "hws-enron")
    figures = race(places, "English swipes (real)", log, "swipe", systems, further)
    show_ratios("With keyfst's defaults", figures, [(rival, (bundled, 12)) for rival in peers])
