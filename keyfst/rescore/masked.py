"""Scoring with a masked model, which sees both sides of a choice.

An option's tokens are all masked, and uncovered from left to right. So the pieces of a long word
cannot give each other away, and all options of one length share their first pass.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from os.path import commonprefix
from pathlib import Path
from typing import Any

from keyfst import files
from keyfst.errors import InputError
from keyfst.rescore.hub import UNKNOWN_TOKEN_COST, Transformer
from keyfst.rescore.protocol import Choice
from keyfst.spatial.parameters import Weights

TOKENS_BEFORE, TOKENS_AFTER = 32, 16
LONGEST_OPTION = 24  # In tokens. Each further one is charged as an unknown token is.

Row = tuple[int, ...]


class MaskedScorer(Transformer):
    weights = Weights(scorer=0.6, first_pass=0.5, beam=5)

    def __init__(self, source: str | Path, loader: Any) -> None:
        super().__init__(source, loader)
        limits = TOKENS_BEFORE, LONGEST_OPTION, TOKENS_AFTER
        self._before, self._longest, self._after = (min(n, self.window // 4) for n in limits)
        self._mask = self.tokenizer.mask_token_id
        if self._mask is None:
            raise InputError("its tokeniser has no mask token; copy the whole checkpoint", source)
        framed = self.tokenizer("a", return_special_tokens_mask=True)
        tokens, special = framed["input_ids"], framed["special_tokens_mask"]
        self._opening = tokens[: special.index(0)]
        self._closing = tokens[len(tokens) - special[::-1].index(0) :]

    def costs(self, choices: Sequence[Choice]) -> list[list[float]]:
        costs = [[0.0] * len(choice.options) for choice in choices]
        # For each row to run: the place and token that are asked about, and whose cost that is.
        asked: defaultdict[Row, list[tuple[int, int, list[float], int]]] = defaultdict(list)
        for choice, totals in zip(choices, costs, strict=True):
            for number, (left, option, right) in enumerate(self._tokens(choice)):
                totals[number] += UNKNOWN_TOKEN_COST * len(option[self._longest :])
                option = option[: self._longest]
                for at, token in enumerate(option):
                    row = (*left, *option[:at], *[self._mask] * (len(option) - at), *right)
                    asked[row].append((len(left) + at, token, totals, number))
        for rows in files.chunked(sorted(asked, key=len), self.batch_tokens, len):
            questions = [(at, question) for at, row in enumerate(rows) for question in asked[row]]
            wanted = [[(at, place, token)] for at, (place, token, _, _) in questions]
            answers = self.summed_costs(wanted, **self.padded(rows))
            for (_, (_, _, totals, number)), cost in zip(questions, answers, strict=True):
                totals[number] += cost
        return costs

    def _tokens(self, choice: Choice) -> Iterator[tuple[list[int], list[int], list[int]]]:
        """For each option: the tokens before it, its own, and those after it."""
        through = [choice.before + option for option in choice.options]
        before, *rows = self.encode([choice.before.rstrip(), *through, *choice.texts])
        for opening, whole in zip(rows[: len(through)], rows[len(through) :], strict=True):
            start, end = len(commonprefix([before, whole])), len(opening)
            yield (
                [*self._opening, *whole[:start][-self._before :]],
                whole[start:end] or [self.tokenizer.unk_token_id or self._mask],
                [*whole[end:][: self._after], *self._closing],
            )
