"""The stream: how much it helps, and how quickly it answers."""

import asyncio
import ctypes
import random
import string
import subprocess
import sys
import time
from functools import partial
from itertools import islice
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


def editing_percentiles(decoder, utterances, words):
    """In a text of so many words, each committed by the space bar."""
    stream, chance = decoder.stream(), random.Random(0)
    for word in islice((word for u in utterances for word in u.text.split()), words):
        for stroke in decoder.keyboard.strokes(word.lower()):
            stream.feed(stroke)
        stream.accept()

    def timed(*calls):
        times = []
        for call in calls:
            start = time.perf_counter()
            call()
            stream.candidates(), stream.text, stream.can_undo
            times.append(time.perf_counter() - start)
        return milliseconds(times)

    yield "undo or redo, up to 20 deep", *timed(*([stream.undo] * 20 + [stream.redo] * 20) * 10)
    places = chance.choices(range(len(stream.text)), k=400)
    yield "a cursor move to anywhere", *timed(*(partial(stream.move, at) for at in places))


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
    nine = keyfst.Decoder(german.model, "nine-key")
    dialled = [keyfst.Utterance(strokes=nine.keyboard.strokes(u.text.lower())) for u in taps[:100]]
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
        ("German tap on nine keys", *percentiles(nine, dialled)),
        ("German swipe", *percentiles(german, swipes)),
        ("English swipe (real)", *percentiles(english, keyfst.read_log(places.log("hws-enron")))),
    ]
    for words in (100, 10_000):
        edits = editing_percentiles(german, taps, words)
        rows += [(f"{name}, in {words:,} words", *times) for name, *times in edits]
    cases = list(keyfst.pinyin.read_cases(places.cases))[::36]
    for name, gpt in (("pinyin letter, first pass", "none"), ("pinyin letter, with the GPT", None)):
        rows.append((name, *pinyin_percentiles(keyfst.pinyin.Converter(gpt=gpt), cases)))
    show(
        "An event with its suggestions, through Python",
        ("event", "median, ms", "99th percentile, ms"),
        rows,
    )


async def round_trips(address, texts, untimed=()):
    """Each text is opened anew, and gets the `untimed` actions and then its own."""
    times = []
    async with aiohttp.ClientSession() as session, session.ws_connect(f"{address}stream") as socket:

        async def send(action):
            start = time.perf_counter()
            await socket.send_json(action)
            assert "candidates" in await socket.receive_json()
            return time.perf_counter() - start

        for actions in texts:
            for action in ({"type": "open", "language": "de"}, *untimed):
                await send(action)
            times += [await send(action) for action in actions]
    return milliseconds(times)


def typing(strokes):
    return [
        {"type": "text", "text": s} if isinstance(s, str) else {"type": "stroke", "points": s}
        for s in strokes
    ]


def page(places):
    taps, swipes = (
        [typing(u.strokes) for u in keyfst.read_log(places.log(f"de-{mode}.sim"))]
        for mode in ("tap", "swipe")
    )
    long_text = [action for actions in taps[:140] for action in [*actions, *typing(" ")]]
    # Nearly all that the page holds, and sentences on top that can be undone.
    pasted = {"type": "paste", "text": files.read_text(places.corpus("de", "dev.txt"))[:18_000]}
    full = [pasted, *(action for actions in taps[:5] for action in [*actions, {"type": "accept"}])]
    history = ([{"type": "undo"}] * 5 + [{"type": "redo"}] * 5) * 20
    moves = [{"type": "move", "position": at} for at in random.Random(0).sample(range(18_000), 300)]
    command = [sys.executable, "-m", "keyfst", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().strip()
            rows = [
                (name, *asyncio.run(round_trips(address, *inputs)))
                for name, *inputs in (
                    ("German tap", taps[:100]),
                    ("German tap, in a text of 10,000 taps", [long_text]),
                    ("German swipe", swipes[:200]),
                    ("undo or redo, in 18,000 characters", [history], full),
                    ("a cursor move, in 18,000 characters", [moves], full),
                )
            ]
        finally:
            server.terminate()
    show("The page's socket, there and back", ("event", "median, ms", "99th percentile, ms"), rows)
