"""How a system does on compounds."""

from collections import Counter
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, field
from itertools import groupby

from rapidfuzz.distance import Levenshtein

from keyfst.evaluation.error_rates import plain_words, without_added_stop


def stretches(wanted: list[str], got: list[str]) -> Iterator[tuple[bool, slice, slice]]:
    """Alternating stretches of right and wrong words: whether right, and where on each side."""
    for equal, group in groupby(Levenshtein.opcodes(wanted, got), lambda op: op.tag == "equal"):
        ops = list(group)
        yield (
            equal,
            slice(ops[0].src_start, ops[-1].src_end),
            slice(ops[0].dest_start, ops[-1].dest_end),
        )


def is_split(word: str, others: list[str]) -> bool:
    """Whether several neighbours among `others` spell `word`."""
    return any(
        "".join(others[start:end]) == word
        for start in range(len(others))
        for end in range(start + 2, min(start + 5, len(others)) + 1)
    )


@dataclass
class CompoundTally:
    """Counts reference words, and the wrong ones, as unseen compounds, seen ones and others."""

    is_compound: Callable[[str], bool]
    seen: Container[str]  # The training text's words, in lower case.
    words: Counter[str] = field(default_factory=Counter)
    errors: Counter[str] = field(default_factory=Counter)

    def add(self, reference: str, hypothesis: str) -> None:
        wanted, got = plain_words(reference), plain_words(without_added_stop(reference, hypothesis))
        for right, here, there in stretches(wanted, got):
            for word in wanted[here]:
                kind = "other"
                if "-" not in word and self.is_compound(word):
                    kind = "seen" if word in self.seen else "unseen"
                self.words[kind] += 1
                self.errors[kind] += not right
            if not right:
                self.errors["splits"] += sum(is_split(word, got[there]) for word in wanted[here])
                self.errors["joins"] += sum(is_split(word, wanted[here]) for word in got[there])
