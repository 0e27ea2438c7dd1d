"""Fitting the tap model. Every estimate is shrunk towards a broader one."""

import math
from collections.abc import Sequence
from functools import cache

import msgspec
import numpy as np

from keyfst.arrays import Array, offsets
from keyfst.evaluation.tap_alignment import EXTRA, TapAlignment
from keyfst.spatial.layout import Layout
from keyfst.spatial.parameters import Scatter, Slip, Taps
from keyfst.spatial.rows import SPACE

# How many observations the broader estimate is worth.
SHARED_PRIOR, KEY_PRIOR, SLIP_PRIOR, GAP_PRIOR = 20, 50, 2, 30
DEGREES_OF_FREEDOM = (3, 4, 6, 8, 12, 20, 40)
OMISSIONS = "omitted", "omitted_double", "omitted_space"
WIDE = 1.8  # Key widths.


class _Groups:
    """Which utterance each value of an array belongs to."""

    def __init__(self, owners: Array, count: int) -> None:
        self.owners, self.sizes = owners, np.bincount(owners, minlength=count)

    @classmethod
    def of(cls, parts: Sequence[Array]) -> "_Groups":
        return cls(np.repeat(np.arange(len(parts)), list(map(len, parts))), len(parts))

    def where(self, chosen: Array) -> "_Groups":
        return _Groups(self.owners[chosen], len(self.sizes))

    def sums(self, values: Array) -> Array:
        if values.ndim > 1:
            return np.column_stack(list(map(self.sums, values.T)))
        return np.bincount(self.owners, values, len(self.sizes))

    def means(self, values: Array) -> Array:
        """0 for an utterance without values."""
        return (self.sums(values).T / self.sizes.clip(min=1)).T


def fit_taps(alignments: Sequence[TapAlignment], start: Taps) -> Taps:
    taps = msgspec.structs.replace(start)
    _fit_scatter(taps, alignments)
    _fit_slips(taps, alignments)
    return taps


def _fit_scatter(taps: Taps, alignments: Sequence[TapAlignment]) -> None:
    numbers: dict[tuple[str, str, float], int] = {}  # By layout, label and width.

    @cache
    def numbered(layout: Layout) -> Array:
        keys = ((layout.name, key.label, key.w * layout.to_key_widths[0]) for key in layout.keys)
        return np.array([numbers.setdefault(key, len(numbers)) for key in keys])

    meant = [numbered(a.layout)[a.meant[a.meant != EXTRA]] for a in alignments]
    keys, misses = np.concatenate(meant), np.concatenate([a.misses() for a in alignments])
    narrow = np.array([width < WIDE for _, _, width in numbers])[keys]
    if narrow.sum() < SHARED_PRIOR:
        return
    everything = _Groups.of(meant)
    misses -= _fit_bias(taps, misses[narrow], everything.where(narrow))[everything.owners]

    powers = _powers(misses[narrow])
    fits = [
        (*_student_t(powers, taps.shared, SHARED_PRIOR, dof), dof) for dof in DEGREES_OF_FREEDOM
    ]
    taps.shared, _, taps.degrees_of_freedom = max(fits, key=lambda fitted: fitted[1])

    taps.keys = {}
    for (layout, label, width), number in sorted(numbers.items()):
        if len(found := misses[keys == number]):
            broader = taps.scatter("", label, width)
            scatter, _ = _student_t(_powers(found), broader, KEY_PRIOR, taps.degrees_of_freedom)
            taps.keys.setdefault(layout, {})[label] = scatter
            if width > WIDE:
                taps.wide_key_spread = scatter.spread_x / (width - 1)


def _fit_bias(taps: Taps, misses: Array, groups: _Groups) -> Array:
    """Returns what the decoder would learn of each utterance's bias, as it goes."""
    centre, variance = misses.mean(axis=0), misses.var(axis=0).mean() + 1e-4
    used = groups.sizes > 1
    squares = (groups.means(misses - centre)[used] ** 2).mean(axis=1)
    excess = (squares - variance / groups.sizes[used]).sum()
    bias = (max(excess, 0) + SHARED_PRIOR * taps.bias_spread**2) / (used.sum() + SHARED_PRIOR)
    taps.bias_spread = math.sqrt(bias)
    taps.bias_drift = _drift(misses, groups, taps.bias_drift)
    return groups.sums(misses - centre) * (bias / (groups.sizes * bias + variance) * 0.7)[:, None]


def _drift(misses: Array, groups: _Groups, before: float, near: int = 3, far: int = 18) -> float:
    """A drifting bias makes taps that are far apart differ more than neighbours do."""

    def differences(apart: int) -> Array:
        first = np.flatnonzero(groups.owners[apart:] == groups.owners[:-apart])
        squares = ((misses[apart:] - misses[:-apart]) ** 2).clip(max=9)
        return groups.where(first).means(squares[first]).mean(axis=1)

    growth = (differences(far) - differences(near))[groups.sizes > far]
    variance = max(growth.sum(), 0) / (far - near) + KEY_PRIOR * before**2
    return math.sqrt(variance / (len(growth) + KEY_PRIOR))


