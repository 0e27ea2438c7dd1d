"""What the tap peers share. They get their key scores ready-made, outside the timing."""

import json
import time

import msgspec
import numpy as np

import keyfst
from keyfst import files
from keyfst.decoder.keyboard import Keyboard
from keyfst.evaluation.error_rates import Tally
from keyfst.spatial.layout import Layout, key_for
from keyfst.spatial.parameters import Parameters

LAYOUT = Layout.load("de-qwertz")
KEYS = LAYOUT.key_numbers()
SPACE = KEYS[" "]
IMPOSSIBLE = -1e4
SLIPS = {"omitted": 5.5, "extra": 6.0, "swapped": 7.0}  # In nats: near keyfst's own.


def spelling(word):
    """A word's keys and its space; None if it cannot be typed."""
    keys = [key_for(letter, KEYS) for letter in word.lower().replace("ß", "s").replace("'", "")]
    return [*keys, SPACE] if keys and None not in keys else None


def write_scores(log, model, path):
    """Log probabilities for each tap and key. A hyphen, and the end, are certain spaces."""
    keyboard = Keyboard(keyfst.Model(model), LAYOUT, Parameters.load()).native
    certain = np.where(np.arange(len(KEYS)) == SPACE, 0, -IMPOSSIBLE)
    scores = [
        -np.float32(
            [
                certain if isinstance(s, str) else keyboard.key_costs(*s[0][:2])
                for s in [*u.strokes, " "]
            ]
        )
        for u in keyfst.read_log(log)
    ]
    np.savez(path, *scores)


def measure(log, scores, decode, prepare=lambda matrix: matrix):
    """Print the time to parse the log and to search it, and the WER with hyphens read as spaces."""
    lines = [line for _, line in files.read_lines(log)]
    matrices = [prepare(matrix) for matrix in np.load(scores).values()]
    parse, tally, seconds = msgspec.json.Decoder(keyfst.Utterance).decode, Tally(), 0
    for line, matrix in zip(lines, matrices, strict=True):
        start = time.process_time()
        utterance, words = parse(line), decode(matrix)
        seconds += time.process_time() - start
        tally.add(utterance.text.replace("-", " "), " ".join(words))
    print(json.dumps({"seconds": seconds, "wer": tally.wer}))
