"""Pinyin with the GPT beside its peers, on one core."""

from functools import partial

from bench.harness import peer
from bench.pinyin_speed import ours, race
from keyfst import files


def gpt(places):
    lines = [line for number, line in files.read_lines(places.cases) if number % 12 == 0]
    cases, base = places.write("cases.jsonl", lines), places.shared / "pinyin" / "gpt-base"
    systems = {
        ("transformers", 16): lambda abbreviate: peer("beam_search", base, cases, *abbreviate),
        ("keyfst", 8.5): partial(ours, cases, ()),
    }
    race(places, "gpt", "Pinyin with the GPT, every twelfth case", systems, 2)
