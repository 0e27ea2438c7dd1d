"""Pinyin dictionaries in libime's and Rime's text forms."""

import math
import re
from collections import defaultdict

from keyfst import files
from keyfst.errors import InputError
from keyfst.logs.tables import MAX_TITLE_ROWS

Reading = tuple[str, ...]
_ENTRY = re.compile(
    r"(\S+)\s+([a-zü]+(?:[' ][a-zü]+)*)(?:\s+(-?[\d.]+(?:e[-+]?\d+)?)(%?))?\s*", re.IGNORECASE
)
_AS_SPACES = str.maketrans('";,\xa0', "    ")  # As a spreadsheet may have saved it.
_CURE = "write `word pin'yin log10-weight` (libime), or `word<TAB>pin yin<TAB>weight` (Rime)"


def read_dictionary(path: files.StrPath) -> dict[str, dict[Reading, float]]:
    """For each word, the probability of each of its readings."""
    words: defaultdict[str, dict[Reading, float]] = defaultdict(dict)
    in_header = False
    for number, line in files.read_lines(path):
        line = line.translate(_AS_SPACES).strip()
        if line in ("---", "..."):  # Rime's YAML header.
            in_header = line == "---"
        elif line and not in_header and not line.startswith("#"):
            if not words and number <= MAX_TITLE_ROWS and line.isascii():
                continue
            entry = _ENTRY.fullmatch(line)
            try:
                weight = float(entry[3] or 0) if entry else math.nan
            except ValueError:
                weight = math.nan
            if entry is None or not math.isfinite(weight):
                raise InputError(f"cannot read {line[:60]!r}; {_CURE}", path, number)
            spelled = re.sub("(?<=[ln])ue", "ve", entry[2].lower().replace("ü", "v"))
            is_logarithm = weight < 0 or (weight == 0 and not entry[4])
            words[entry[1]][tuple(re.split("[' ]", spelled))] = max(
                10**weight if is_logarithm else weight, 1e-6
            )
    if not words:
        raise InputError(f"no entries found; {_CURE}", path)
    return {
        word: {r: w / sum(found.values()) for r, w in found.items()}
        for word, found in words.items()
    }
