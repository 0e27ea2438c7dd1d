"""Making a test set from documents, by the recipe of the paper's WD set."""

import random
import re
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path

from keyfst import files
from keyfst.pinyin import readings
from keyfst.pinyin.cases import Case
from keyfst.pinyin.words import cut

# In words.
CONTEXTS = {"0-3": (0, 3), "4-9": (4, 9), "10+": (10, 60)}
TARGETS = {"1-3": (1, 3), "4-9": (4, 9), "10+": (10, 25)}
_SENTENCES = re.compile(r"[^。！？!?]+[。！？!?]*")


def make_cases(documents: Sequence[files.StrPath], per_cell: int, seed: int = 0) -> Iterator[Case]:
    """Up to `per_cell` cases for each pair of lengths in each file, which is a domain.

    A context opens its sentence, a target is unbroken Chinese, and no sentence is used twice.
    """
    for path in documents:
        domain = Path(path).name.partition(".")[0]
        chance = random.Random(f"{seed} {domain}")
        sentences = list(
            dict.fromkeys(
                s.strip() for _, line in files.read_lines(path) for s in _SENTENCES.findall(line)
            )
        )
        chance.shuffle(sentences)
        # Long sentences are scarce, so the cells that need them choose first.
        counts = dict.fromkeys(product(reversed(CONTEXTS), reversed(TARGETS)), 0)
        for sentence in files.progress(sentences, "sentences"):
            open_cells = sorted(
                (cell for cell in counts if counts[cell] < per_cell), key=counts.__getitem__
            )
            if not open_cells:
                break
            words = cut(sentence, guess_new_words=True)
            for cell in open_cells:
                if spans := _spans(words, CONTEXTS[cell[0]], TARGETS[cell[1]]):
                    start, end = chance.choice(spans)
                    yield Case(
                        id=f"{domain}-c{cell[0]}-t{cell[1]}-{counts[cell]}",
                        context="".join(words[:start]),
                        pinyin=" ".join(
                            s for word in words[start:end] for s in readings.reading(word) or ()
                        ),
                        text="".join(words[start:end]),
                        domain=domain,
                        context_len=cell[0],
                        target_len=cell[1],
                    )
                    counts[cell] += 1
                    break


def _spans(
    words: Sequence[str], context: tuple[int, int], target: tuple[int, int]
) -> list[tuple[int, int]]:
    readable = [readings.reading(word) is not None for word in words[: context[1] + target[1]]]
    return [
        (start, end)
        for start in range(context[0], context[1] + 1)
        for end in range(start + target[0], min(start + target[1], len(readable)) + 1)
        if all(readable[start:end])
    ]
