"""Pinyin with the GPT beside its peers, on one core. All get the same syllables and context."""

import hashlib
import json
import statistics

from bench.harness import keyfst, peer, show, spread
from bench.pinyin_speed import libime_driver
from keyfst import files
from keyfst.pinyin import read_cases
from keyfst.pinyin.scores import RANKS, Precision

TIMED_EVERY, REPEATS = 12, 2
NGRAM_SHARES = [tenths / 10 for tenths in range(1, 10)]
SYSTEMS = "transformers", "transformers with libime", "keyfst"


def _peers(places, cases, abbreviate):
    base = places.shared / "pinyin" / "gpt-base"
    return peer("beam_search", base, libime_driver(places, "libime_mixing"), cases, *abbreviate)


def _kept_candidates(places, mode, abbreviate):
    """The peers' for all cases. They take minutes, and never change."""
    digest = hashlib.sha256(places.cases.read_bytes()).hexdigest()[:16]
    kept = places.work / f"gpt-peers-{digest}-{mode}.json"
    if not kept.exists():
        kept.write_text(json.dumps(_peers(places, places.cases, abbreviate)[0]))
    return json.loads(kept.read_text())


def _precision(cases, rankings):
    scores = Precision()
    for case, texts in zip(cases, rankings, strict=True):
        scores.add(case.text, texts, 0)
    return [scores.summary()[f"p@{k}"] for k in RANKS]


def _mixed(costs, share):
    return sorted(costs, key=lambda text: (1 - share) * costs[text][0] + share * costs[text][1])


def _accuracies(places, mode, abbreviate):
    """The mix gets the weight that is best on these very cases."""
    cases, found = list(read_cases(places.cases)), _kept_candidates(places, mode, abbreviate)
    mixes = [[_mixed(each["costs"], share) for each in found] for share in NGRAM_SHARES]
    ours = json.loads(keyfst("pinyin", "eval", places.cases, "--json", *abbreviate).out)
    return (
        _precision(cases, [each["alone"] for each in found]),
        max(_precision(cases, rankings) for rankings in mixes),
        [ours[f"p@{k}"] for k in RANKS],
    )


def _expenses(places, sample, abbreviate):
    """For each system: ms a case, and MB. Ours is the whole command, less its start-up."""
    found, usage = _peers(places, sample, abbreviate)
    theirs = [
        (1000 * statistics.mean(each["seconds"][system] for each in found), usage.megabytes)
        for system in ("alone", "mixed")
    ]
    idle, busy = (
        keyfst("pinyin", "convert", "--cases", path, "--nbest", 10, *abbreviate)
        for path in ("-", sample)
    )
    return *theirs, (1000 * (busy.seconds - idle.seconds) / len(found), busy.megabytes)


def gpt(places):
    lines = [line for _, line in files.read_lines(places.cases)]
    sample = places.write("gpt-sample.jsonl", lines[::TIMED_EVERY])
    rows, curves = [], {}
    for mode, abbreviate in (("full", ()), ("abbreviated", ("--abbreviate",))):
        accuracies = _accuracies(places, mode, abbreviate)
        runs = [_expenses(places, sample, abbreviate) for _ in range(REPEATS)]
        for at, (system, accuracy) in enumerate(zip(SYSTEMS, accuracies, strict=True)):
            times, megabytes = zip(*(run[at] for run in runs), strict=True)
            ratio = statistics.median(run[at][0] / run[-1][0] for run in runs)
            rates = " / ".join(f"{rate:.1f}" for rate in accuracy)
            rows.append(
                (mode, system, rates, spread(times, 1), f"{ratio:.1f}", f"{max(megabytes):.0f}")
            )
            curves[f"{system}, {mode}"] = [(statistics.median(times), accuracy[0])]
    title = "Pinyin with the GPT"
    show(
        f"{title}: {len(lines):,} cases, timed on every {TIMED_EVERY}th",
        ("pinyin", "system", "P@1 / P@5 / P@10", "ms a case", "times keyfst's", "MB"),
        rows,
    )
    places.save_curves("gpt", title, "ms a case", "P@1, %", curves)
