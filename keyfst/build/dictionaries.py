"""Spelling dictionaries: Hunspell's, or plain lists of right words."""

import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from keyfst import files
from keyfst.errors import InputError, needs_extra
from keyfst.lm_build.word_lists import read_word_list


def right_words(paths: Iterable[files.StrPath]) -> set[str]:
    """Every form that any of the dictionaries spells out, in its own case."""
    return {
        word
        for path in map(Path, paths)
        for word in (_hunspell_words(path) if path.suffix == ".dic" else read_word_list(path))
    }


def _hunspell_words(path: Path) -> Iterator[str]:
    """Hunspell's rules for compounds are left out: they pass many typos, such as des+vær+e."""
    with needs_extra("build"):
        from spylls.hunspell import Dictionary

    if not path.with_suffix(".aff").is_file():
        raise InputError(f"put {path.stem}.aff beside it, or give a list of words", path)
    try:
        dictionary = Dictionary.from_files(str(path.absolute().with_suffix("")))
    except (ValueError, LookupError, TypeError) as error:
        cure = "give a Hunspell .dic file with its .aff beside it, or a list of words"
        raise InputError(f"cannot read this dictionary ({error}); {cure}", path) from error
    rules = dictionary.aff
    bound = {rules.NEEDAFFIX, rules.ONLYINCOMPOUND}
    for entry in dictionary.dic.words:
        if entry.flags.isdisjoint((rules.FORBIDDENWORD, rules.ONLYINCOMPOUND)):
            for form, flags in _forms(entry.stem, entry.flags, rules):
                if bound.isdisjoint(flags):
                    yield unicodedata.normalize("NFKC", form)  # The Dutch one writes ij as ĳ.


def _forms(stem: str, flags: set[str], rules: Any) -> list[tuple[str, set[str]]]:
    """A stem with up to two suffixes and a prefix, each form with its last affix's flags."""
    once = _suffixed(stem, flags, rules)
    forms = [(stem, flags), *once, *(again for form in once for again in _suffixed(*form, rules))]
    return forms + [
        (prefix.add + form.removeprefix(prefix.strip), prefix.flags | (later - flags))
        for flag in flags
        for prefix in rules.PFX.get(flag, ())
        if prefix.cond_regexp.search(stem)
        for form, later in (forms if prefix.crossproduct else forms[:1])
    ]


def _suffixed(stem: str, flags: set[str], rules: Any) -> list[tuple[str, set[str]]]:
    return [
        (stem.removesuffix(suffix.strip) + suffix.add, suffix.flags)
        for flag in flags
        for suffix in rules.SFX.get(flag, ())
        if stem.endswith(suffix.strip) and suffix.cond_regexp.search(stem)
    ]
