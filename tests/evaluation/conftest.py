import json

import pytest

from keyfst.spatial.layout import Layout

CENTRES = {key.label: (key.x, key.y) for key in Layout.load("qwerty").keys}


@pytest.fixture
def write_log(tmp_path):
    """Each line's `typed` becomes taps on key centres, `gap` ms apart. A < is a backspace."""

    def write_log(*lines, name="log.jsonl", gap=250):
        def strokes(typed):
            return [
                [[*CENTRES[key], gap * at]] if key in CENTRES else key.replace("<", "\b")
                for at, key in enumerate(typed)
            ]

        rows = ({"strokes": strokes(line.get("typed", "")), **line} for line in lines)
        (tmp_path / name).write_text("".join(f"{json.dumps(row)}\n" for row in rows))
        return tmp_path / name

    return write_log