def _powers(misses: Array) -> Array:
    """A row for each of 1, x, y, x², xy and y². All that the fit sums is linear in these."""
    x, y = misses.T
    return np.array([np.ones(len(x)), x, y, x * x, x * y, y * y])


def _student_t(
    powers: Array, prior: Scatter, prior_count: float, dof: float
) -> tuple[Scatter, float]:
    """The scatter, by expectation maximisation, and its log likelihood."""
    shared, count = prior.covariance, powers.shape[1]
    prior_mean = np.array([prior.x, prior.y])
    prior_covariance = np.array([[prior.spread_x**2, shared], [shared, prior.spread_y**2]])
    mean, covariance = prior_mean, prior_covariance
    for _ in range(12):
        centring = np.column_stack([-mean, np.eye(2)])  # From 1, x and y to the offset.
        form = centring.T @ np.linalg.inv(covariance) @ centring
        distances = (form + np.triu(form, 1))[np.triu_indices(3)] @ powers
        moments = (powers @ ((dof + 2) / (dof + distances)))[[[0, 1, 2], [1, 3, 4], [2, 4, 5]],]
        mean = (moments[0, 1:] + prior_count * prior_mean) / (moments[0, 0] + prior_count)
        squares = centring @ moments @ centring.T
        covariance = (squares + prior_count * prior_covariance) / (count + prior_count)
    likelihood = (
        -count * np.linalg.slogdet(covariance)[1] / 2
        - (dof / 2 + 1) * np.log1p(distances / dof).sum()
    )
    x, y = np.sqrt(np.diag(covariance)).clip(min=0.05).tolist()
    return Scatter(
        float(mean[0]), float(mean[1]), x, y, float(covariance[0, 1]) / (x * y)
    ), likelihood


def _fit_slips(taps: Taps, alignments: Sequence[TapAlignment]) -> None:
    groups = _Groups.of([alignment.times for alignment in alignments])
    firsts = offsets(groups.sizes)
    times, points = (
        np.concatenate([getattr(a, n) for a in alignments]) for n in ("times", "points")
    )
    # Each tap's gap and step from the one before; an utterance's first has none, nor has its end.
    intervals = np.diff(times, prepend=np.nan, append=np.nan)
    steps = np.hypot(*np.diff(points, axis=0, prepend=np.inf, append=np.inf).T)
    intervals[firsts], steps[firsts] = np.nan, np.inf
    log_gaps, timed_taps = np.log(np.where(intervals > 0, intervals, np.nan)), intervals[:-1] > 0
    log_gaps[:-1] -= groups.where(timed_taps).means(log_gaps[:-1][timed_taps])[groups.owners]

    kinds = _omission_kinds(alignments)
    first_keys = offsets(np.array([len(alignment.wanted) for alignment in alignments]))
    placed = list(zip(alignments, first_keys.tolist(), firsts.tolist(), strict=False))
    omitted = [(keys + key, first + tap) for a, keys, first in placed for key, tap in a.omitted]
    extra = np.flatnonzero(np.concatenate([alignment.meant for alignment in alignments]) == EXTRA)
    extra += steps[extra + 1] < steps[extra]  # Either of a pair may be called extra.
    chances = {"extra": len(kinds), "swapped": len(kinds)}
    gaps = {
        "extra": log_gaps[extra],
        "swapped": log_gaps[[first + tap for a, _, first in placed for tap in a.swapped]],
    }
    for kind, name in enumerate(OMISSIONS):
        chances[name] = int((kinds == kind).sum())
        gaps[name] = log_gaps[[tap for key, tap in omitted if kinds[key] == kind]]

    for name, found in gaps.items():
        before: Slip = getattr(taps, name)
        rate = (len(found) + SLIP_PRIOR) / (
            chances[name] + SLIP_PRIOR * math.exp(min(before.cost, 20))
        )
        timed = found[np.isfinite(found)]
        log_gap = (timed.sum() + GAP_PRIOR * before.log_gap) / (len(timed) + GAP_PRIOR)
        setattr(taps, name, Slip(max(-math.log(rate), 0), float(log_gap)))
    taps.gap_spread = max(_shrunk_spread(log_gaps[np.isfinite(log_gaps)], taps.gap_spread), 0.2)
    near = steps[extra][steps[extra] < 1]
    taps.bounce_share = (len(near) + GAP_PRIOR * taps.bounce_share) / (len(extra) + GAP_PRIOR)
    taps.bounce_spread = _shrunk_spread(near / math.sqrt(2), taps.bounce_spread)


def _omission_kinds(alignments: Sequence[TapAlignment]) -> Array:
    """For each key of the references, its place in OMISSIONS."""
    wanted, groups = (
        np.concatenate([a.wanted for a in alignments]),
        _Groups.of([a.wanted for a in alignments]),
    )
    space_of = cache(lambda layout: layout.key_numbers().get(SPACE, -1))
    spaces = np.array([space_of(alignment.layout) for alignment in alignments])
    doubled = (np.diff(wanted, prepend=-1) == 0) & (np.diff(groups.owners, prepend=-1) == 0)
    return np.where(wanted == spaces[groups.owners], 2, doubled)


def _shrunk_spread(values: Array, before: float) -> float:
    return math.sqrt((values @ values + GAP_PRIOR * before**2) / (len(values) + GAP_PRIOR))
