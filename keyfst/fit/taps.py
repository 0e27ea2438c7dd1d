"""Fitting the tap model. Every estimate is shrunk towards a broader one."""

import math
from collections import defaultdict
from collections.abc import Sequence

import msgspec
import numpy as np

from keyfst.arrays import Array
from keyfst.evaluation.tap_alignment import EXTRA, TapAlignment
from keyfst.spatial.parameters import Scatter, Slip, Taps
from keyfst.spatial.rows import SPACE

# How many observations the broader estimate is worth.
SHARED_PRIOR, KEY_PRIOR, SLIP_PRIOR, GAP_PRIOR = 20, 50, 2, 30
DEGREES_OF_FREEDOM = (3, 4, 6, 8, 12, 20, 40)
WIDE = 1.8  # Key widths.


def fit_taps(alignments: Sequence[TapAlignment], start: Taps) -> Taps:
    taps = msgspec.structs.replace(start)
    _fit_scatter(taps, alignments)
    _fit_slips(taps, alignments)
    return taps


def _fit_scatter(taps: Taps, alignments: Sequence[TapAlignment]) -> None:
    widths = [
        np.array([key.w for key in a.layout.keys]) * a.layout.to_key_widths[0] for a in alignments
    ]
    meant = [a.meant[a.meant != EXTRA] for a in alignments]
    misses = [a.misses() for a in alignments]
    narrow = [width[keys] < WIDE for width, keys in zip(widths, meant, strict=True)]
    letters = [miss[chosen] for miss, chosen in zip(misses, narrow, strict=True)]
    everything = np.concatenate(letters)
    if len(everything) < SHARED_PRIOR:
        return

    # The decoder learns each utterance's bias as it goes, so the scatter is what remains of that.
    centre, variance = everything.mean(axis=0), everything.var(axis=0).mean() + 1e-4
    used = [miss for miss in letters if len(miss) > 1]
    excess = sum(((miss.mean(axis=0) - centre) ** 2).mean() - variance / len(miss) for miss in used)
    bias = (max(excess, 0) + SHARED_PRIOR * taps.bias_spread**2) / (len(used) + SHARED_PRIOR)
    taps.bias_spread = math.sqrt(bias)
    taps.bias_drift = _drift(letters, taps.bias_drift)
    for miss, own in zip(misses, letters, strict=True):
        miss -= (own - centre).sum(axis=0) * bias / (len(own) * bias + variance) * 0.7

    everything = np.concatenate([miss[chosen] for miss, chosen in zip(misses, narrow, strict=True)])
    fits = [
        (*_student_t(everything, taps.shared, SHARED_PRIOR, dof), dof) for dof in DEGREES_OF_FREEDOM
    ]
    taps.shared, _, taps.degrees_of_freedom = max(fits, key=lambda fitted: fitted[1])

    by_key: defaultdict[tuple[str, str, float], list[Array]] = defaultdict(list)
    for alignment, width, keys, miss in zip(alignments, widths, meant, misses, strict=True):
        for key in np.unique(keys):
            by_key[alignment.layout.name, alignment.layout.keys[key].label, width[key]].append(
                miss[keys == key]
            )
    taps.keys = {}
    for (layout, label, width), found in sorted(by_key.items()):
        broader = taps.scatter("", label, width)
        scatter, _ = _student_t(np.concatenate(found), broader, KEY_PRIOR, taps.degrees_of_freedom)
        taps.keys.setdefault(layout, {})[label] = scatter
        if width > WIDE:
            taps.wide_key_spread = scatter.spread_x / (width - 1)


def _drift(misses: Sequence[Array], before: float, near: int = 3, far: int = 18) -> float:
    """A drifting bias makes taps that are far apart differ more than neighbours do."""
    growth = [
        ((miss[far:] - miss[:-far]) ** 2).clip(max=9).mean()
        - ((miss[near:] - miss[:-near]) ** 2).clip(max=9).mean()
        for miss in misses
        if len(miss) > far
    ]
    variance = (max(sum(growth), 0) / (far - near) + KEY_PRIOR * before**2) / (
        len(growth) + KEY_PRIOR
    )
    return math.sqrt(variance)


