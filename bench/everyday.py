"""What people really type: misspellings, beside Aspell, and chat."""

import subprocess
import time
from functools import partial

import keyfst
from bench.accuracy import row
from bench.harness import show
from keyfst import files
from keyfst.evaluation.error_rates import percent
from keyfst.evaluation.suggestions import SuggestionTally

ASPELL = {"en": "en_US", "de": "de_DE", "nl": "nl", "da": "da"}


def corrected(decoder, words):
    return [decoder.correct(word).text for word in words]


def accepted(decoder, words):
    streams = [decoder.stream() for _ in words]
    for stream, word in zip(streams, words, strict=True):
        for stroke in decoder.keyboard.strokes(word):
            stream.feed(stroke)
        stream.accept()
    return [stream.text.strip() for stream in streams]


def aspell(language, words):
    """Its first suggestion for each word, or the word itself."""
    command = ["aspell", "-a", "--encoding=utf-8", "-d", ASPELL[language]]
    lines = subprocess.check_output(command, input="".join(f"^{w}\n" for w in words), text=True)
    answers = lines.partition("\n")[2].split("\n\n")
    return [
        answer.partition(": ")[2].split(", ")[0] if answer.startswith("&") else word
        for word, answer in zip(words, answers, strict=False)
    ]


def misspellings(places):
    rows = []
    for language in ASPELL:
        lines = files.read_lines(places.corpus(language, "misspellings.dev.tsv"))
        typed, meant = zip(*(line.split("\t") for _, line in lines), strict=True)
        decoder = keyfst.Decoder(language)
        systems = partial(corrected, decoder), partial(accepted, decoder), partial(aspell, language)
        mended = [
            sum(got.lower() == word.lower() for got, word in zip(system(typed), meant, strict=True))
            for system in systems
        ]
        times = [microseconds_a_word(system, typed) for system in systems[::2]]
        rows.append(
            (language, len(typed), *(f"{percent(n, len(typed)):.1f}" for n in mended), *times)
        )
    headings = "correct, %", "accept, %", "Aspell, %", "correct, µs", "Aspell, µs"
    show("Real misspellings mended", ("language", "words", *headings), rows)


def microseconds_a_word(system, words, repeats=10):
    """Without start-up, which a list of one word shows."""
    marks = [time.perf_counter()]
    for batch in (words[:1], words * repeats):
        system(batch)
        marks.append(time.perf_counter())
    return f"{1e6 * (marks[2] - 2 * marks[1] + marks[0]) / (repeats * len(words)):.0f}"


def chat(places):
    rows = []
    for language in ASPELL:
        decoder, tally = keyfst.Decoder(language), SuggestionTally()
        taps, swipes = (
            list(keyfst.read_log(places.log(f"{language}-chat-{mode}.sim")))
            for mode in ("tap", "swipe")
        )
        for utterance in taps:
            tally.add(decoder, utterance.text)
        rates = [row("", ((decoder, u) for u in log))[2:] for log in (taps, swipes)]
        rows.append(
            (language, *rates[0], rates[1][0], *(f"{v:.2f}" for v in tally.summary().values()))
        )
    headings = "taps, WER", "cased", "swipes, WER", "keystrokes saved, %", "words changed, %"
    show("Chat, typed by simulated fingers", ("language", *headings), rows)
