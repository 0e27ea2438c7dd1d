"""From a stored model to the flat arrays that the search maps. native/model defines the records."""

import io
import zlib
from array import array
from collections.abc import Iterable
from itertools import chain
from typing import IO

import msgspec
import numpy as np
import xxhash

from keyfst._native import SECTION_COUNT, Section, release_freed_memory
from keyfst.arrays import Array, distinct_rows, narrowed, offsets
from keyfst.lexicon.elision import unbound_numbers
from keyfst.lexicon.tree import LexiconTree
from keyfst.lexicon.units import UNKNOWN_TEXT
from keyfst.model.automaton import automaton
from keyfst.model.cells import lexicon_cells
from keyfst.model.header import Info
from keyfst.model.sections import ALIGNMENT, CHECKSUM_BYTES, UNIT_FIELDS, section_of
from keyfst.model.stored import StoredModel, StoredUnits
from keyfst.model.tables import table

UNITS_PER_BUCKET = 2

Sections = Iterable[tuple[int, Iterable[Array]]]  # Each with its number, and in parts.


def prepare(model: StoredModel, file: IO[bytes]) -> None:
    def leanly(sections: Sections) -> Sections:
        for section in sections:
            yield section
            release_freed_memory()

    _write(leanly(_sections(model)), file)


def write_with_keyboard(prepared: memoryview, settings: bytes, file: IO[bytes]) -> None:
    """A prepared model, with all else that the search needs where there is no Python."""
    sections = {number: section_of(prepared, number) for number in range(SECTION_COUNT)}
    sections[Section.KEYBOARD] = memoryview(settings)
    _write(((number, [np.frombuffer(data, np.uint8)]) for number, data in sections.items()), file)


def prepare_lexicon(
    info: Info, texts: list[str], units: Array, tree: LexiconTree, unigram_costs: Array
) -> memoryview:
    """A further lexicon over a model's symbols and tokens."""
    memory = io.BytesIO()
    _write(chain(_texts([texts]), lexicon_cells(info, tree, units, unigram_costs)), memory)
    return memoryview(memory.getvalue())


def _write(sections: Sections, file: IO[bytes]) -> None:
    """Write a checksum, each section's start and size, and the sections, one at a time."""
    places = np.zeros((SECTION_COUNT, 2), np.uint64)
    file.write(bytes(CHECKSUM_BYTES + places.nbytes))
    for section, parts in sections:
        file.write(bytes(-file.tell() % ALIGNMENT))
        places[section] = file.tell(), sum(file.write(part.ravel().data) for part in parts)
    file.seek(CHECKSUM_BYTES)
    file.write(places.data)
    file.seek(CHECKSUM_BYTES)
    digest = xxhash.xxh3_64()
    while block := file.read(1 << 20):
        digest.update(block)
    file.seek(0)
    file.write(digest.digest())


def _sections(model: StoredModel) -> Sections:
    info = model.info
    yield Section.INFO, [np.frombuffer(msgspec.msgpack.encode(info), np.uint8)]
    yield from enumerate(automaton(model.language), Section.LANGUAGE)
    yield from enumerate(automaton(model.spelling), Section.SPELLING)
    if model.mistakes:
        yield from enumerate(zip(model.mistakes.unpack(info)), Section.MISTAKE_LETTERS)
    if known := model.neighbours:
        yield from enumerate(automaton(known.characters), Section.CHARACTERS)
        traits = [column.unpack() for column in (known.leading, known.following, known.bias)]
        yield Section.TRAITS, [np.column_stack(traits).astype(np.int8)]
        yield Section.CLASS_PAIRS, [known.class_pairs.unpack().astype(np.int8)]

    unknowns: list[int] = []
    yield from _texts(model.units.text_blocks(), unknowns)
    unigram_costs = model.language.unigram_costs.unpack()
    units = _units(model.units, len(unigram_costs), unknowns)
    if info.elision_class:
        units["token"] = units["token"][unbound_numbers(model.units.unpack(), info.elision_class)]
    yield from _unit_kinds(units, len(unigram_costs))
    tree = model.lexicon.unpack()
    tree.depth, tree.symbol, tree.exit_count = map(
        narrowed, (tree.depth, tree.symbol, tree.exit_count)
    )
    yield from lexicon_cells(info, tree, units, unigram_costs)


def _units(stored: StoredUnits, token_count: int, unknowns: list[int]) -> Array:
    """A unit that is no token takes the <unk> of its binding type."""
    left, right = stored.left.unpack(), stored.right.unpack()
    units = np.zeros(len(left), UNIT_FIELDS)
    units["token"], units["left"], units["right"] = np.arange(len(units)), left, right
    others = units[token_count:]
    for token in unknowns:
        others["token"][(others["left"] == left[token]) & (others["right"] == right[token])] = token
    return units


def _unit_kinds(units: Array, token_count: int) -> Sections:
    shared = np.where(np.arange(len(units)) < token_count, np.uint32(0), units["token"])
    examples, numbers = distinct_rows(shared, units["left"], units["right"])
    yield Section.UNIT_KINDS, [units[examples]]
    yield Section.KIND_OF_UNIT, table(numbers)


def _texts(blocks: Iterable[list[str]], unknowns: list[int] | None = None) -> Sections:
    """The numbers of the texts that are <unk> are added to `unknowns`."""
    joined, sizes, hashes, capitals = bytearray(), array("I"), array("I"), bytearray()
    for texts in blocks:
        if unknowns is not None and UNKNOWN_TEXT in texts:
            unknowns += (at for at, text in enumerate(texts, len(sizes)) if text == UNKNOWN_TEXT)
        encoded = [*map(str.encode, texts)]
        joined += b"".join(encoded)
        sizes.extend(map(len, encoded))
        hashes.extend(map(zlib.crc32, encoded))
        capitals.extend([text[:1].isupper() for text in texts])
    yield Section.TEXTS, [np.asarray(joined)]
    yield Section.TEXT_STARTS, table(offsets(np.asarray(sizes)))
    yield Section.CAPITALS, [np.packbits(np.asarray(capitals), bitorder="little")]
    count = len(sizes) // UNITS_PER_BUCKET + 1
    buckets = np.asarray(hashes) % count
    yield Section.BUCKET_STARTS, table(offsets(np.bincount(buckets, minlength=count)))
    yield Section.UNITS_BY_BUCKET, table(np.argsort(buckets, kind="stable"))
