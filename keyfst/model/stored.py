"""The model file. docs/formats.md describes it; it does not depend on the search's layout."""

import lzma
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import msgspec
import numpy as np
import xxhash

from keyfst import files
from keyfst._native import RESPELLABLE_FLAG
from keyfst.arrays import Array, offsets
from keyfst.lexicon.decompound import Decompounder
from keyfst.lexicon.mistakes import Mistakes
from keyfst.lexicon.tree import LexiconTree
from keyfst.lexicon.units import Unit
from keyfst.lm_build.ngrams import Ngrams
from keyfst.model.header import FORMAT_VERSION, HEADER, MAGIC, Info, damaged, verify
from keyfst.model.packing import Costs, Integers, Texts

MISTAKE_STEP = 0.25  # In nats.


@dataclass
class UnitTable:
    """The language model's tokens, and then the units for which an <unk> stands in."""

    texts: list[str]
    left: Array
    right: Array

    def __iter__(self) -> Iterator[Unit]:
        return map(Unit, self.texts, self.left.tolist(), self.right.tolist())


class StoredUnits(msgspec.Struct):
    lower_texts: Texts
    # 0 if the text is as stored, 1 if it is capitalised. Any other casing is stored as it is.
    capital: Integers
    left: Integers
    right: Integers

    @classmethod
    def pack(cls, units: Sequence[Unit]) -> "StoredUnits":
        texts, left, right = zip(*units, strict=True)
        capital = [not text.islower() and text.lower().capitalize() == text for text in texts]
        lower = [t.lower() if flag else t for t, flag in zip(texts, capital, strict=True)]
        return cls(Texts.pack(lower), *map(Integers.pack, (capital, left, right)))

    def unpack(self) -> UnitTable:
        texts = [text for block in self.text_blocks() for text in block]
        return UnitTable(texts, self.left.unpack(), self.right.unpack())

    def text_blocks(self) -> Iterator[list[str]]:
        capital = self.capital.zigzag()
        for texts in self.lower_texts.blocks():
            here, capital = np.split(capital, [len(texts)])
            for number in np.flatnonzero(here).tolist():
                texts[number] = texts[number].capitalize()
            yield texts


def tokens_by_steps(rank_steps: Array, sizes: Array, by_rank: Array) -> Array:
    """The tokens of consecutive families of n-grams, each family's in order."""
    ranks = offsets(rank_steps)
    keys = by_rank[ranks[1:] - np.repeat(ranks[offsets(sizes)[:-1]], sizes)]
    keys += np.repeat(np.arange(len(sizes)) * len(by_rank), sizes)
    keys.sort()
    return keys % len(by_rank)


class StoredNgrams(msgspec.Struct):
    children: Integers  # For each row.
    # Above the unigrams: a row's children, as steps between their ranks by unigram cost.
    rank_steps: Integers
    unigram_costs: Costs
    costs: Costs
    backoffs: Costs  # Only for rows with children, unless others have one too.

    @classmethod
    def pack(cls, ngrams: Ngrams) -> "StoredNgrams":
        size, longer = ngrams.vocabulary_size, slice(ngrams.unigrams.stop, None)
        unigram_costs = ngrams.cost[ngrams.unigrams].astype(np.float32)
        rank = np.argsort(np.argsort(unigram_costs, kind="stable"))
        parent = ngrams.parent[longer].astype(np.int64)
        ranks = np.sort(parent * size + rank[ngrams.token[longer]]) % size
        steps = np.where(np.diff(parent, prepend=-1) > 0, ranks, np.diff(ranks, prepend=0))
        children = np.bincount(ngrams.parent[1:], minlength=len(ngrams.parent))
        backoffs = (
            ngrams.backoff if ngrams.backoff[children == 0].any() else ngrams.backoff[children > 0]
        )
        return cls(
            Integers.pack(children),
            Integers.pack(steps),
            *map(Costs.pack, (unigram_costs, ngrams.cost[longer], backoffs)),
        )

    def counts(self) -> Array:
        """Each row's number of children."""
        children = self.children.unpack()
        if children[0] != len(self.unigram_costs.numbers()) or children.sum() != len(children) - 1:
            raise ValueError("its n-gram counts disagree")
        return children

    def by_rank(self) -> Array:
        return np.argsort(self.unigram_costs.unpack(), kind="stable")

    def unpack(self) -> Ngrams:
        children, unigram_costs = self.counts(), self.unigram_costs.unpack()
        size, rows = len(unigram_costs), len(children)
        parent = np.insert(np.repeat(np.arange(rows, dtype=np.int32), children), 0, 0)
        if (parent[1:] >= np.arange(1, rows, dtype=np.int32)).any():
            raise ValueError("an n-gram extends itself")
        longer = tokens_by_steps(self.rank_steps.unpack(), children[1:], self.by_rank())
        token = np.concatenate([[0], np.arange(size), longer], dtype=np.int32)
        stored, backoff = self.backoffs.unpack(), np.zeros(rows, np.float32)
        backoff[slice(None) if len(stored) == rows else children > 0] = stored
        cost = np.concatenate([[0], unigram_costs, self.costs.unpack()], dtype=np.float32)
        return Ngrams(parent, token, cost, backoff)