def _student_t(
    misses: Array, prior: Scatter, prior_count: float, dof: float
) -> tuple[Scatter, float]:
    """The scatter, by expectation maximisation, and its log likelihood."""
    shared = prior.covariance
    prior_mean = np.array([prior.x, prior.y])
    prior_covariance = np.array([[prior.spread_x**2, shared], [shared, prior.spread_y**2]])
    mean, covariance = prior_mean, prior_covariance
    for _ in range(12):
        offsets = misses - mean
        distances = (offsets @ np.linalg.inv(covariance) * offsets).sum(axis=1)
        weights = (dof + 2) / (dof + distances)
        mean = (weights @ misses + prior_count * prior_mean) / (weights.sum() + prior_count)
        covariance = (offsets.T * weights @ offsets + prior_count * prior_covariance) / (
            len(misses) + prior_count
        )
    likelihood = (
        -len(misses) * np.linalg.slogdet(covariance)[1] / 2
        - (dof / 2 + 1) * np.log1p(distances / dof).sum()
    )
    x, y = np.sqrt(np.diag(covariance)).clip(min=0.05).tolist()
    return Scatter(
        float(mean[0]), float(mean[1]), x, y, float(covariance[0, 1]) / (x * y)
    ), likelihood


def _fit_slips(taps: Taps, alignments: Sequence[TapAlignment]) -> None:
    chances = dict.fromkeys(("omitted", "omitted_double", "omitted_space", "extra", "swapped"), 0)
    gaps: dict[str, list[float]] = {name: [] for name in chances}
    all_gaps, bounces = [], []
    for alignment in alignments:
        intervals = np.diff(alignment.times, prepend=np.nan, append=np.nan)
        log_gaps = np.log(np.where(intervals > 0, intervals, np.nan))
        if np.isfinite(log_gaps).any():
            log_gaps -= np.nanmean(log_gaps)
        all_gaps.append(log_gaps[np.isfinite(log_gaps)])
        kinds = np.where(np.diff(alignment.wanted, prepend=-1) == 0, "omitted_double", "omitted")
        kinds[alignment.wanted == alignment.layout.key_numbers().get(SPACE)] = "omitted_space"
        for name in chances:
            chances[name] += int((kinds == name).sum()) if "omitted" in name else len(kinds)
        for key, tap in alignment.omitted:
            gaps[kinds[key]].append(log_gaps[tap])
        gaps["swapped"] += log_gaps[alignment.swapped].tolist()
        steps = np.linalg.norm(
            np.diff(alignment.points, axis=0, prepend=np.inf, append=np.inf), axis=1
        )
        for tap in np.flatnonzero(alignment.meant == EXTRA).tolist():
            second = tap + (steps[tap + 1] < steps[tap])  # Either of a pair may be called extra.
            gaps["extra"].append(log_gaps[second])
            bounces.append(steps[second])

    for name, found in gaps.items():
        before: Slip = getattr(taps, name)
        rate = (len(found) + SLIP_PRIOR) / (
            chances[name] + SLIP_PRIOR * math.exp(min(before.cost, 20))
        )
        timed = [gap for gap in found if math.isfinite(gap)]
        log_gap = (sum(timed) + GAP_PRIOR * before.log_gap) / (len(timed) + GAP_PRIOR)
        setattr(taps, name, Slip(max(-math.log(rate), 0), float(log_gap)))
    taps.gap_spread = max(_shrunk_spread(np.concatenate(all_gaps), taps.gap_spread), 0.2)
    near = np.array([distance for distance in bounces if distance < 1])
    taps.bounce_share = (len(near) + GAP_PRIOR * taps.bounce_share) / (len(bounces) + GAP_PRIOR)
    taps.bounce_spread = _shrunk_spread(near / math.sqrt(2), taps.bounce_spread)


def _shrunk_spread(values: Array, before: float) -> float:
    return math.sqrt((values @ values + GAP_PRIOR * before**2) / (len(values) + GAP_PRIOR))
