"""The order of fitting: each spatial model from its own strokes, and then the weights."""

import copy
import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

from keyfst.decoder import Decoder
from keyfst.errors import InputError
from keyfst.evaluation.error_rates import Tally
from keyfst.evaluation.tap_alignment import align_taps
from keyfst.fit.swipes import SwipedWord, fit_swipes, swiped_words
from keyfst.fit.taps import fit_taps
from keyfst.logs import Utterance
from keyfst.model import Model
from keyfst.spatial.layout import Layout
from keyfst.spatial.parameters import Parameters

log = logging.getLogger(__name__)

MAX_TUNING_UTTERANCES = 1500  # For each sample.
# The weights that are chosen by word errors: group, name and step.
TAP_WEIGHTS = (
    ("taps", "scale", 0.1),
    ("words", "unknown_word", 1.0),
    ("words", "spelling_weight", 0.1),
)
SWIPE_WEIGHTS = (("swipes", "scale", 0.1),)


@dataclass
class Sample:
    """Utterances with references, in the language of `model`."""

    model: Model
    utterances: Sequence[Utterance]
    layout: Layout | None = None  # By default, the one that each utterance names.
    made_up: bool = False  # Such swipes widen what the models see, but choose no weight.

    def decoder(self, parameters: Parameters) -> Decoder:
        return Decoder(self.model, self.layout, spatial=parameters)


def fit(samples: Sequence[Sample], start: Parameters) -> Parameters:
    """Fitted parameters. What the samples say little about stays close to `start`."""
    parameters = copy.deepcopy(start)
    aligned, tapped, swiped = [], [], []
    swipes: list[SwipedWord] = []
    for sample in samples:
        decoder = sample.decoder(start)
        with_taps, with_swipes = [], []
        number = swipes[-1].sample + 1 if swipes else 0
        for utterance in sample.utterances:
            keyboard = decoder.keyboard_for(utterance)
            if alignment := align_taps(utterance, keyboard.layout, sample.model.language):
                aligned.append(alignment)
                with_taps.append(utterance)
            elif words := swiped_words(utterance, keyboard):
                swipes += [replace(word, sample=number, made_up=sample.made_up) for word in words]
                with_swipes.append(utterance)
        tapped.append(Sample(sample.model, with_taps[:MAX_TUNING_UTTERANCES], sample.layout))
        if not sample.made_up:
            swiped.append(Sample(sample.model, with_swipes[:MAX_TUNING_UTTERANCES], sample.layout))
    if not aligned and not swipes:
        raise InputError(
            'nothing to fit: an utterance needs a "text", and taps alone or one stroke a word'
        )
    log.info("Fitting on %d tapped utterances and %d swipes", len(aligned), len(swipes))
    if aligned:
        parameters.taps = fit_taps(aligned, parameters.taps)
        _tune(parameters, TAP_WEIGHTS, tapped)
    if swipes:
        fit_swipes(swipes, parameters)
        _tune(parameters, SWIPE_WEIGHTS, swiped)
    return parameters


def _errors(parameters: Parameters, samples: Sequence[Sample]) -> int:
    tally = Tally()
    for sample in samples:
        results = sample.decoder(parameters).decode_all(sample.utterances)
        for utterance, result in zip(sample.utterances, results, strict=True):
            tally.add(utterance.text or "", result.text)
    return sum(tally.errors)


def _tune(
    parameters: Parameters, weights: Sequence[tuple[str, str, float]], samples: Sequence[Sample]
) -> None:
    """Coordinate descent on word errors. A gain that may be chance moves nothing."""
    best = _errors(parameters, samples)
    for group, name, size in weights:
        owner = getattr(parameters, group)
        for step in (size, -size):
            while (value := getattr(owner, name)) + step > 0 or name == "unknown_word":
                setattr(owner, name, value + step)
                errors = _errors(parameters, samples)
                if errors > best - 3:
                    setattr(owner, name, value)
                    break
                best = errors
        log.info("%s.%s = %.2f: %d word errors", group, name, getattr(owner, name), best)
