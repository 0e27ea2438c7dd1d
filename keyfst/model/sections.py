"""The table of contents of a prepared model. native/prepared.h has the same order."""

from enum import IntEnum

import numpy as np

from keyfst.arrays import Array

# Part of each cached file's name: raise it whenever the prepared form changes.
LAYOUT_VERSION = 4
TABLE = np.dtype("u8")
UNIT = np.dtype([("token", "u4"), ("left", "u2"), ("right", "u2")])


class Section(IntEnum):
    SETTINGS, STATES, EXITS, TEXT_STARTS, TEXTS, TOKEN_STATES = range(6)
    UNIGRAMS, HISTORIES, ARCS = range(6, 9)
    SPELLING_UNIGRAMS, SPELLING_HISTORIES, SPELLING_ARCS = range(9, 12)
    SYMBOLS, INFO, UNITS, BUCKET_STARTS, UNITS_BY_BUCKET = range(12, 17)

    def of(self, prepared: Array) -> Array:
        start, size = prepared[8 + 16 * self :][:16].view(TABLE)
        return prepared[start : start + size]
