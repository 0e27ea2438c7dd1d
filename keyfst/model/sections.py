"""The table of contents of a prepared model. native/prepared.h has the same order."""

import struct
from enum import IntEnum

# Part of each cached file's name: raise it whenever the prepared form changes.
LAYOUT_VERSION = 5
PLACE = struct.Struct("QQ")  # A section's start and size. These follow an 8-byte checksum.
UNIT, UNIT_FIELDS = struct.Struct("IHH"), [("token", "u4"), ("left", "u2"), ("right", "u2")]


class Section(IntEnum):
    SETTINGS, STATES, EXITS, TEXT_STARTS, TEXTS, TOKEN_STATES = range(6)
    UNIGRAMS, HISTORIES, ARCS = range(6, 9)
    SPELLING_UNIGRAMS, SPELLING_HISTORIES, SPELLING_ARCS = range(9, 12)
    SYMBOLS, INFO, UNITS, BUCKET_STARTS, UNITS_BY_BUCKET = range(12, 17)

    def of(self, prepared: memoryview) -> memoryview:
        start, size = PLACE.unpack_from(prepared, 8 + PLACE.size * self)
        return prepared[start : start + size]
