"""Spelling dictionaries: Hunspell's, or plain lists of right words."""

import re
import unicodedata
import warnings
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from keyfst import files
from keyfst.errors import InputError, needs_extra
from keyfst.language import Language
from keyfst.lm_build.word_lists import is_hunspell, read_word_list

# Some languages' affixes spell out billions of forms. Each entry has its share of this many, and
# what those before it left unused, up to the most that one may have.
ALL_FORMS, MOST_FORMS = 20_000_000, 5000

Form = tuple[str, set[str]]  # With its last affix's flags.


class Family(NamedTuple):
    """An entry's forms, those with the fewest affixes first."""

    forms: list[str]
    suggested: bool


def right_words(paths: Iterable[files.StrPath], language: Language) -> set[str]:
    """Every form that any of the dictionaries spells out, in its own case."""
    words: set[str] = set()
    for path in paths:
        if is_hunspell(path):
            words.update(w for family in Hunspell(path, language).families() for w in family.forms)
        else:
            words.update(read_word_list(path))
    return words


class Hunspell:
    """Its rules for compounds are left out: they pass many typos, such as des+vær+e."""

    def __init__(self, path: files.StrPath, language: Language) -> None:
        self.path = Path(path)
        dictionary = _read(self.path)
        self._rules, self._entries = dictionary.aff, dictionary.dic.words
        self._bound = {self._rules.NEEDAFFIX, self._rules.ONLYINCOMPOUND}
        # The lexicon joins elided words by itself.
        self._elided = tuple(w[:-1] + mark for w in language.elisions.split() for mark in "'’")

    def families(self) -> Iterator[Family]:
        rules, entries = self._rules, self._entries
        forbidden = {entry.stem for entry in entries if rules.FORBIDDENWORD in entry.flags}
        unused = cut_short = 0
        for entry in entries:
            if entry.flags.isdisjoint((rules.FORBIDDENWORD, rules.ONLYINCOMPOUND)):
                unused += ALL_FORMS // len(entries) + 1
                all_forms = self._forms(entry.stem, entry.flags)
                forms = list(islice(all_forms, min(unused, MOST_FORMS)))
                unused, cut_short = unused - len(forms), cut_short + any(all_forms)
                words = [word for word in self._words(forms) if word not in forbidden]
                yield Family(words, suggested=rules.NOSUGGEST not in entry.flags)
        if cut_short:
            problem = f"{cut_short:,} entries have too many forms; only the simplest are read"
            warnings.warn(f"{self.path}: {problem}", stacklevel=2)

    def _words(self, forms: list[Form]) -> list[str]:
        """The Dutch dictionary writes ij as ĳ."""
        whole = (form for form, flags in forms if self._bound.isdisjoint(flags))
        return [unicodedata.normalize("NFKC", form).replace("’", "'") for form in whole]

    def _forms(self, stem: str, flags: set[str]) -> Iterator[Form]:
        """A stem with up to two suffixes and a prefix."""
        forms = [(stem, flags), *self._suffixed(stem, flags)]
        yield from forms
        for once in forms[1:]:
            forms += (again := self._suffixed(*once))
            yield from again
        for flag in sorted(flags):
            for prefix in self._rules.PFX.get(flag, ()):
                if prefix.cond_regexp.search(stem) and not prefix.add.lower().startswith(
                    self._elided
                ):
                    for form, later in forms if prefix.crossproduct else forms[:1]:
                        text = prefix.add + form.removeprefix(prefix.strip)
                        yield text, prefix.flags | (later - flags)

    def _suffixed(self, stem: str, flags: set[str]) -> list[Form]:
        return [
            (stem.removesuffix(suffix.strip) + suffix.add, suffix.flags)
            for flag in sorted(flags)
            for suffix in self._rules.SFX.get(flag, ())
            if stem.endswith(suffix.strip) and suffix.cond_regexp.search(stem)
        ]


def _read(path: Path) -> Any:
    with needs_extra("build"):
        from spylls.hunspell.dictionary import Dictionary

    if not path.with_suffix(".aff").is_file():
        raise InputError(f"put {path.stem}.aff beside it, or give a list of words", path)
    try:
        return Dictionary.from_files(str(path.absolute().with_suffix("")))
    except (ValueError, LookupError, TypeError, re.error) as error:
        cure = "give a Hunspell .dic file with its .aff beside it, or a list of words"
        raise InputError(f"cannot read this dictionary ({error}); {cure}", path) from error
