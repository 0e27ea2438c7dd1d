"""Which syllables a run of letters may stand for, and at what cost."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from keyfst import _native
from keyfst.errors import InputError
from keyfst.pinyin.rules import rules
from keyfst.spatial.layout import ROW_HEIGHT, Layout

# In nats, above an exact and complete syllable.
INITIAL_COST, UNFINISHED_COST, FUZZY_COST, TYPO_COST = 1.0, 1.0, 4.0, 8.0
# Added where the letters are whole syllables as they stand: to read more into them, or initials.
EXTENDING_COST, SPLITTING_COST = 8.0, 6.0
LONGEST = 7  # zhuang, with a letter doubled.

_VOWELS = frozenset("aeiouv")

Table = dict[str, dict[int, float]]  # By spelling: each syllable's number, and its cost.


class Cuts(NamedTuple):
    """How a run of letters falls into whole syllables."""

    ends: list[list[int]]  # For each letter, of the syllables that start there.
    reached: list[bool]  # For each place, whether syllables lead up to it.
    whole: bool  # Whether they cover the run.


class Spellings:
    """The ways to type a model's syllables under one set of habits."""

    def __init__(
        self, syllables: Sequence[str], fuzzy: Collection[str] = (), shuangpin: str | None = None
    ) -> None:
        if unknown := sorted(set(fuzzy) - set(rules().fuzzy)):
            raise InputError(
                f"no fuzzy rule {unknown[0]!r}; choose from {', '.join(rules().fuzzy)}"
            )
        if shuangpin is not None and shuangpin not in rules().shuangpin:
            raise InputError(
                f"no shuangpin scheme {shuangpin!r}; choose from {', '.join(rules().shuangpin)}"
            )
        self.syllables, self.shuangpin = syllables, shuangpin
        self.complete: Table = defaultdict(dict)
        self.initials: Table = defaultdict(dict)
        for number, syllable in enumerate(syllables):
            for variant, cost in _fuzzy_variants(syllable, fuzzy).items():
                for spelling in self._spell(variant):
                    _offer(self.complete[spelling], number, cost)
                    whole_initial = "" if shuangpin else rules().initial(variant)
                    for initial in {spelling[0], whole_initial or spelling[0]}:
                        _offer(self.initials[initial], number, cost + INITIAL_COST)
        # The interjections m, n and ng can be typed, but are far likelier to be initials.
        self.whole = {s for s in self.complete if shuangpin or not _VOWELS.isdisjoint(s)}
        self._prefixes = {s[:size] for s in self.whole for size in range(1, len(s) + 1)}
        self.column = lru_cache(1 << 16)(self._column)
        self.exact = lru_cache(1 << 12)(self._exact)

    def _spell(self, syllable: str) -> Iterator[str]:
        initial = rules().initial(syllable)
        final = syllable.removeprefix(initial)
        finals = [final]
        if final == "ve":
            finals.append("ue")
        elif initial in ("j", "q", "x", "y") and final[0] == "u":  # This u is an ü.
            finals.append("v" + final[1:])
        if self.shuangpin is None:
            yield from (initial + final for final in finals)
            return
        scheme = rules().shuangpin[self.shuangpin]
        keys = dict(pair.split(":") for pair in scheme.keys.split())
        if syllable in scheme.spelled_out.split():
            yield syllable
        firsts = {keys.get(initial, initial)} if initial else {final[0], scheme.no_initial} - {""}
        if initial or final[0] in _VOWELS:
            seconds = (keys.get(final, final) for final in finals)
            yield from (first + key for key in seconds if len(key) == 1 for first in firsts)

    @cached_property
    def _unfinished(self) -> Table:
        table: Table = defaultdict(dict)
        for spelling, costs in self.complete.items():
            for size in range(1, len(spelling)):
                for number, cost in costs.items():
                    _offer(table[spelling[:size]], number, cost + UNFINISHED_COST)
        return table

    @cached_property
    def slips(self) -> Table:
        """Full pinyin with a letter left out or doubled, or two swapped."""
        return self._mistyped(
            lambda s, at: (
                s[:at] + s[at + 1 :],
                s[: at + 1] + s[at:],
                s[:at] + s[at : at + 2][::-1] + s[at + 2 :],
            )
        )

    @cached_property
    def _wrong_keys(self) -> Table:
        layout = Layout.load("qwerty")
        x, y = layout.to_key_widths
        near = {
            key.label: [
                k.label
                for k in layout.keys
                if abs(k.x - key.x) * x < 1.1 and abs(k.y - key.y) * y < 1.1 * ROW_HEIGHT
            ]
            for key in layout.keys
        }
        return self._mistyped(
            lambda s, at: [s[:at] + key + s[at + 1 :] for key in near.get(s[at], ()) if len(s) > 2]
        )

    def _mistyped(self, mistakes: Callable[[str, int], Iterable[str]]) -> Table:
        table: Table = defaultdict(dict)
        # In shuangpin nearly every slip spells another syllable, so none is guessed at.
        for spelling, costs in () if self.shuangpin else self.complete.items():
            for typo in {typo for at in range(len(spelling)) for typo in mistakes(spelling, at)}:
                for number, cost in costs.items() if len(typo) > 1 else ():
                    _offer(table[typo], number, cost + TYPO_COST)
        return table

    def _column(
        self, letters: str, last: bool = False, typos: bool = False, whole: bool = False
    ) -> _native.SymbolCosts | None:
        """The cost of each syllable for these letters; None if they can be none.

        The `last` letters of the input may be an unfinished syllable. With `whole`, the letters
        are part of a run of whole syllables.
        """
        tables = [(self.complete, 0.0), (self.initials, SPLITTING_COST * whole)]
        if whole and letters not in self.whole:
            tables[0] = self.complete, SPLITTING_COST
        if last:
            tables.append((self._unfinished, EXTENDING_COST * (whole or letters in self.whole)))
        if typos and letters not in self.complete:
            tables += [(self.slips, 0), (self._wrong_keys, 0)]
        costs: dict[int, float] = {}
        for table, extra in tables:
            for number, cost in table.get(letters, {}).items():
                _offer(costs, number, cost + extra)
        return _native.SymbolCosts(len(self.syllables), costs) if costs else None

    def _exact(self, letters: str) -> _native.SymbolCosts | None:
        """Only the syllables that these letters spell in full."""
        if letters not in self.whole:
            return None
        return _native.SymbolCosts(len(self.syllables), self.complete[letters])

    def cuts(self, letters: str) -> Cuts:
        ends: list[list[int]] = [[] for _ in letters]
        for start, each in enumerate(ends):
            end = start + 1
            while end <= len(letters) and (part := letters[start:end]) in self._prefixes:
                if part in self.whole:
                    each.append(end)
                end += 1
        reached = [True] + [False] * len(letters)
        for start, each in enumerate(ends):
            for end in each if reached[start] else ():
                reached[end] = True
        return Cuts(ends, reached, reached[-1])

    @cached_property
    def spellable(self) -> set[str]:
        """All letters that have a column, in any place."""
        return {*self.complete, *self._unfinished, *self.slips, *self._wrong_keys}

    def fewest_syllables(self, letters: str) -> float:
        """How many syllables or initials it takes to spell these letters; infinite if none do."""
        fewest = [0.0]
        for end in range(1, len(letters) + 1):
            starts = range(max(end - LONGEST, 0), end)
            counts = (fewest[start] + 1 for start in starts if self.column(letters[start:end]))
            fewest.append(min(counts, default=math.inf))
        return fewest[-1]

    @cached_property
    def first_letters(self) -> dict[str, _native.SymbolCosts]:
        """For input that is known to be abbreviated: every syllable that starts so is as good."""
        table: Table = defaultdict(dict)
        for number, syllable in enumerate(self.syllables):
            table[syllable[0]][number] = 0
        return {
            key: _native.SymbolCosts(len(self.syllables), costs) for key, costs in table.items()
        }


def _offer(costs: dict[int, float], number: int, cost: float) -> None:
    costs[number] = min(cost, costs.get(number, cost))


def _fuzzy_variants(syllable: str, fuzzy: Collection[str]) -> dict[str, float]:
    variants = {syllable: 0.0}
    for rule in fuzzy:
        pair = rule.split("/")
        for variant, cost in list(variants.items()):
            for said, typed in (pair, pair[::-1]):
                if rules().initial(variant) == said:
                    variants.setdefault(typed + variant.removeprefix(said), cost + FUZZY_COST)
                elif said[0] in "aei" and variant.endswith(said):
                    variants.setdefault(variant.removesuffix(said) + typed, cost + FUZZY_COST)
    return variants
