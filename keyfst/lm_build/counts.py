"""Counting the n-grams of a text of any size, each occurrence with a weight."""

import copy
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import pairwise

import numpy as np

from keyfst.arrays import Array
from keyfst.lm_build import levels, progress
from keyfst.lm_build.grams import NONE
from keyfst.lm_build.levels import Level, Shard, Sums, Windows
from keyfst.lm_build.ngrams import UNKNOWN
from keyfst.lm_build.windows import Plan, Text, deal, window_type
from keyfst.lm_build.workspace import Workspace

MOST_TALLIED = 5  # Discounts need to know how many n-grams have each count below this.


def count(sentences: Array, order: int) -> "Counts":
    """Count whole sentences: tokens, with </s> after each."""
    return Counts([Text.plain(sentences)], order)


class Counts:
    """The n-grams of each order up to `order`. Only the unigrams have to fit in memory."""

    def __init__(
        self,
        texts: Iterable[Text],
        order: int,
        optional: Sequence[int] | Array = (),
        pairs: Sequence[tuple[int, int]] = (),
        workspace: Workspace | None = None,
    ) -> None:
        """Sentences count both with and without their `optional` tokens.

        `pairs` of tokens count as if each were seen after something new.
        """
        self.order, self.workspace = order, workspace or Workspace()
        self._spill = self.workspace.spill()
        seen, parts = self._keep(texts)
        size = max(len(seen), 1 + np.max(pairs, initial=0), 1 + np.max(optional, initial=0))
        self._optional = np.isin(np.arange(size), optional)
        self._plan = Plan(seen)
        self.shard_count = self._plan.shard_count
        self._sort(parts, pairs)

        self._unigrams = np.zeros((len(Sums._fields), size))
        # For each order from 2: how many n-grams have each plain count, and each adjusted one.
        self._tallies = np.zeros((order - 1, 2, MOST_TALLIED + 1), np.int64)
        self._count()

    def _keep(self, texts: Iterable[Text]) -> tuple[Array, int]:
        """Put the text aside. Returns the count of each token, and the number of parts."""
        seen, parts = np.zeros(UNKNOWN + 1, np.int64), 0
        for text in texts:
            found = np.bincount(text.tokens, minlength=len(seen))
            found[: len(seen)] += seen
            seen = found
            for part in text.parts() if len(text.tokens) else ():
                self._spill.put(("text", parts), part)
                parts += 1
        return seen, parts

    def _sort(self, parts: int, pairs: Sequence[tuple[int, int]]) -> None:
        texts = (self._spill.pop(("text", part)) for part in range(parts))
        work = partial(deal, order=self.order, optional=self._optional, plan=self._plan)
        dealt = self.workspace.map(work, texts)
        for windows, bounds in self.workspace.progress.track(progress.SORT, dealt, parts):
            self._pile_up(windows, bounds)
        windows = np.empty(len(pairs), window_type(self.order))
        windows["gram"], windows["weight"] = NONE, 1
        windows["gram"][:, -2:] = np.reshape(pairs, (-1, 2))
        by_shard, bounds = self._plan.arrange(self._plan.shards(windows["gram"]))
        self._pile_up(windows[by_shard], bounds)

    def _pile_up(self, windows: Array, bounds: Sequence[int]) -> None:
        data, size = windows.view(np.uint8).data, windows.itemsize
        for shard, (start, stop) in enumerate(pairwise(bounds)):
            if stop > start:
                self._spill.add(("windows", shard), data[start * size : stop * size])

    def _windows(self, shard: int) -> Windows:
        """A shard that is far over its size, as that of <s> is, has its repeats added up early."""
        kind, name = window_type(self.order), ("windows", shard)
        held = Windows(np.zeros((0, self.order), np.int32), *np.zeros((2, 0), np.float32))
        batches = _batches(self._spill.read(name), 4 * self._plan.shard_size * kind.itemsize)
        for number, batch in enumerate(batches):
            windows = np.frombuffer(batch, kind)
            new = windows["gram"], np.ones(len(windows), np.float32), windows["weight"]
            earlier = held.distinct() if number else held
            held = Windows(*map(np.concatenate, zip(earlier, new, strict=True)))
        self._spill.drop(name)
        return held

    def _count(self) -> None:
        work = partial(_counted, optional=self._optional)
        counted = self.workspace.share_out(work, map(self._windows, range(self.shard_count)))
        counted = self.workspace.progress.track(progress.COUNT, counted, self.shard_count)
        for band in self._plan.bands:
            own = (self._store(number, *next(counted)) for number in band)
            bigrams = reduce(levels.merged_bigrams, own)
            self._spill.put(("bigrams", band.start), bigrams)
            self._tallies[0] += _tally(bigrams)
            handed = levels.handed_down(bigrams, (), self._optional)
            for sums, column in zip(self._unigrams, handed, strict=True):
                np.add.at(sums, bigrams.token, column.astype(float))

    def _store(self, number: int, shard: Shard, tallies: Array) -> Level:
        self._tallies[1:] += tallies
        self._spill.put(("shard", number), (shard[0].token, shard[1:]))
        return shard[0]

    def __len__(self) -> int:
        """How many distinct n-grams there are above the unigrams."""
        return int(self._tallies[: self.order - 1, 0].sum())

    def truncated(self, order: int) -> "Counts":
        """As if no longer n-grams had been counted."""
        shorter = copy.copy(self)
        shorter.order = order
        return shorter

    def unigrams(self, vocabulary_size: int) -> Sums:
        return Sums(*np.pad(self._unigrams, [(0, 0), (0, vocabulary_size - len(self._optional))]))

    def tallies(self) -> list[Array]:
        """For each order from 2, how many n-grams have each adjusted count."""
        return [*self._tallies[: self.order - 2, 1], self._tallies[self.order - 2, 0]]

    def bigrams(self) -> Iterator[tuple[Array, Array, Array]]:
        """A band at a time: the first tokens, the second ones, and how often the pairs occur."""
        for band in self._plan.bands:
            level = self._spill.get(("bigrams", band.start))
            yield level.earliest.take(level.history), level.token, level.sums.occurrences

    def shards(self, wanted: Array | None = None) -> Iterator[tuple[Shard, bool]]:
        """Each shard, or each that is marked; and whether it is the first to hold its bigrams."""
        for band in self._plan.bands:
            numbers = [number for number in band if wanted is None or wanted[number]]
            if not numbers:
                continue
            bigrams = self._spill.get(("bigrams", band.start))
            for number in numbers:
                tokens, longer = self._spill.get(("shard", number))
                if longer and len(band) > 1:
                    places = np.searchsorted(bigrams.token, tokens)
                    longer[0].suffix = places.take(longer[0].suffix)
                *lower, top = [bigrams, *longer][: self.order - 1]
                yield [*lower, replace(top, sums=top.sums.unadjusted())], number == band.start

    def ask(self, grams: Array, answer: Callable[[Shard, Array], Array], answers: Array) -> None:
        """Fill in `answers` for the n-grams above the unigrams, from the shards that hold them."""
        asked = np.flatnonzero(grams[:, -2] != NONE)
        by_shard, bounds = self._plan.arrange(self._plan.shards(grams, asked))
        asked = asked[by_shard]
        groups = [asked[start:stop] for start, stop in pairwise(bounds) if stop > start]
        questions = zip(self.shards(np.diff(bounds) > 0), groups, strict=True)
        found = self.workspace.map(lambda q: answer(q[0][0], grams.take(q[1], axis=0)), questions)
        tracked = self.workspace.progress.track(progress.LOOK_UP, found, self.shard_count)
        for rows, values in zip(groups, tracked, strict=True):
            answers[rows] = values

    def look_up(self, grams: Array) -> tuple[Array, Array]:
        """How often each n-gram occurs, and the weight of those occurrences."""
        sums = np.zeros((len(grams), 2), np.float32)
        alone = np.flatnonzero((grams[:, -2] == NONE) & (grams[:, -1] < len(self._optional)))
        sums[alone] = self._unigrams[:2, grams[alone, -1]].T
        self.ask(grams, _sums_of, sums)
        return sums[:, 0], sums[:, 1]


