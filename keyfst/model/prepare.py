"""From a stored model to the flat arrays that the search maps. native/model defines the records."""

import io
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import IO, Any

import msgspec
import numpy as np
import xxhash

from keyfst import _native
from keyfst._native import SECTION_COUNT, Section
from keyfst.arrays import Array, offsets, ranges
from keyfst.lexicon.tree import LexiconTree
from keyfst.lexicon.units import UNKNOWN_TEXT
from keyfst.lm_build.ngrams import Ngrams
from keyfst.model.header import Info
from keyfst.model.sections import ALIGNMENT, CHECKSUM_BYTES, UNIT_FIELDS, section_of
from keyfst.model.stored import StoredModel, UnitTable

STATE: np.dtype[Any] = np.dtype(_native.STATE)
EXIT: np.dtype[Any] = np.dtype(_native.EXIT)
STEP: np.dtype[Any] = np.dtype(_native.STEP)
HISTORY: np.dtype[Any] = np.dtype(_native.HISTORY)
ARC: np.dtype[Any] = np.dtype(_native.ARC)
DENSE_HISTORY = 8  # Up to this many arcs are simply scanned.


def prepare(model: StoredModel, file: IO[bytes]) -> None:
    _write(_sections(model), file)


def write_with_keyboard(prepared: memoryview, settings: bytes, file: IO[bytes]) -> None:
    """A prepared model, with all else that the search needs where there is no Python."""
    sections = {number: section_of(prepared, number) for number in range(SECTION_COUNT)}
    sections[Section.KEYBOARD] = memoryview(settings)
    _write(((number, np.frombuffer(data, np.uint8)) for number, data in sections.items()), file)


def prepare_lexicon(
    info: Info, texts: list[str], units: Array, tree: LexiconTree, unigram_costs: Array
) -> memoryview:
    """A further lexicon over a model's symbols and tokens."""
    memory = io.BytesIO()
    _write(chain(_texts(texts), _lexicon(info, tree, units, unigram_costs)), memory)
    return memoryview(memory.getvalue())


def _write(sections: Iterable[tuple[int, Array]], file: IO[bytes]) -> None:
    """Write a checksum, each section's start and size, and the sections, one at a time."""
    table = np.zeros((SECTION_COUNT, 2), np.uint64)
    file.write(bytes(CHECKSUM_BYTES + table.nbytes))
    for section, array in sections:
        file.write(bytes(-file.tell() % ALIGNMENT))
        table[section] = file.tell(), array.nbytes
        file.write(array.data)
        del array
    file.seek(CHECKSUM_BYTES)
    file.write(table.data)
    file.seek(CHECKSUM_BYTES)
    digest = xxhash.xxh3_64()
    while block := file.read(1 << 20):
        digest.update(block)
    file.seek(0)
    file.write(digest.digest())


def _sections(model: StoredModel) -> Iterator[tuple[int, Array]]:
    info = model.info
    yield Section.INFO, np.frombuffer(msgspec.msgpack.encode(info), np.uint8)
    yield from enumerate(_ngram_model(model.language.unpack()), Section.LANGUAGE)
    yield from enumerate(_ngram_model(model.spelling.unpack()), Section.SPELLING)
    if model.mistakes:
        yield from enumerate(model.mistakes.unpack(info), Section.MISTAKE_LETTERS)
    if known := model.neighbours:
        yield from enumerate(_ngram_model(known.characters.unpack()), Section.CHARACTERS)
        traits = [column.unpack() for column in (known.leading, known.following, known.bias)]
        yield Section.TRAITS, np.column_stack(traits).astype(np.int8)
        yield Section.CLASS_PAIRS, known.class_pairs.unpack().astype(np.int8)
    unigram_costs = model.language.unigram_costs.unpack()
    table = model.units.unpack()
    units = _units(table, len(unigram_costs))
    yield Section.UNITS, units
    yield from _texts(table.texts)
    del table
    yield from _lexicon(info, model.lexicon.unpack(), units, unigram_costs)


def _units(table: UnitTable, token_count: int) -> Array:
    units = np.zeros(len(table.texts), UNIT_FIELDS)
    units["token"], units["left"], units["right"] = np.arange(len(units)), table.left, table.right
    others = units[token_count:]
    for token, text in enumerate(table.texts[:token_count]):
        if text == UNKNOWN_TEXT:
            alike = (others["left"] == table.left[token]) & (others["right"] == table.right[token])
            others["token"][alike] = token
    return units


def _texts(texts: list[str]) -> Iterator[tuple[int, Array]]:
    sizes = np.fromiter((len(text.encode()) for text in texts), np.int32)
    yield Section.TEXT_STARTS, offsets(sizes).astype("u4")
    yield Section.TEXTS, np.frombuffer("".join(texts).encode(), np.uint8)
    capitals = np.fromiter((text[:1].isupper() for text in texts), bool)
    yield Section.CAPITALS, np.packbits(capitals, bitorder="little")
    buckets = np.fromiter((zlib.crc32(text.encode()) % len(texts) for text in texts), np.int32)
    yield Section.BUCKET_STARTS, offsets(np.bincount(buckets, minlength=len(texts))).astype("u4")
    yield Section.UNITS_BY_BUCKET, np.argsort(buckets, kind="stable").astype("u4")


