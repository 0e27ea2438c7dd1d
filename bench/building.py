"""How long building takes, and how much memory."""

import json

from bench.harness import keyfst, show
from bench.speed import word_model


def building(places):
    folder, rows = word_model(places), []
    for name, copies, units in (
        ("words", 1, "word"),
        ("subwords", 1, "subword"),
        ("subwords, the text ten times over", 10, "subword"),
    ):
        options = ("--lang", "de", "--units", units, "-o", places.work / "built.keyfst")
        usage = keyfst("build", *[places.corpus("de")] * copies, *options)
        rows.append((f"keyfst build: {name}", f"{usage.seconds:.0f}", f"{usage.megabytes:.0f}"))
    rows.append(
        (
            "Kaldi's graph alone, from a finished ARPA file",
            *(f"{v:.0f}" for v in json.loads((folder / "graph.json").read_text())),
        )
    )
    show("Building German", ("work", "seconds", "MB"), rows)
