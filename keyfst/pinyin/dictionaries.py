"""Pinyin dictionaries in libime's and Rime's text forms."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import islice, product
from pathlib import Path
from typing import NamedTuple

import msgspec

from keyfst import files
from keyfst.errors import InputError
from keyfst.pinyin.rules import is_han, toneless

Reading = tuple[str, ...]
Shares = dict[Reading, float]

LEAST_SHARE = 1e-4  # Of a reading with a weight of 0, which can still be typed.
# As in Rime, an entry without a code gets its characters' readings, but for the rare ones.
LEAST_DERIVED_SHARE, MAX_DERIVED = 0.05, 32
MAX_TITLE_ROWS = 10

_COLUMNS = ("text", "code", "weight")
_CODE = re.compile(r"[a-z]+[0-5]?(?:[' ]+[a-z]+[0-5]?)*")
_LOOSE_ROW = re.compile(r"(\S+)(?:\s+([^\W\d].*?))?(?:\s+([-.\d]\S*))?")
_AS_SPACES = str.maketrans('";,\xa0', "    ")  # As a spreadsheet may have saved it.
_CURE = "write `word pin'yin log10-weight` (libime), or `word<TAB>pin yin<TAB>weight` (Rime)"


class _Header(msgspec.Struct):
    columns: list[str] | None = None
    import_tables: list[str] | None = None


class _Entry(NamedTuple):
    word: str
    reading: Reading  # Empty if the entry has no code.
    weight: float | None
    is_percentage: bool


def read_dictionary(path: files.StrPath) -> dict[str, Shares]:
    """For each word, the probability of each of its readings; none, if the file does not say."""
    entries = list(_entries(path, set()))
    if not entries:
        raise InputError(f"no entries found; {_CURE}", path)
    # libime's weights are logarithms, and Rime's are counts. Zeros alone mean the same in both.
    logarithms = any(entry.weight and entry.weight < 0 for entry in entries)
    by_word = defaultdict(list)
    for entry in entries:
        by_word[entry.word].append(entry)
    coded = {
        word: _shares([entry for entry in found if entry.reading], logarithms)
        for word, found in by_word.items()
    }
    return {word: shares or _derived(word, coded) for word, shares in coded.items()}


def normalised(weights: Mapping[Reading, float]) -> Shares:
    total = sum(weights.values())
    return {reading: weight / total for reading, weight in weights.items()}


def _shares(entries: list[_Entry], logarithms: bool) -> Shares:
    weights = {entry.reading: entry.weight or 0 for entry in entries}
    most = max(weights.values(), default=0)
    if logarithms:
        return normalised({r: 10 ** max(weight - most, -6) for r, weight in weights.items()})
    if any(entry.is_percentage for entry in entries):
        unweighted = [entry.reading for entry in entries if entry.weight is None]
        rest = 100 - sum(weights.values())
        weights |= {reading: rest / len(unweighted) for reading in unweighted}
    least = LEAST_SHARE * (most or 1)
    return normalised({reading: max(weight, least) for reading, weight in weights.items()})


def _derived(word: str, coded: Mapping[str, Shares]) -> Shares:
    choices = (
        [(r, share) for r, share in coded.get(c, {}).items() if share >= LEAST_DERIVED_SHARE]
        for c in word
    )
    weights = {}
    for chosen in islice(product(*choices), MAX_DERIVED):
        readings, shares = zip(*chosen, strict=True)
        weights[sum(readings, ())] = max(math.prod(shares), LEAST_SHARE)
    return normalised(weights)


def _entries(path: files.StrPath, visited: set[Path]) -> Iterator[_Entry]:
    """A file's entries, and those of the tables that it imports."""
    visited.add(Path(path).resolve())
    header, rows = _split_header(path)
    for at, (number, row) in enumerate(rows):
        if at < MAX_TITLE_ROWS and header is None and all(r.isascii() for _, r in rows[: at + 1]):
            continue  # A title, or the columns' names.
        if not (entry := _entry(row, header)) or (header and (entry.weight or 0) < 0):
            raise InputError(f"cannot read {row[:60]!r}; {_CURE}", path, number)
        yield entry
    for name in (header and header.import_tables) or ():
        table = Path(path).parent / f"{name}.dict.yaml"
        if not table.is_file():
            problem = f"imports {name!r}, but there is no {table}; put it there, or drop the import"
            raise InputError(problem, path)
        if table.resolve() not in visited:
            yield from _entries(table, visited)


def _split_header(path: files.StrPath) -> tuple[_Header | None, list[tuple[int, str]]]:
    """Rime's YAML header, if there is one, and the numbered rows after it."""
    rows = [
        (number, line.rstrip())
        for number, line in files.read_lines(path)
        if line.translate(_AS_SPACES).strip()[:1] not in ("", "#")
    ]
    lines = [line.strip() for _, line in rows]
    if "..." not in lines:
        if "---" in lines[:MAX_TITLE_ROWS]:
            raise InputError("its header never ends; close it with a line of three dots", path)
        return None, rows
    end = lines.index("...")
    start = lines.index("---") + 1 if "---" in lines[:end] else 0
    try:
        text = "\n".join(line for _, line in rows[start:end])
        return msgspec.yaml.decode(text, type=_Header | None) or _Header(), rows[end + 1 :]
    except msgspec.DecodeError as error:
        raise InputError(f"cannot read its header ({error}); mend the YAML", path) from None


def _entry(row: str, header: _Header | None) -> _Entry | None:
    if header and (header.columns or "\t" in row):
        cells = dict(zip(header.columns or _COLUMNS, row.split("\t"), strict=False))
        word, code, weight = (cells.get(name, "").strip() for name in _COLUMNS)
    elif loose := _LOOSE_ROW.fullmatch(row.translate(_AS_SPACES).strip()):
        word, code, weight = loose.groups("")
    else:
        return None
    code = re.sub("(?<=[ln])ue", "ve", toneless(code))
    try:
        value = float(weight.removesuffix("%")) if weight else None
    except ValueError:
        return None
    readable = _CODE.fullmatch(code) if code else header or is_han(word)
    if not (word and readable and math.isfinite(value or 0)):
        return None
    return _Entry(word, tuple(re.findall("[a-z]+", code)), value, weight.endswith("%"))
