"""Rebuilds data/spatial.toml, the default spatial parameters: python recipes/spatial.py SHARED

Swipes are fitted on the real How We Swipe `fit` logs and on made-up swipes of each language's
training text, and taps on half of each simulated tap log. Where figures for real taps have been
published, they replace the simulator's. Fitting starts from the present defaults.
"""

import logging
import lzma
import math
import sys
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path

import numpy as np

from keyfst import Model, Utterance, read_log
from keyfst.fit import Sample, fit
from keyfst.fit.variations import made_up_swipe
from keyfst.spatial.layout import key_for
from keyfst.spatial.parameters import DEFAULTS, Parameters, SpaceBar, Taps

MADE_UP_SWIPES = 5000  # For each language.
LINE_STEP = 37  # Spreads them over the text.
LONG_WORD = 8  # Shorter words, of which the real logs have plenty, are swiped less often.

# From the pboard project's analysis of Google's TSI taps: the share of words with each slip, and a
# space bar that is hit high and to the right, 7% of the time on the row above it.
OMITTED, EXTRA, SWAPPED = 0.012, 0.012, 0.005
LETTERS_A_WORD = 4.3
SPACE_BAR = SpaceBar(x=0.3, y=-0.29, added_spread_y=0.17)

# Chosen on the development logs, in place of the fitted 0.2 and 5.6. The study's typists seldom
# marked a doubled letter, yet a plain swipe should lean to the single one.
CHOSEN_SWIPE_WEIGHTS = {"doubled": 0.55, "lifted": 5.2}


def made_up_swipes(model: Model, text: Path) -> Iterator[Utterance]:
    """Each word has only the one before it as context, since the model knows these sentences."""
    layout, random = model.layout, np.random.default_rng(0)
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


def use_published_figures(taps: Taps) -> None:
    taps.keys, taps.space_bar = {}, SPACE_BAR
    # Rates count as they are stated. Lighter tails keep a neighbouring key about as dear.
    taps.scale, taps.degrees_of_freedom = 1.0, 7
    taps.extra.cost = -math.log(EXTRA / (LETTERS_A_WORD + 1))  # A space may be one of the taps.
    taps.swapped.cost = -math.log(SWAPPED / (LETTERS_A_WORD + 1))
    # Those typists copied a text. Who writes their own also leaves letters out by misspelling.
    taps.omitted.cost = (taps.omitted.cost - math.log(OMITTED / LETTERS_A_WORD)) / 2


def main(shared: Path) -> None:
    models = {language: Model(language) for language in ("da", "de", "en", "nl")}
    parameters = Parameters.load()
    parameters.taps = fit(tap_samples(shared, models), parameters).taps
    use_published_figures(parameters.taps)
    parameters.swipes = fit(swipe_samples(shared, models), parameters).swipes
    parameters.swipes.weights |= CHOSEN_SWIPE_WEIGHTS
    parameters.save(DEFAULTS)


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    main(Path(sys.argv[1]))
