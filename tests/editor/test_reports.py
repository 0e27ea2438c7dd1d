"""Faults that users of keyboards report, replayed. The wanted texts are model-labelled."""

import json
from pathlib import Path

import pytest

import keyfst

DATA = Path(__file__).parents[1] / "data"
CASES = [
    json.loads(line)
    for name in ("text_cases.jsonl", "word_cases.jsonl")
    for line in (DATA / name).read_bytes().splitlines()
]


def replay(decoder, steps, within):
    """The texts that the last step gives."""
    stream, keyboard = decoder.stream(), decoder.keyboard
    for action, *arguments in steps:
        match action, *arguments:
            case "correct", text:
                return [found.text for found in decoder.correct(text, nbest=within).candidates]
            case "taps", text:
                for stroke in keyboard.strokes(text):
                    stream.feed(stroke)
            case "swipe", word:
                stream.swipe(
                    [(x, y, 12 * at) for at, (x, y) in enumerate(keyboard.ideal_path(word))]
                )
            case "choose", text:
                stream.choose(next(s for s in stream.candidates(20) if s.text == text))
            case "backspace", times:
                for _ in range(times):
                    stream.backspace()
            case (("learn" | "block"), text):
                getattr(decoder.words.dictionary, action)(text)
            case ("candidates",):
                return [suggestion.text for suggestion in stream.candidates(within)]
            case _:
                last = getattr(stream, action)(*arguments)
    return [last]


@pytest.mark.parametrize("case", CASES, ids=[f"{case['kind']}: {case['want']}" for case in CASES])
def test_report(bundled, case):
    decoder = keyfst.Decoder(bundled(case["model"]).model, dictionary=keyfst.UserDictionary())
    assert case["want"] in replay(decoder, case["do"], case["within"])
