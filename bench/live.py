"""The stream: how much it helps, and how quickly it answers."""

import asyncio
import ctypes
import random
import string
import subprocess
import sys
import time
from pathlib import Path

import aiohttp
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
    return milliseconds(times[-20_000:])


def milliseconds(times):
    return [f"{1000 * value:.2f}" for value in np.quantile(times, (0.5, 0.99))]


def pinyin_percentiles(converter, cases):
    times = []
    for case in cases:
        stream = converter.stream(case.context)
        for letter in case.pinyin.replace(" ", ""):
            start = time.perf_counter()
            stream.type(letter)
            stream.candidates()
            times.append(time.perf_counter() - start)
    return milliseconds(times)


def resident_kilobytes():
    ctypes.CDLL(None).malloc_trim(0)  # Else freed memory would hide what is taken next.
    return int(Path("/proc/self/statm").read_text().split()[1]) * 4


def latency(places):
    taps, german = list(keyfst.read_log(places.log("de-tap.sim"))), keyfst.Decoder("de")
    swipes = list(keyfst.read_log(places.log("de-swipe.sim")))
    before, streams = resident_kilobytes(), [german.stream() for _ in range(1000)]
    for stream, tapped, swiped in zip(streams, taps, swipes * 2, strict=False):
        for stroke in [*tapped.strokes, *swiped.strokes]:
            stream.feed(stroke)
    each = (resident_kilobytes() - before) / len(streams)
    print(f"\nEach further stream, holding two sentences: {each:.0f} kB")

    chance, dictionary = random.Random(0), keyfst.UserDictionary()
    dictionary.learn_all(
        ("".join(chance.choices(string.ascii_lowercase, k=8)), 1) for _ in range(50_000)
    )
    english = keyfst.Decoder("en", "hws-qwerty")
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
    cases = list(keyfst.pinyin.read_cases(places.cases))[::36]
    for name, gpt in (("pinyin letter, first pass", "none"), ("pinyin letter, with the GPT", None)):
        rows.append((name, *pinyin_percentiles(keyfst.pinyin.Converter(gpt=gpt), cases)))
    show(
        "An event with its suggestions, through Python",
        ("event", "median, ms", "99th percentile, ms"),
        rows,
    )


async def round_trips(address, texts):
    """Each text is opened anew, and then typed stroke by stroke."""
    times = []
    async with aiohttp.ClientSession() as session, session.ws_connect(f"{address}stream") as socket:
        for strokes in texts:
            await socket.send_json({"type": "open", "language": "de"})
            await socket.receive_json()
            for stroke in strokes:
                kind, field = ("text", "text") if isinstance(stroke, str) else ("stroke", "points")
                start = time.perf_counter()
                await socket.send_json({"type": kind, field: stroke})
                assert "candidates" in await socket.receive_json()
                times.append(time.perf_counter() - start)
    return milliseconds(times)


def page(places):
    taps, swipes = (
        [utterance.strokes for utterance in keyfst.read_log(places.log(f"de-{mode}.sim"))]
        for mode in ("tap", "swipe")
    )
    long_text = [stroke for strokes in taps[:140] for stroke in [*strokes, " "]]
    command = [sys.executable, "-m", "keyfst", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().strip()
            rows = [
                (name, *asyncio.run(round_trips(address, texts)))
                for name, texts in (
                    ("German tap", taps[:100]),
                    ("German tap, in a text of 10,000 taps", [long_text]),
                    ("German swipe", swipes[:200]),
                )
            ]
        finally:
            server.terminate()
    show("The page's socket, there and back", ("event", "median, ms", "99th percentile, ms"), rows)
