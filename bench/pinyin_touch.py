"""Pinyin by taps, nine keys and swipes, all simulated."""

import time
from itertools import islice

from bench.harness import show
from keyfst.pinyin import TapDecoder, read_cases
from keyfst.pinyin.scores import Precision
from keyfst.pinyin.simulate import pinyin_strokes
from keyfst.pinyin.words import cut
from keyfst.spatial.simulate import Simulator


def by_syllables(case):
    return case.pinyin


def by_words(case):
    syllables = iter(case.pinyin.split())
    return " ".join("".join(islice(syllables, len(word))) for word in cut(case.text, True))


GPT_EVERY = 3  # It takes ten times as long, and so gets a share of the cases.
INPUTS = (
    ("taps", "qwerty", "tap", by_syllables),
    ("nine keys", "nine-key", "tap", by_syllables),
    ("a swipe for each syllable", "qwerty", "swipe", by_syllables),
    ("a swipe for each word", "qwerty", "swipe", by_words),
)


def touched(decoder, strokes, context):
    return decoder.decode(strokes, context, 10)


def nearest_keys(decoder, strokes, context):
    letters = "".join(press.text for press in decoder.keyboard.presses(strokes))
    return decoder.converter.convert(letters, context)


def pinyin_touch(places):
    cases, rows = list(read_cases(places.cases)), []
    for name, layout, mode, divided in INPUTS:
        first, with_gpt = (TapDecoder("zh", layout, gpt=gpt) for gpt in ("none", None))
        typist = Simulator(first.keyboard.layout, first.parameters)
        inputs = [pinyin_strokes(typist, divided(case), mode) for case in cases]
        methods = [("first pass", first, touched), ("with the GPT", with_gpt, touched)]
        if name == "taps":
            methods.insert(0, ("nearest keys, then first pass", first, nearest_keys))
        for method, decoder, read in methods:
            scores = Precision()
            every = GPT_EVERY if decoder is with_gpt else 1
            for case, strokes in zip(cases[::every], inputs[::every], strict=True):
                start = time.process_time()
                texts = [found.text for found in read(decoder, strokes, case.context).candidates]
                scores.add(case.text, texts, time.process_time() - start)
            rows.append((name, method, *scores.cells()))
    headings = (
        "input",
        "method",
        "cases",
        "P@1",
        "P@5",
        "P@10",
        "characters right",
        "processor ms",
    )
    show("Pinyin by touch (simulated)", headings, rows)
