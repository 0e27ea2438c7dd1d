"""The ARPA text format for back-off models."""

import math
import re
import warnings
from array import array
from collections.abc import Sequence
from typing import IO

import numpy as np

from keyfst import files
from keyfst.arrays import Array
from keyfst.errors import InputError
from keyfst.lm_build.ngrams import BEGIN, END, NEVER, UNKNOWN, Ngrams

MAX_ORDER = 5
NATS = -math.log(10)  # For each unit of log10 probability.
RESERVED = ("<s>", "</s>", "<unk>")
_RESERVED_IN_CAPITALS = {token.upper(): token for token in RESERVED}
_IRSTLM = ("iARPA", "qARPA", "blmt", "Qblmt")  # Intermediate, quantised and binary.
_DECLARATION = re.compile(r"ngram\s+(\d+)\s*=\s*(\d+)")
_HEADING = re.compile(r"\\(\d+)-grams:")
_LINES_AT_ONCE = 100_000
_FIELDS = re.compile(r"[^ \t]+")


def write_arpa(ngrams: Ngrams, tokens: Sequence[str], file: IO[str]) -> None:
    orders = list(ngrams.orders())
    file.write("\\data\\\n")
    for order, rows in enumerate(orders, 1):
        file.write(f"ngram {order}={rows.stop - rows.start}\n")
    last_words = np.array(tokens, object)
    words = last_words + " "
    for order, rows in enumerate(orders, 1):
        file.write(f"\n\\{order}-grams:\n")
        for first in range(rows.start, rows.stop, _LINES_AT_ONCE):
            chunk = np.arange(first, min(first + _LINES_AT_ONCE, rows.stop))
            columns, history = [last_words[ngrams.token[chunk]]], chunk
            for _ in range(order - 1):
                history = ngrams.parent[history]
                columns.insert(0, words[ngrams.token[history]])
            costs = _numbers(ngrams.cost[chunk], "{:.9g}\t")
            backoffs = _numbers(ngrams.backoff[chunk], "\t{:.9g}\n")
            backoffs[ngrams.backoff[chunk] == 0] = "\n"
            file.write("".join(np.column_stack([costs, *columns, backoffs]).ravel().tolist()))
    file.write("\n\\end\\\n")


def _numbers(costs: Array, form: str) -> Array:
    """As texts of log10 probabilities. A model's costs are quantised, so few of them differ."""
    distinct, which = np.unique(costs, return_inverse=True)
    return np.array(list(map(form.format, (distinct / NATS).tolist())), object)[which]


def read_arpa(path: files.StrPath) -> tuple[Ngrams, list[str]]:
    """The model and its tokens."""
    sections, tokens = _read_sections(path)
    ngrams = _unigram_model(sections[0], len(tokens), path)
    sections = [section for section in sections[1:] if len(section)]
    for length in range(2, max((section.shape[1] - 1 for section in sections), default=0)):
        ngrams = _extended(ngrams, sections, length)
    return ngrams, tokens