def _lexicon(
    info: Info, tree: LexiconTree, units: Array, unigram_costs: Array
) -> Iterator[tuple[int, Array]]:
    yield Section.SETTINGS, np.array([info.classes, len(info.symbols), info.language.spaced], "u4")
    size = len(tree.depth)
    exits = np.zeros(len(tree.exit_unit), EXIT)
    exits["unit"], exits["cost"] = tree.exit_unit, tree.exit_cost
    exits["token"], exits["right"] = units["token"][tree.exit_unit], units["right"][tree.exit_unit]
    exits["estimate"] = tree.exit_cost + unigram_costs[exits["token"]]
    owners = np.repeat(np.arange(size, dtype=np.int32), tree.exit_count)

    parents = tree.parents()
    lookahead = np.full(size, 1e4, np.float32)
    np.minimum.at(lookahead, owners, exits["estimate"])
    for level in reversed(tree.levels()[1:]):
        np.minimum.at(lookahead, parents[level], lookahead[level])

    # Roots come first. Families follow in their parents' depth-first order, so that the states
    # along one word lie close together.
    roots = int((parents < 0).sum())
    order = np.lexsort((np.where(parents < 0, 0, lookahead), parents)).astype(np.int32)
    children = np.bincount(parents + 1, minlength=size + 1)[1:].astype(np.int32)
    del parents
    states = np.zeros(size + 1, STATE)
    states["first_child"][:-1] = (roots + np.cumsum(children, dtype=np.int32) - children)[order]
    states["first_exit"][1:] = np.cumsum(tree.exit_count[order], dtype=np.int32)
    states["lookahead"][:-1], states["symbol"][:-1] = lookahead[order], tree.symbol[order]
    children[owners[(exits["right"] > 0) | (not info.language.spaced)]] |= _native.SPACELESS_FLAG
    states["children_and_flag"][:-1] = children[order]
    yield Section.STATES, states
    del states
    place = np.empty(size, np.int32)
    place[order] = np.arange(size, dtype=np.int32)
    dearest_first = np.argsort(-tree.exit_cost, kind="stable")
    unit_states = np.zeros(len(units), "u4")
    unit_states[tree.exit_unit[dearest_first]] = place[owners[dearest_first]]
    yield Section.TOKEN_STATES, unit_states[: len(unigram_costs)]
    yield Section.EXITS, exits[np.lexsort((exits["estimate"], place[owners]))]


def _ngram_model(ngrams: Ngrams) -> Iterator[Array]:
    rows, following = ngrams.states()
    unigrams = np.zeros(ngrams.vocabulary_size, STEP)
    unigrams["cost"], unigrams["next"] = ngrams.cost[ngrams.unigrams], following[ngrams.unigrams]
    yield unigrams

    histories = np.zeros(len(rows) + 1, HISTORY)
    histories["backoff"][:-1] = ngrams.backoff[rows]
    histories["shorter"][:-1] = following[ngrams.suffix[rows]]
    longer = slice(ngrams.unigrams.stop, None)
    owner, costs = following[ngrams.parent[longer]], ngrams.cost[longer]
    scrambled = ngrams.token[longer].astype(np.uint32) * np.uint32(_native.SCRAMBLE)
    del ngrams
    sizes = np.bincount(owner, minlength=len(rows))
    spread = np.where(sizes > DENSE_HISTORY, sizes + sizes // 6, 0)
    histories["spread"][:-1] = spread

    # Each arc takes its home slot, or the first free one after it. The slot that an arc skips to,
    # less its rank, never falls within a history: a running maximum finds it.
    order = np.argsort(owner.astype(np.int64) << 32 | scrambled).astype(np.int32)
    first = offsets(sizes)
    shift = scrambled[order] * spread[owner] >> 32
    shift -= ranges(np.zeros(len(sizes), np.int64), sizes)
    shift.clip(min=0, out=shift)
    shift |= owner.astype(np.int64) << 32
    np.maximum.accumulate(shift, out=shift)
    shift = shift.astype(np.int32)
    copies = 1 + np.diff(shift, prepend=np.int32(0))
    copies[first[:-1][sizes > 0]] = 1 + shift[first[:-1][sizes > 0]]
    histories["first_arc"] = offsets(copies)[first]
    yield histories
    del histories, shift, owner, first, sizes, spread  # This is where memory peaks.
    order = np.repeat(order, copies)
    arcs = np.zeros(len(order), ARC)
    arcs["scrambled"], arcs["step"]["cost"] = scrambled[order], costs[order]
    arcs["step"]["next"] = following[longer][order]
    yield arcs
