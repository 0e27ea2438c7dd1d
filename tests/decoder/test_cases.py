import csv
import math
import re
from pathlib import Path

import pytest

from keyfst.spatial.layout import Key, Layout
from keyfst.spatial.trajectory import trajectory

LINES = (Path(__file__).parents[1] / "data" / "keyboard_cases.tsv").read_text("utf-8").splitlines()
CASES = list(csv.DictReader((line for line in LINES if not line.startswith("#")), delimiter="\t"))
PRESS = re.compile(r"\{(.):(.+?),(.+?)\}|(.)")


def grid(*rows):
    """Each row is an indent and its letters; the space bar comes below."""
    width, height = 1 / max(indent + len(row) for indent, row in rows), 1 / (len(rows) + 1)
    keys = [
        Key(letter, (indent + column + 0.5) * width, (number + 0.5) * height, width, height)
        for number, (indent, row) in enumerate(rows)
        for column, letter in enumerate(row)
    ]
    return Layout((*keys, Key(" ", 0.5, 1 - height / 2, 0.5, height)))


LAYOUTS = {
    "digits": grid((0, "1234567890"), (0, "qwertzuiop"), (0.5, "asdfghjkl"), (1.5, "yxcvbnm")),
}


def strokes_of(script, keyboard):
    keys = {key.label: key for key in keyboard.layout.keys}

    def place(press):
        key = keys[press[1] or press[4]]
        return key.x + float(press[2] or 0) * key.w, key.y + float(press[3] or 0) * key.h

    if not script.startswith("~"):
        return [
            s
            for p in PRESS.finditer(script)
            for s in ([[(*place(p), 0)]] if p[1] else keyboard.strokes(p[4]))
        ]
    sx, sy = keyboard.layout.to_key_widths
    points = []
    for press in PRESS.finditer(script[1:]):
        if press[4] == "@":  # A loop on the last key.
            x, y = points[-1]
            points += [
                (x + 0.4 * math.sin(k * math.pi / 2), y - 0.4 + 0.4 * math.cos(k * math.pi / 2))
                for k in (1, 2, 3, 4)
            ]
        else:
            x, y = place(press)
            points.append((x * sx, y * sy))
    return [[(x / sx, y / sy, 16 * at) for at, (x, y) in enumerate(trajectory(points, 0.14))]]


@pytest.mark.parametrize("case", CASES, ids=[f"{case['kind']}: {case['input']}" for case in CASES])
def test_case(bundled, case):
    decoder = bundled(case["model"], LAYOUTS.get(case["layout"], case["layout"] or None))
    result = decoder.decode(strokes_of(case["input"], decoder.keyboard), case["context"], nbest=4)
    texts, expected = [candidate.text for candidate in result.candidates], case["expected"]
    if expected.startswith("!"):
        assert expected[1:] not in texts
    elif expected.startswith("3:"):
        assert expected[2:] in texts[:3]
    else:
        assert texts[0] == expected