def _read_sections(path: files.StrPath) -> tuple[list[Array], list[str]]:
    """For each order, a row for each n-gram: its tokens, its cost and its back-off cost."""
    index = {token: number for number, token in enumerate(RESERVED)}
    declared: dict[int, int] = {}
    sections = [array("d") for _ in range(MAX_ORDER)]
    order, started, ended, number = 0, False, False, 0
    for number, line in files.progress(files.read_lines(path), "lines"):
        fields = _FIELDS.findall(line)
        if not fields:
            continue
        if not started:
            if fields[0] in _IRSTLM:
                problem = f"this is IRSTLM's {fields[0]} format, whose numbers are not ARPA's"
                cure = "convert it with `compile-lm --text=yes FILE lm.arpa`"
                raise InputError(f"{problem}; {cure}", path, number)
            started = fields[0].lower() == "\\data\\"
        elif fields[0].lower() == "\\end\\":
            ended = True
            break
        elif fields[0][0] == "\\" and (heading := _HEADING.match(fields[0].lower())):
            order = int(heading[1])
            if not 1 <= order <= MAX_ORDER:
                problem = f"order {order} is not supported; use orders 1 to {MAX_ORDER}"
                raise InputError(problem, path, number)
        elif order == 0 and (declaration := _DECLARATION.search(line.lower())):
            declared[int(declaration[1])] = int(declaration[2])
        else:
            try:
                sections[order - 1].extend(_parse(fields, order, index))
            except KeyError as error:
                problem = f"{error} is not among the 1-grams; add it there, or drop this line"
                raise InputError(problem, path, number) from None
            except ValueError:
                problem = (
                    f"cannot read {line[:60]!r}; a {order}-gram's line holds a log10 probability "
                    "of at most 0, the words, and perhaps a back-off weight"
                )
                raise InputError(problem, path, number) from None
    if not started:
        raise InputError("there is no \\data\\ line; give a model in ARPA text format", path)
    if not ended:
        raise InputError("the file ends before \\end\\; copy or export it again", path, number)
    tables = [np.array(rows).reshape(-1, order + 2) for order, rows in enumerate(sections, 1)]
    for order, table in enumerate(tables, 1):
        if declared.get(order, 0) != len(table):
            problem = (
                f"the header promises {declared.get(order, 0)} {order}-grams but the file holds "
                f"{len(table)}; export it again"
            )
            raise InputError(problem, path, number)
    return tables, list(index)


def _parse(fields: list[str], order: int, index: dict[str, int]) -> list[float]:
    cost = min(float(fields[0]) * NATS, NEVER)
    backoff = min(float(fields[-1]) * NATS, NEVER) if len(fields) == order + 2 else 0.0
    if not (order > 0 < len(fields) - order <= 2 and cost > -1e-4 and math.isfinite(backoff)):
        raise ValueError
    words = [_RESERVED_IN_CAPITALS.get(word, word) for word in fields[1 : order + 1]]
    if order == 1:
        index.setdefault(words[0], len(index))
    return [*map(index.__getitem__, words), cost, backoff]


def _unigram_model(rows: Array, size: int, path: files.StrPath) -> Ngrams:
    if not len(rows):
        raise InputError("the model has no 1-grams; export it again", path)
    cost, backoff = np.full(size + 1, np.nan), np.zeros(size + 1)
    at = rows[:, 0].astype(int) + 1
    cost[0], cost[at], backoff[at] = 0, rows[:, 1], rows[:, 2]
    if np.isnan(cost[[BEGIN + 1, END + 1]]).any():
        warnings.warn(f"{path} lacks <s> or </s>; sentences start and end freely", stacklevel=2)
    rarest = rows[rows[:, 1] < NEVER, 1].max(initial=0)
    for token, default in ((BEGIN, NEVER), (END, 0), (UNKNOWN, rarest + 5)):
        if np.isnan(cost[token + 1]):
            cost[token + 1] = default
    tokens = np.arange(-1, size, dtype=np.int32).clip(min=0)
    return Ngrams(np.zeros(size + 1, np.int32), tokens, cost, backoff)


def _extended(ngrams: Ngrams, sections: list[Array], length: int) -> Ngrams:
    """Add the n-grams of one length, and any history of that length that a pruner left out."""
    own = next((s for s in sections if s.shape[1] == length + 2), np.empty((0, length + 2)))
    longer = [section[:, :length] for section in sections if section.shape[1] > length + 2]
    tokens = np.concatenate([own[:, :length], *longer]).astype(np.int32)
    parent = np.zeros(len(tokens), np.int64)
    for column in tokens.T[:-1]:
        parent = ngrams.find(parent, column)
    _, first = np.unique(parent * ngrams.vocabulary_size + tokens[:, -1], return_index=True)
    parent, token, listed = parent[first], tokens[first, -1], first < len(own)
    cost, backoff = np.zeros(len(first)), np.zeros(len(first))
    cost[listed], backoff[listed] = own[first[listed], -2:].T
    cost[~listed] = ngrams.score(parent[~listed], token[~listed])
    return Ngrams(
        np.concatenate([ngrams.parent, parent.astype(np.int32)]),
        np.concatenate([ngrams.token, token]),
        np.concatenate([ngrams.cost, cost]),
        np.concatenate([ngrams.backoff, backoff * bool(longer)]),
    )
