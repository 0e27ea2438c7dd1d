"""Rebuilds data/spatial.toml, the default spatial parameters: python recipes/spatial.py SHARED

Swipes are fitted on the real How We Swipe `fit` logs and on made-up swipes of each language's
training text, and taps on half of each simulated tap log. Fitting starts from the present defaults.
"""

import logging
import lzma
import sys
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path

import numpy as np

from keyfst import Model, Utterance, read_log
from keyfst.fit import Sample, fit
from keyfst.fit.variations import made_up_swipe
from keyfst.spatial.layout import Layout, key_for
from keyfst.spatial.parameters import DEFAULTS, Parameters

MADE_UP_SWIPES = 5000  # For each language.
LINE_STEP = 37  # Spreads them over the text.
LONG_WORD = 8  # Shorter words, of which the real logs have plenty, are swiped less often.


def made_up_swipes(model: Model, text: Path) -> Iterator[Utterance]:
    """Each word has only the one before it as context, since the model knows these sentences."""
    layout, random = Layout.load(model.language.layout), np.random.default_rng(0)
    numbers, scale = layout.key_numbers(), (*layout.to_key_widths, 1)
    centres = [(key.x * scale[0], key.y * scale[1]) for key in layout.keys]
    with lzma.open(text, "rt", encoding="utf-8") as lines:
        for line in islice(lines, 0, None, LINE_STEP):
            for before, word in pairwise(["", *line.split()]):
                keys = [key_for(letter, numbers, model.language) for letter in word.lower()]
                if (
                    None not in keys
                    and len(set(keys)) > 1
                    and random.random() < len(word) / LONG_WORD
                ):
                    swipe = made_up_swipe([centres[key] for key in keys], random)
                    yield Utterance(text=word, context=before, strokes=[(swipe / scale).tolist()])


def swipe_samples(shared: Path, models: dict[str, Model]) -> list[Sample]:
    def real(*names: str) -> Sample:
        logs = (read_log(shared / "logs" / f"hws-{name}.fit.jsonl.xz") for name in names)
        return Sample(models["en"], [utterance for log in logs for utterance in log])

    samples = [real("enron-first", "enron"), real("random")]
    for language, model in models.items():
        swipes = made_up_swipes(model, shared / "corpora" / language / "train.txt.xz")
        samples.append(Sample(model, list(islice(swipes, MADE_UP_SWIPES)), made_up=True))
    return samples


def tap_samples(shared: Path, models: dict[str, Model]) -> list[Sample]:
    return [
        Sample(model, list(read_log(shared / "logs" / f"{language}-tap.sim.dev.jsonl.xz"))[1::2])
        for language, model in models.items()
    ]


def main(shared: Path) -> None:
    models = {language: Model(language) for language in ("da", "de", "en", "nl")}
    samples = tap_samples(shared, models) + swipe_samples(shared, models)
    fit(samples, Parameters.load()).save(DEFAULTS)


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    main(Path(sys.argv[1]))
