"""Scoring with an ARPA or KenLM file, in whatever case and with whatever marks it has."""

import math
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import dropwhile
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any, NamedTuple

import regex

from keyfst import files
from keyfst.errors import InputError, needs_extra
from keyfst.lexicon.units import Unit
from keyfst.rescore.protocol import Choice
from keyfst.spatial.parameters import Weights

with needs_extra("rescore"):
    import kenlm

LETTER_COST = 2.0  # <unk> stands for many words, so each letter of one is paid for too.
LONGEST_WORD = 8  # In a script without spaces.
SHORTEST_PART = 2
_TERM = regex.compile(
    r"(?P<unspaced>\p{Ideographic}+)"
    r"|(?P<word>[\w--\p{Ideographic}]+(?:['’][\w--\p{Ideographic}]+)*)"
    r"|(?P<stop>\p{Sentence_Terminal}+|\n)|\S",
    regex.VERSION1,
)


class _Read(NamedTuple):
    cost: float
    state: Any


class NgramScorer:
    weights = Weights(scorer=0.5, first_pass=0.5, beam=10)

    def __init__(self, path: Path) -> None:
        self._path, self.name = path, path.name
        config = kenlm.Config()
        config.show_progress, config.arpa_complain = False, kenlm.ARPALoadComplain.NONE
        try:
            with _plain(path) as plain:
                self._model = kenlm.Model(str(plain), config)
        except OSError as error:
            reason = regex.sub(r"(?s).* threw \w+(?: because `.*?')?\.\s*", "", str(error))
            problem = f"KenLM cannot read it ({' '.join(reason.removesuffix(')').split())})"
            raise InputError(
                f"{problem}; check that it is whole, with tabs between its columns", path
            ) from error
        self._start = kenlm.State()
        self._model.BeginSentenceWrite(self._start)

    def __reduce__(self) -> tuple[type["NgramScorer"], tuple[Path]]:
        return NgramScorer, (self._path,)

    def costs(self, choices: Sequence[Choice]) -> list[list[float]]:
        return [[self._cost(text) for text in choice.texts] for choice in choices]

    def _cost(self, text: str) -> float:
        read = _Read(0, self._start)
        for term in _TERM.finditer(text):
            if term["unspaced"]:
                read = self._unspaced(read, term[0])
            elif term["word"]:
                read = self._word(read, term[0].replace("’", "'"))
            elif term[0] in self._model:
                read = self._after(read, [term[0]])
            if term["stop"]:
                read = _Read(self._after(read, ["</s>"]).cost, self._start)
        return read.cost

    def _word(self, read: _Read, word: str) -> _Read:
        """In its own case if the file has that, unless it opens a sentence; or else the best."""
        if word in self._model and read.state is not self._start:
            return self._after(read, [word])
        casings = dict.fromkeys((word, word.lower(), word.capitalize(), word.upper()))
        forms = [*casings, *(unicodedata.normalize("NFD", casing) for casing in casings)]
        analyses = [[form] for form in forms if form in self._model] or self._in_two_parts(word)
        if not analyses:
            return self._unknown(read, word)
        return min((self._after(read, tokens) for tokens in analyses), key=_by_cost)

    def _in_two_parts(self, word: str) -> list[list[str]]:
        """As `keyfst export` writes a compound."""
        cuts = range(SHORTEST_PART, min(len(word), 64) - SHORTEST_PART + 1)
        pairs = (
            [str(Unit(word[:cut].lower(), 0, 1)), str(Unit(last, 1, 0))]
            for cut in cuts
            for last in (word[cut:], word[cut:].capitalize())
        )
        return [pair for pair in pairs if all(unit in self._model for unit in pair)]

    def _unspaced(self, read: _Read, text: str) -> _Read:
        """The best way to cut `text` into the file's words."""
        reached = [read]
        for end in range(1, len(text) + 1):
            ways = [
                self._after(reached[start], [text[start:end]])
                for start in range(max(end - LONGEST_WORD, 0), end)
                if text[start:end] in self._model
            ]
            reached.append(min(ways or [self._unknown(reached[-1], text[end - 1])], key=_by_cost))
        return reached[-1]

    def _unknown(self, read: _Read, word: str) -> _Read:
        cost, state = self._after(read, ["<unk>"])
        return _Read(cost + LETTER_COST * len(word), state)

    def _after(self, read: _Read, tokens: Sequence[str]) -> _Read:
        cost, state = read
        for token in tokens:
            previous, state = state, kenlm.State()
            cost -= math.log(10) * self._model.BaseScore(previous, token, state)
        return _Read(cost, state)


def _by_cost(read: _Read) -> float:
    return read.cost


@contextmanager
def _plain(path: Path) -> Iterator[Path]:
    """KenLM reads no byte order mark or title, and only the compression that it was built for."""
    with path.open("rb") as file:
        opening = file.read(16)
    if opening.lstrip().startswith((b"mmap lm", b"\\data\\\n")):
        yield path
        return
    lines = (line + b"\n" for _, line in files.read_byte_lines(path))
    with NamedTemporaryFile() as copy:
        copy.writelines(dropwhile(lambda line: line.strip() != b"\\data\\", lines))
        copy.flush()
        yield Path(copy.name)
