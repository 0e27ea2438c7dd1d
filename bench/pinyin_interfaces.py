"""Pinyin by touch through every interface, on text that nothing was tuned to.

That is the cases' contexts, with their marks, numbers and Latin words, as `keyfst simulate` types
them. Only the page has the GPT.
"""

import asyncio
import subprocess
import sys
import time

import aiohttp
import numpy as np

from bench.harness import keyfst, show
from keyfst import files, read_log
from keyfst.pinyin import TapDecoder, read_cases

SENTENCES, STREAMED, SHORTEST, LONGEST = 200, 10, 8, 30
LONG_UTTERANCE, LONG_PENDING = 2000, 200  # In strokes: the limits.
PAUSE_MS = 300
INPUTS = (
    ("taps", "qwerty", "zh", "--mode tap"),
    ("nine keys", "nine-key", "zh/nine-key", "--mode tap"),
    ("a swipe for each word", "qwerty", "zh", "--mode swipe --by-words"),
)


def _quantiles(seconds):
    return " / ".join(f"{1000 * value:.1f}" for value in np.quantile(seconds, (0.5, 0.99)))


def _command(places, log):
    lines = files.read_text(log).splitlines()
    one = places.write("one-utterance.jsonl", lines[:1])
    _, small, large = (keyfst("decode", p, "-m", "zh", "--gpt", "none") for p in (one, one, log))
    each = 1000 * (large.seconds - small.seconds) / (len(lines) - 1)
    return f"{small.seconds:.2f}", f"{each:.2f}", f"{large.megabytes:.0f}"


def _calls(decoder, utterances):
    start = time.process_time()
    for strokes in utterances:
        decoder.decode(strokes, nbest=10)
    return f"{1000 * (time.process_time() - start) / len(utterances):.2f}"


def _stream(decoder, utterances):
    seconds = []
    for strokes in utterances:
        stream = decoder.stream()
        for stroke in strokes:
            start = time.process_time()
            stream.feed(stroke)
            stream.candidates()
            seconds.append(time.process_time() - start)
    return _quantiles(seconds)


async def _page(address, keyboard, utterances):
    seconds = []
    async with aiohttp.ClientSession() as session, session.ws_connect(f"{address}stream") as socket:
        for strokes in utterances:
            await socket.send_json({"type": "open", "language": keyboard})
            await socket.receive_json()
            for stroke in strokes:
                kind, field = ("text", "text") if isinstance(stroke, str) else ("stroke", "points")
                start = time.perf_counter()
                await socket.send_json({"type": kind, field: stroke})
                assert "candidates" in await socket.receive_json()
                seconds.append(time.perf_counter() - start)
    return _quantiles(seconds)


def _in_one_go(utterances):
    """Their touches alone, with each utterance's clock set after the last one's."""
    strokes, start = [], 0
    for utterance in utterances:
        touches = (stroke for stroke in utterance if not isinstance(stroke, str))
        strokes += [[(x, y, start + ms) for x, y, ms in points] for points in touches]
        start = strokes[-1][-1][2] + PAUSE_MS if strokes else 0
    return strokes


def _column(places, text, address, layout, keyboard, options):
    log = places.work / "touched-pinyin.jsonl"
    keyfst("simulate", text, "--layout", layout, *options.split(), "-o", log)
    utterances = [utterance.strokes for utterance in read_log(log)]
    decoder = TapDecoder("zh", layout, gpt="none")
    unbroken = _in_one_go(utterances)
    decoder.decode(unbroken[:1])  # Its tables are made on first use.
    return (
        *_command(places, log),
        _calls(decoder, utterances),
        _calls(decoder, [unbroken[:LONG_UTTERANCE]]),
        _stream(decoder, utterances[:STREAMED]),
        _stream(decoder, [unbroken[:LONG_PENDING]]),
        asyncio.run(_page(address, keyboard, utterances[:STREAMED])),
    )


def pinyin_interfaces(places):
    contexts = (case.context or "" for case in read_cases(places.cases))
    sentences = [text for text in contexts if SHORTEST <= len(text) <= LONGEST][:SENTENCES]
    text = places.write("contexts.txt", sentences)
    command = [sys.executable, "-m", "keyfst", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().strip()
            columns = [_column(places, text, address, *each[1:]) for each in INPUTS]
        finally:
            server.terminate()
    measures = (
        "`decode` of one sentence, s",
        "each further sentence, ms",
        "its peak, MB",
        "a sentence in Python, ten candidates, ms",
        f"up to {LONG_UTTERANCE:,} strokes at once, ms",
        "a stroke in the stream, ms",
        f"the same, with up to {LONG_PENDING} pending",
        "a stroke on the page, with the GPT, ms",
    )
    headings = ("", *(name for name, *_ in INPUTS))
    show("Pinyin by touch, by interface", headings, zip(measures, *columns, strict=True))