def _batches(parts: Iterable[bytes | memoryview], size: int) -> Iterator[bytearray]:
    """The same bytes in pieces of `size`, so that no sum depends on how they were stored."""
    held = bytearray()
    for part in parts:
        held += part
        while len(held) > size:
            yield held[:size]
            del held[:size]
    yield held


def _counted(windows: Windows, optional: Array) -> tuple[Shard, Array]:
    shard = levels.count_shard(windows, optional)
    tallies = np.array([_tally(level) for level in shard[1:]], np.int64)
    return shard, tallies.reshape(-1, 2, MOST_TALLIED + 1)


def _tally(level: Level) -> Array:
    return np.array([tally(level.sums.occurrences), tally(level.sums.adjusted)])


def tally(counts: Array) -> Array:
    """How many of the counts are 0, 1 and so on. The last is for all the larger ones."""
    exact = [np.count_nonzero(counts == number) for number in range(MOST_TALLIED)]
    return np.array([*exact, len(counts) - sum(exact)])


def _sums_of(shard: Shard, grams: Array) -> Array:
    sums, lengths = np.zeros((len(grams), 2), np.float32), (grams != NONE).sum(axis=1)
    for length, (level, (_, (asked, rows))) in enumerate(
        zip(shard, levels.matches(shard, grams), strict=False), 2
    ):
        whole = lengths[asked] == length
        for column, values in enumerate(level.sums[:2]):
            sums[asked[whole], column] = values[rows[whole]]
    return sums
