"""The order of fitting: each spatial model from its own strokes, and then the weights."""

import copy
import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from keyfst.decoder import Decoder
from keyfst.errors import InputError
from keyfst.evaluation.error_rates import count_errors
from keyfst.evaluation.tap_alignment import align_taps
from keyfst.fit.swipes import SwipedWord, fit_swipes, swiped_words
from keyfst.fit.taps import fit_taps
from keyfst.logs import Utterance
from keyfst.model import Model
from keyfst.spatial.layout import Layout
from keyfst.spatial.parameters import Parameters

log = logging.getLogger(__name__)

MAX_TUNING_UTTERANCES = 1500  # For each sample.
LEAST_GAIN = 3  # Word errors.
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
        typed = ((each, decoder.keyboard_for(each).layout) for each in sample.utterances)
        alignments = align_taps(typed, sample.model.language)
        for utterance, alignment in zip(sample.utterances, alignments, strict=True):
            if alignment:
                aligned.append(alignment)
                with_taps.append(utterance)
            elif words := swiped_words(utterance, decoder.keyboard_for(utterance)):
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


Errors = dict[tuple[int, int], int]  # By the number of the sample, and of the utterance in it.


def _errors(
    parameters: Parameters, samples: Sequence[Sample], before: Errors, most: float = math.inf
) -> Errors | None:
    """None as soon as they exceed `most`. What was wrong `before` is likeliest to be so again."""
    decoders = [sample.decoder(parameters) for sample in samples]
    errors, total = {}, 0
    for number, at in sorted(before, key=before.__getitem__, reverse=True):
        utterance = samples[number].utterances[at]
        text = decoders[number].decode_utterance(utterance).text
        errors[number, at] = count_errors(utterance.text or "", text).errors
        total += errors[number, at]
        if total > most:
            return None
    return errors


def _tune(
    parameters: Parameters, weights: Sequence[tuple[str, str, float]], samples: Sequence[Sample]
) -> None:
    """Coordinate descent on word errors. A gain that may be chance moves nothing."""
    best = {(n, at): 0 for n, sample in enumerate(samples) for at in range(len(sample.utterances))}
    best = _errors(parameters, samples, best) or best
    for group, name, size in weights:
        owner = getattr(parameters, group)
        for step in (size, -size):
            while (value := getattr(owner, name)) + step > 0 or name == "unknown_word":
                setattr(owner, name, value + step)
                errors = _errors(parameters, samples, best, sum(best.values()) - LEAST_GAIN)
                if not errors:
                    setattr(owner, name, value)
                    break
                best = errors
        log.info(
            "%s.%s = %.2f: %d word errors", group, name, getattr(owner, name), sum(best.values())
        )
