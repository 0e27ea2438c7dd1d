"""Spatial parameters and weights, as `keyfst fit` writes them. Distances are in key widths."""

import math
import tomllib
from functools import cache
from itertools import pairwise
from typing import Annotated, Any

import msgspec

from keyfst import _native, files
from keyfst._native import COARSE_FEATURES
from keyfst.errors import InputError
from keyfst.spatial.rows import SPACE, key_label

Number = Annotated[float, msgspec.Meta(ge=-1e4, le=1e4)]
Positive = Annotated[float, msgspec.Meta(ge=1e-4, le=1e4)]
NotNegative = Annotated[float, msgspec.Meta(ge=0, le=1e4)]
Share = Annotated[float, msgspec.Meta(ge=0, lt=1)]
DEFAULTS = files.DATA / "spatial.toml"
# The swipes of a file from keyfst 0.2 were fitted together, without the later features. So those
# stay out of its rescorer and its ways, and the later kinds of reading are dear.
INPUTS_OF_0_2 = 36
SWIPES_OF_0_2 = {
    "beam": 1.4,
    "second_word": 12,
    "weights": {"strayed": 0, "hesitated": 0, "confused": 12, "lifted": 12},
}


class Scatter(msgspec.Struct, forbid_unknown_fields=True):
    """Where taps land around a key's centre: their mean, spreads and correlation."""

    x: Number
    y: Number
    spread_x: Positive
    spread_y: Positive
    correlation: Annotated[float, msgspec.Meta(gt=-1, lt=1)]

    @property
    def covariance(self) -> float:
        return self.correlation * self.spread_x * self.spread_y

    @property
    def determinant(self) -> float:
        return (self.spread_x * self.spread_y) ** 2 * (1 - self.correlation**2)


class Slip(msgspec.Struct, forbid_unknown_fields=True):
    cost: NotNegative
    log_gap: Number  # How the slip stretches the time since the tap before.


class SpaceBar(msgspec.Struct, forbid_unknown_fields=True):
    """How taps on the space bar differ from those on a letter, unless it has its own scatter."""

    x: Number = 0
    y: Number = 0
    added_spread_y: NotNegative = 0


class Taps(msgspec.Struct, forbid_unknown_fields=True):
    scale: Positive
    degrees_of_freedom: Positive
    wide_key_spread: NotNegative  # For each key width beyond the first, as on the space bar.
    gap_spread: Positive
    bounce_share: Share
    bounce_spread: Positive
    bias_spread: NotNegative  # Between typists.
    bias_drift: NotNegative  # From one tap to the next.
    shared: Scatter
    omitted: Slip
    omitted_double: Slip
    omitted_space: Slip
    extra: Slip
    swapped: Slip
    space_bar: SpaceBar = msgspec.field(default_factory=SpaceBar)
    keys: dict[str, dict[str, Scatter]] = {}  # By layout and label.

    def __post_init__(self) -> None:
        self.keys = {
            layout: {key_label(label): scatter for label, scatter in own.items()}
            for layout, own in self.keys.items()
        }

    def scatter(self, layout: str, label: str, width: float) -> Scatter:
        if own := self.keys.get(layout, {}).get(label):
            return own
        shared, bar = self.shared, self.space_bar if label == SPACE else SpaceBar()
        return Scatter(
            shared.x + bar.x,
            shared.y + bar.y,
            math.hypot(shared.spread_x, self.wide_key_spread * max(width - 1, 0)),
            math.hypot(shared.spread_y, bar.added_spread_y),
            shared.correlation,
        )


