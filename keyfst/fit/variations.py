"""Swipes that a log lacks: its own as other people and devices might give them, and made-up ones.

A study has one keyboard and one way of sampling, and often discards sloppy swipes. A model that has
seen nothing else is too sure of itself elsewhere. The ranges below are rough, and meant to be wide.
A swipe here is an array of x and y in key widths, and milliseconds.
"""

import math
from collections.abc import Sequence
from itertools import groupby

import numpy as np
from numpy.random import Generator

from keyfst.arrays import Array
from keyfst.spatial.trajectory import Point, minimum_jerk

SAMPLE_MS = 16.0
SPARSE_INTERVALS = (35, 50, 100)  # Milliseconds.
SLOPPY_START = 0.6


def variations(swipe: Array, random: Generator) -> list[Array]:
    sparse = thinned(swipe, random.choice(SPARSE_INTERVALS))
    return [
        sparse if random.random() < 0.5 else _started_off(swipe, random),
        _warped(swipe, random),
        _evened(_warped(swipe, random), random),
    ]


def made_up_swipe(centres: Sequence[Point], random: Generator) -> Array:
    """A swipe through two or more different keys, by a typist whose habits are drawn anew."""
    keys = np.array([centre for centre, _ in groupby(centres)])
    misses = random.standard_t(8, keys.shape) * random.uniform(0.15, 0.55)
    misses[0] *= random.uniform(0.5, 1)
    misses[-1] *= random.uniform(0.7, 1.3)
    shift, stretch = random.normal(0, 0.12, 2), random.normal(0, 0.05, 2)
    targets = keys + misses + shift + (keys - keys[0]) * stretch
    targets[1:-1] += random.uniform(0, 0.12) * np.diff(keys, 2, axis=0)  # Corners are cut.

    durations = (_steps(targets) + 0.5) ** random.uniform(0.3, 0.9)
    durations *= random.lognormal(0, 0.2, len(durations))
    durations *= random.lognormal(math.log(200), 0.35) / durations.mean()
    times = np.arange(0, durations.sum() + SAMPLE_MS, SAMPLE_MS)
    smooth = minimum_jerk(targets.tolist(), durations.tolist(), times.tolist())
    angular = np.column_stack([np.interp(times, _totals(durations), axis) for axis in targets.T])
    path = smooth + random.random() * (angular - smooth)
    return _evened(np.column_stack([path, times]), random)


def thinned(swipe: Array, interval: float) -> Array:
    """As a device that samples every `interval` milliseconds would report it."""
    periods = (swipe[:, 2] - swipe[0, 2]) // interval
    kept = np.diff(periods, prepend=-1) > 0
    kept[-1] = True
    return swipe[kept] if periods[-1] > 0 else swipe


def _started_off(swipe: Array, random: Generator) -> Array:
    """Begun off its key, and back on course a third of the way in."""
    moved, fading = swipe.copy(), np.linspace(1, -2, len(swipe)).clip(min=0)
    moved[:, :2] += np.outer(fading, random.normal(0, SLOPPY_START, 2))
    return moved


def _warped(swipe: Array, random: Generator, waves: int = 4) -> Array:
    """Pushed about by slow waves along its length, and a little quicker or slower."""
    phases = np.outer(_totals(_steps(swipe)), random.uniform(0, 0.9, waves))
    phases += random.uniform(0, math.tau, waves)
    pushes = np.sin(phases) @ random.normal(0, random.uniform(0.07, 0.32), (waves, 2))
    times = (swipe[:, 2] - swipe[0, 2]) * random.lognormal(-0.1, 0.25)
    return np.column_stack([swipe[:, :2] + pushes, times])


def _evened(swipe: Array, random: Generator) -> Array:
    """With less slowing down for its letters."""
    intervals = np.diff(swipe[:, 2]) + 0.1
    evened = intervals * ((_steps(swipe) + 0.01) / intervals) ** (random.random() ** 2)
    return np.column_stack([swipe[:, :2], _totals(evened * intervals.sum() / evened.sum())])


def _steps(points: Array) -> Array:
    return np.linalg.norm(np.diff(points[:, :2], axis=0), axis=1)


def _totals(steps: Array) -> Array:
    return np.append(0, np.cumsum(steps))
