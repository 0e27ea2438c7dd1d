"""Choosing a second pass's weights. Its model is asked once, whatever the weights."""

import logging
from collections.abc import Sequence
from functools import lru_cache
from itertools import product

import numpy as np
from msgspec.structs import replace
from numpy.lib.stride_tricks import sliding_window_view

from keyfst import files
from keyfst.decoder import TouchDecoder
from keyfst.evaluation.error_rates import Tally
from keyfst.logs import Utterance
from keyfst.rescore.rescorer import ranked
from keyfst.spatial.parameters import Weights

log = logging.getLogger(__name__)

MAX_UTTERANCES, BATCH = 1500, 32
STEPS = [step / 10 for step in range(11)]
LEAST_GAIN = 3  # In word errors. Less may be chance, and moves nothing.


def fit_weights(decoder: TouchDecoder, utterances: Sequence[Utterance]) -> dict[str, Weights]:
    """The weights for the decoder's rescorer, under its name."""
    if not (rescorer := decoder.rescorer):
        return {}
    usable = [utterance for utterance in utterances if utterance.text][:MAX_UTTERANCES]
    trials = [replace(rescorer.weights, scorer=a, first_pass=b) for a, b in product(STEPS, STEPS)]
    trials.append(rescorer.weights)
    errors = np.zeros(len(trials))
    for batch in files.chunked(files.progress(usable, "utterances"), BATCH, lambda _: 1):
        inputs = list(map(decoder.readings, batch))
        for utterance, readings, verdicts in zip(
            batch, inputs, rescorer.verdicts(inputs), strict=True
        ):
            texts = (ranked(readings, verdicts, weights, 1)[0].text for weights in trials)
            errors += [_errors(utterance.text or "", text) for text in texts]
    # Errors are noisy, so each trial is judged with its neighbours as well.
    grid = errors[:-1].reshape(len(STEPS), len(STEPS))
    around = sliding_window_view(np.pad(grid, 1, mode="edge"), (3, 3)).mean(axis=(2, 3))
    best = int(np.argmin(grid + around))
    if errors[best] > errors[-1] - LEAST_GAIN:
        best = -1
    log.info("%s: %d word errors, and %d before fitting", trials[best], errors[best], errors[-1])
    return {rescorer.name: trials[best]}


@lru_cache(256)
def _errors(reference: str, text: str) -> int:
    tally = Tally()
    tally.add(reference, text)
    return tally.errors[0]
