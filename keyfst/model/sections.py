"""The table of contents of a prepared model."""

import struct

# Part of each cached file's name: raise it whenever the prepared form changes.
LAYOUT_VERSION = 12
CHECKSUM_BYTES, ALIGNMENT = 8, 64
PLACE = struct.Struct("QQ")  # A section's start and size. These follow the checksum.
UNIT_FIELDS = [("token", "I"), ("left", "H"), ("right", "H")]
UNIT = struct.Struct("".join(code for _, code in UNIT_FIELDS))


def section_of(prepared: memoryview, section: int) -> memoryview:
    start, size = PLACE.unpack_from(prepared, CHECKSUM_BYTES + PLACE.size * section)
    return prepared[start : start + size]
