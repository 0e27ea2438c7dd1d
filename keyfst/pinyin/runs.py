"""Cutting typed text into runs of letters, numbers, addresses, white space and marks."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

from keyfst.errors import InputError
from keyfst.pinyin.graph import MAX_CHARACTERS
from keyfst.pinyin.rules import rules

_LETTER = "[A-Za-zÀ-ÖØ-öø-įḾḿǍ-ǜǸǹĲ-ž]"
_LINK_START = r"(?i:(?:https?|ftps?|file)://|www\.)"
_LINK_REST = r"[\w.:/?#@%&=+~*$-]*[\w/=#]"
_NAME = r"\w[\w+-]{0,63}+"
_STOPS, _PAUSES = frozenset(".?!。？！"), frozenset(".,;:，；：、")
_INNER_STOP = re.compile(f"(?s)[{''.join(sorted(_STOPS))}].")
_ADDRESS_MARK = re.compile(r"(?s)[./\\_'’].")


@cache
def _pattern(semicolon_is_key: bool, addresses: bool) -> re.Pattern[str]:
    endings = "|".join(rules().address_endings.split())
    contractions = "|".join(rules().contractions.replace("'", "['’]").split())
    kinds = (
        _LINK_START + _LINK_REST,
        rf"{_NAME}(?:\.{_NAME}){{0,8}}@{_NAME}(?:\.{_NAME})+",
        # Pinyin may run straight into a link.
        rf"(?![a-z]{{1,64}}?{_LINK_START})(?:{_NAME}\.){{1,8}}"
        rf"(?:(?i:{endings})\b|[a-z]+(?=/))(?:[:/]{_LINK_REST})?",
        r"(?<!\w)(?:[A-Z]:\\|[~.]{0,2}/(?=[a-z.]+/)|~/)[\w./\\-]*[\w/]",
        r"[A-Za-z]\w{0,63}_\w+",
        rf"(?i:{contractions})\b",
    )
    letter = f"{_LETTER};?" if semicolon_is_key else _LETTER
    if addresses:
        letter = f"(?!{_LINK_START}){letter}"
    return re.compile(
        f"(?P<address>(?a:{'|'.join(kinds)}))|" * addresses
        + f"(?P<letters>(?:{letter})+|{_LETTER})"
        + r"|(?P<number>\d+(?:[.,:]\d+)*)|(?P<space>\s+)|\.{3}|.",
        re.DOTALL,
    )


def runs(text: str, semicolon_is_key: bool = False) -> Iterator[re.Match[str]]:
    """`lastgroup` names each run's kind, and is None for a mark."""
    # Most input has no address, and the larger pattern takes a while to compile.
    addresses = bool(_ADDRESS_MARK.search(text))
    return _pattern(semicolon_is_key, addresses).finditer(text)


def stretches(text: str, semicolon_is_key: bool = False) -> list[str]:
    """`text` by sentences. One that is too long to search is cut at its marks, or else spaces."""
    if len(text) <= MAX_CHARACTERS and not _INNER_STOP.search(text):
        return [text]
    cuts, pause, space, stopped = [0], 0, 0, False
    for run in runs(text, semicolon_is_key):
        if stopped and run.lastgroup in ("letters", "number", "address"):
            # Without a space, a point may be part of a name.
            cuts += [run.start()] * (text[run.start() - 1] != ".")
            stopped = False
        while run.end() - cuts[-1] > MAX_CHARACTERS:
            if max(pause, space) <= cuts[-1]:
                problem = f"the input goes on for over {MAX_CHARACTERS:,} characters unbroken"
                raise InputError(f"{problem}; add marks or spaces")
            cuts.append(pause if pause > cuts[-1] else space)
        stopped |= run[0] in _STOPS
        pause = run.end() if run[0] in _PAUSES else pause
        space = run.end() if run.lastgroup == "space" else space
    return [text[start:end] for start, end in pairwise([*cuts, len(text)])]