class Swipes(msgspec.Struct, forbid_unknown_fields=True):
    scale: Positive
    beam: Annotated[float, msgspec.Meta(ge=0.1, le=4)]  # Multiplies the decoder's.
    second_word: NotNegative  # For two common words in one stroke.
    vowels: str  # Letters that spellers confuse with each other.
    weights: dict[str, NotNegative]
    rescorer: list[str]  # Each layer's matrix: a line for each input, and one for the bias.

    def __post_init__(self) -> None:
        if set(self.weights) != set(COARSE_FEATURES):
            raise ValueError(f"the swipe weights are {', '.join(COARSE_FEATURES)}")
        self.layers()

    def layers(self) -> list[list[list[float]]]:
        """The rescorer's matrices."""
        sizes = _native.RESCORER_SIZES
        if len(self.rescorer) != len(sizes) - 1:
            raise ValueError(f"the rescorer has {len(sizes) - 1} layers")
        layers: list[list[list[float]]] = []
        for text, (inputs, outputs) in zip(self.rescorer, pairwise(sizes), strict=True):
            values = list(map(float, text.split()))
            if not layers and len(values) == (INPUTS_OF_0_2 + 1) * outputs:
                values[-outputs:-outputs] = [0] * ((inputs - INPUTS_OF_0_2) * outputs)
            if len(values) != (inputs + 1) * outputs or not all(abs(v) <= 1e4 for v in values):
                raise ValueError(f"a rescorer layer needs {inputs + 1} × {outputs} modest numbers")
            layers.append([values[at : at + outputs] for at in range(0, len(values), outputs)])
        return layers


class Words(msgspec.Struct, forbid_unknown_fields=True):
    unknown_word: Number  # On top of <unk> and the spelling.
    spelling_weight: NotNegative
    borrowed_key: NotNegative  # For a letter without a key, typed on its base letter's.
    rejoin_boost: NotNegative


class Weights(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A second pass's cost is spatial + first_pass × language + scorer × what its model says."""

    scorer: NotNegative = 0.5
    first_pass: NotNegative = 0.5
    beam: Annotated[float, msgspec.Meta(ge=0, le=20)] = 7.0  # Readings further behind are left.


class Parameters(msgspec.Struct, forbid_unknown_fields=True):
    words: Words
    taps: Taps
    swipes: Swipes
    rescorers: dict[str, Weights] = {}  # By the scorer's name.

    @classmethod
    def load(cls, path: "files.StrPath | Parameters | None" = None) -> "Parameters":
        """The defaults, with whatever the file sets instead."""
        if isinstance(path, Parameters):
            return path
        try:
            own = {} if path is None else tomllib.loads(files.read_text(path))
            return msgspec.convert(_overlay(_defaults_for(own), own), cls)
        except (tomllib.TOMLDecodeError, msgspec.ValidationError, RecursionError) as error:
            cure = "mend it, or write the file again with `keyfst fit`"
            raise InputError(f"{error}; {cure}", path or DEFAULTS) from error

    def save(self, path: files.StrPath | None) -> None:
        import tomli_w

        with files.write_text(path) as file:
            file.write(
                "# Written by `keyfst fit`. Distances are in key widths, and costs in nats.\n"
            )
            file.write(
                tomli_w.dumps(
                    _rounded(msgspec.to_builtins(self, enc_hook=float)), multiline_strings=True
                )
            )


@cache
def _defaults() -> dict[str, Any]:
    return tomllib.loads(DEFAULTS.read_text("utf-8"))


def _defaults_for(own: dict[str, Any]) -> dict[str, Any]:
    swipes = own.get("swipes")
    is_old = isinstance(swipes, dict) and "rescorer" in swipes and "second_word" not in swipes
    return _overlay(_defaults(), {"swipes": SWIPES_OF_0_2}) if is_old else _defaults()


def _overlay(base: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    merged = base | own
    for name, value in own.items():
        if isinstance(value, dict) and isinstance(base.get(name), dict) and name != "keys":
            merged[name] = _overlay(base[name], value)
    if "shared" in own:  # What the defaults say of single keys would hide the new scatter.
        merged |= {name: own.get(name, {}) for name in ("keys", "space_bar")}
    return merged


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _rounded(item) for name, item in value.items()}
    return round(value, 4) if isinstance(value, float) else value