class StoredTree(msgspec.Struct):
    depth_steps: Integers
    symbols: Integers
    exit_counts: Integers
    exit_unit_steps: Integers
    exit_costs: Costs

    @classmethod
    def pack(cls, tree: LexiconTree) -> "StoredTree":
        columns = (
            np.diff(tree.depth, prepend=0),
            tree.symbol,
            tree.exit_count,
            np.diff(tree.exit_unit, prepend=0),
        )
        depths, symbols, counts, units = map(Integers.pack, columns)
        return cls(depths, symbols, counts, units, Costs.pack(tree.exit_cost))

    def unpack(self) -> LexiconTree:
        tree = LexiconTree(
            np.cumsum(self.depth_steps.unpack(), dtype=np.int32),
            self.symbols.unpack(),
            self.exit_counts.unpack(),
            np.cumsum(self.exit_unit_steps.unpack(), dtype=np.int32),
            self.exit_costs.unpack(),
        )
        if (
            tree.depth[0] != 0
            or np.diff(tree.depth).max(initial=0) > 1
            or tree.exit_count.sum() != len(tree.exit_unit)
        ):
            raise ValueError("its lexicon is no tree")
        return tree


class StoredScores(msgspec.Struct):
    texts: Texts
    scores: Integers

    @classmethod
    def pack(cls, scores: dict[str, int]) -> "StoredScores":
        texts = sorted(scores)
        return cls(Texts.pack(texts), Integers.pack([scores[text] for text in texts]))

    def unpack(self) -> dict[str, int]:
        return dict(zip(self.texts.unpack(), self.scores.unpack().tolist(), strict=True))


class StoredMistakes(msgspec.Struct):
    letters: str
    steps: Integers  # The costs by left neighbour, by right neighbour and of swaps.
    approved: Integers  # For each unit, whether a spelling dictionary has it.

    @classmethod
    def pack(cls, mistakes: Mistakes, approved: Sequence[bool]) -> "StoredMistakes":
        costs = np.concatenate([mistakes.by_left, mistakes.by_right, mistakes.swaps], axis=None)
        return cls(
            mistakes.letters,
            Integers.pack(np.rint(costs / MISTAKE_STEP).astype(int)),
            Integers.pack(approved),
        )

    def unpack(self, info: Info) -> tuple[Array, Array, Array]:
        """Each symbol's number among the letters, the costs, and a bit for each unit."""
        numbers = {letter: number for number, letter in enumerate(self.letters, 1)}
        for letter in info.language.spellings.keys() & numbers:
            numbers[letter] |= RESPELLABLE_FLAG
        letters = np.array([numbers.get(symbol, 0) for symbol in info.symbols], np.uint8)
        costs = (self.steps.unpack() * MISTAKE_STEP).astype(np.float32)
        return letters, costs, np.packbits(self.approved.unpack(), bitorder="little")


class StoredNeighbours(msgspec.Struct):
    """For pinyin; native/model/neighbours.h explains it. All integers fit a signed byte."""

    characters: StoredNgrams
    leading: Integers
    following: Integers
    bias: Integers
    class_pairs: Integers


class StoredModel(msgspec.Struct):
    """Each part stays compressed until it is unpacked."""

    info: Info
    units: StoredUnits
    lexicon: StoredTree
    language: StoredNgrams
    spelling: StoredNgrams
    parts: tuple[StoredScores, StoredScores, StoredScores]
    mistakes: StoredMistakes | None = None
    neighbours: StoredNeighbours | None = None

    @staticmethod
    def pack_parts(parts: Decompounder) -> tuple[StoredScores, StoredScores, StoredScores]:
        pack = StoredScores.pack
        return pack(parts.modifiers), pack(parts.heads), pack(parts.wholes)

    def decompounder(self) -> Decompounder:
        return Decompounder(*(table.unpack() for table in self.parts))

    def write(self, file: IO[bytes]) -> None:
        body = msgspec.msgpack.encode(self)
        file.write(HEADER.pack(MAGIC, FORMAT_VERSION, xxhash.xxh3_128_digest(body)) + body)

    def save(self, path: files.StrPath) -> None:
        with files.replacing(path) as file:
            self.write(file)


@contextmanager
def opened(path: Path) -> Iterator[StoredModel]:
    """The stored model. Whatever in the block finds it inconsistent is reported as damage."""
    version = verify(path).version
    try:
        stored = msgspec.msgpack.decode(
            memoryview(path.read_bytes())[HEADER.size :], type=StoredModel
        )
        if version == 1:
            language = stored.info.language.with_text_rules()
            stored.info = msgspec.structs.replace(stored.info, language=language)
        yield stored
    except (ValueError, LookupError, OverflowError, lzma.LZMAError, msgspec.DecodeError) as error:
        raise damaged(path, error) from error
