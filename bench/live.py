"""The stream: how much it helps, and how quickly it answers."""

import random
import string
import time
from pathlib import Path

import numpy as np

import keyfst
from bench.harness import show
from keyfst import files
from keyfst.evaluation.error_rates import plain_words
from keyfst.evaluation.suggestions import SuggestionTally


def suggestions(places):
    rows = []
    for language in ("da", "de", "en", "nl"):
        decoder, tally = keyfst.Decoder(language), SuggestionTally()
        for _, line in files.read_lines(places.corpus(language, "dev.txt")):
            tally.add(decoder, line)
        rows.append((language, *(f"{value:.2f}" for value in tally.summary().values())))
    show("Suggestions on dev.txt", ("language", "keystroke savings, %", "words changed, %"), rows)


def confidence(places):
    decoder, outcomes = keyfst.Decoder("en", "hws-qwerty"), []
    for utterance in keyfst.read_log(places.log("hws-enron")):
        stream = decoder.stream()
        for stroke, word in zip(utterance.strokes, utterance.text.split(), strict=True):
            stream.feed(stroke)
            if len(stroke) > 1 and (found := stream.candidates()):
                outcomes.append((found[0].confidence, plain_words(found[0].text) == [word]))
    stated, right = np.array(outcomes).T
    bins = [
        (stated > low) & (stated <= high)
        for low, high in ((0, 0.5), (0.5, 0.7), (0.7, 0.9), (0.9, 0.99), (0.99, 1))
    ]
    rows = [
        (int(b.sum()), f"{100 * stated[b].mean():.1f}", f"{100 * right[b].mean():.1f}")
        for b in bins
    ]
    show("Confidence on real swipes", ("words", "mean confidence, %", "right, %"), rows)


def percentiles(decoder, utterances, one_stream=False):
    stream, times = decoder.stream(), []
    for utterance in utterances:
        stream = stream if one_stream else decoder.stream()
        for stroke in [*utterance.strokes, " "]:
            start = time.perf_counter()
            stream.feed(stroke)
            stream.candidates()
            times.append(time.perf_counter() - start)
    return [f"{1000 * value:.2f}" for value in np.quantile(times[-20_000:], (0.5, 0.99))]


def resident_kilobytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * 4


def latency(places):
    taps, german = list(keyfst.read_log(places.log("de-tap.sim"))), keyfst.Decoder("de")
    chance, dictionary = random.Random(0), keyfst.UserDictionary()
    dictionary.learn_all(
        ("".join(chance.choices(string.ascii_lowercase, k=8)), 1) for _ in range(50_000)
    )
    english = keyfst.Decoder("en", "hws-qwerty")
    swipes = list(keyfst.read_log(places.log("de-swipe.sim")))
    rows = [
        ("German tap", *percentiles(german, taps[:300])),
        (
            "German tap, after 10,000 uncommitted words",
            *percentiles(german, taps[:1250], one_stream=True),
        ),
        (
            "German tap, with 50,000 personal words",
            *percentiles(keyfst.Decoder(german.model, dictionary=dictionary), taps[:300]),
        ),
        ("German swipe", *percentiles(german, swipes)),
        ("English swipe (real)", *percentiles(english, keyfst.read_log(places.log("hws-enron")))),
    ]
    show(
        "An event with its three suggestions, through Python",
        ("event", "median, ms", "99th percentile, ms"),
        rows,
    )

    before, streams = resident_kilobytes(), [german.stream() for _ in range(1000)]
    for stream, tapped, swiped in zip(streams, taps, swipes * 2, strict=False):
        for stroke in [*tapped.strokes, *swiped.strokes]:
            stream.feed(stroke)
    each = (resident_kilobytes() - before) / len(streams)
    print(f"\nEach further stream, holding two sentences: {each:.0f} kB")
