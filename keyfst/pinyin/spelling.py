"""Which syllables a run of letters may stand for, and at what cost."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property, lru_cache

from keyfst._native import SymbolCosts
from keyfst.errors import InputError
from keyfst.pinyin.rules import rules

# In nats, above an exact and complete syllable.
INITIAL_COST, FUZZY_COST = 1.0, 4.0

_VOWELS = frozenset("aeiouv")

Table = dict[str, dict[int, float]]  # By spelling: each syllable's number, and its cost.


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
        self.exact = lru_cache(1 << 12)(self._exact)
        self.partial = lru_cache(1 << 12)(self._partial)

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

    def _exact(self, letters: str) -> SymbolCosts | None:
        """The syllables that these letters spell in full."""
        return SymbolCosts(self.complete[letters]) if letters in self.whole else None

    def _partial(self, letters: str) -> SymbolCosts | None:
        """For letters that are no whole syllable: those that they are the initial of, or m or n."""
        costs = self.initials.get(letters, {}) | self.complete.get(letters, {})
        return SymbolCosts(costs) if costs else None

    @cached_property
    def first_letters(self) -> dict[str, SymbolCosts]:
        """For input that is known to be abbreviated: every syllable that starts so is as good."""
        table: Table = defaultdict(dict)
        for number, syllable in enumerate(self.syllables):
            table[syllable[0]][number] = 0
        return {key: SymbolCosts(costs) for key, costs in table.items()}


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
