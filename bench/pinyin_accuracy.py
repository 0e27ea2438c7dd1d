"""Pinyin's readings against a dictionary that we do not build from, and the paper's table."""

import json
import sys
from pathlib import Path

import numpy as np

from bench.harness import keyfst, show
from keyfst import files
from keyfst.evaluation.error_rates import interval
from keyfst.pinyin import Case, Converter, read_cases
from keyfst.pinyin.dictionaries import read_dictionary
from keyfst.pinyin.scores import RANKS

RIME = Path("/usr/share/rime-data/pinyin_simp.dict.yaml")  # Debian's rime-data-pinyin-simp.
TUNES = {
    "Renormalised": "--steps 0",  # The constrained loss's softmax, and no training.
    "Concat": "--style concat --steps 2400",
    "Embed": "--style embed --steps 480",
}
SHARED_OPTIONS = "--base zh-gpt --constrained --abbreviated --batch 32 --rate 2e-4 --dropout 0"


def pinyin_readings(places, dictionary=RIME):
    """Whether each word that the model knows comes up when it is typed by its likeliest reading."""
    converter, typed, missed = Converter(gpt="none", beam=20), 0, 0
    for word, shares in read_dictionary(dictionary).items():
        if len(word) > 1 and converter.model.token(word):
            found = converter.convert_case(Case(pinyin=" ".join(max(shares, key=shares.get))), 50)
            typed += 1
            missed += all(candidate.text != word for candidate in found.candidates)
    show("Readings, against Rime's", ("words", "not among 50 candidates"), [(typed, missed)])


def _hits(places, name, gpt, mode):
    """For each case and rank, whether the paper's beam search has the reference by then."""
    output = places.work / f"paper-{name}-{mode}.jsonl"
    if not output.exists():
        options = "--gpt-alone --nbest 10 --format jsonl" + " --abbreviate" * (mode != "full")
        keyfst(
            "pinyin",
            "convert",
            "--cases",
            places.cases,
            "--gpt",
            gpt,
            *options.split(),
            "-o",
            output,
        )
    found = (json.loads(line)["candidates"] for _, line in files.read_lines(output))
    pairs = zip(read_cases(places.cases), found, strict=True)
    return np.array(
        [[case.text in [c["text"] for c in each[:k]] for k in RANKS] for case, each in pairs], int
    )


def _tuned(places, name, options):
    tuned = places.work / f"{name}.safetensors"
    if not tuned.exists():
        texts, folder = sorted((places.shared / "pinyin").glob("train*.txt.xz")), places.work / name
        usage = keyfst(
            "pinyin", "train", *texts, *f"{SHARED_OPTIONS} {options}".split(), "-o", folder
        )
        print(f"{name}: {usage.seconds / 60:.0f} processor minutes", file=sys.stderr)
        keyfst("pinyin", "quantize", folder, "-o", tuned)
    return tuned


def pinyin_paper(places):
    """Fine-tunes of the bundled GPT, each beside the frozen model on the same cases."""
    frozen = _hits(places, "frozen", "zh-gpt", "abbreviated")
    rows = [("GPT, frozen", *(f"{100 * hits.mean():.1f}" for hits in frozen.T))]
    for title, options in TUNES.items():
        name = title.lower().replace(",", "").replace(" ", "-")
        hits = _hits(places, name, _tuned(places, name, options), "abbreviated")
        cells = (
            "{:.1f} ({:+.1f} to {:+.1f})".format(
                100 * own.mean(), *interval(gain, np.ones_like(gain))
            )
            for own, gain in zip(hits.T, (hits - frozen).T, strict=True)
        )
        rows.append((title, *cells))
    show("The paper's models", ("model", *(f"P@{k}" for k in RANKS)), rows)
