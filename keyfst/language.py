"""What differs between languages. Each is a TOML file in data/languages."""

import unicodedata
from itertools import compress
from pathlib import Path
from typing import Annotated

import msgspec

from keyfst import files
from keyfst.errors import InputError

_TEXT_RULES = """title capitals letter_words abbreviations ordinal_dots quotes clitics endings
inflections"""


class Link(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """How a word changes when another follows it in a compound."""

    add: str = ""
    drop: str = ""
    double: bool = False  # The last consonant, before `add`: Dutch zon, zonne.
    shorten: bool = False  # The last long vowel, before `add`: Dutch schaap, schapen.

    def __str__(self) -> str:
        changes = ("double ", "shorten ", f"-{self.drop}", f"+{self.add}")
        return "".join(compress(changes, (self.double, self.shorten, self.drop, self.add)))

    def apply(self, word: str) -> str | None:
        """The linked form of `word`, or None if this link does not fit it."""
        if not word.endswith(self.drop):
            return None
        stem = word.removesuffix(self.drop)
        if self.double:
            stem += stem[-1:]
        if self.shorten:
            if len(stem) < 4 or stem[-3] != stem[-2]:
                return None
            stem = stem[:-2] + stem[-1]
        return stem + self.add


class Compounding(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    links: tuple[Link, ...] = ()
    particles: str = ""  # First parts that are too short or too common to be found otherwise.
    short_words: str = ""  # Words of two letters that can be parts.
    word_like_suffixes: str = ""  # Last parts, though rare or absent as words.
    prefixes: str = ""  # These and the suffixes derive words; they are never parts.
    suffixes: str = ""
    function_words: str = ""  # Never parts, unless they are listed as particles.
    hyphenated_seams: str = ""  # Pairs of letters that take a hyphen where two parts meet.
    no_triple_letters: bool = False  # Swedish klass and skillnad make klasskillnad.
    threshold: float = 0.0  # Higher values split less.


class Language(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Lists are strings, with spaces between their items.

    A model holds only the rules that differ from these defaults, so none of them may ever change.
    """

    name: str
    title: str = ""  # What its speakers call it.
    layout: str | tuple[str, ...] = "qwerty"  # A name, a file, or its rows.
    spaced: bool = True
    capital_nouns: bool = False
    capital_digraphs: tuple[str, ...] = ()
    capitals: dict[str, str] = {}  # Where upper case is not Unicode's usual one.
    letter_words: str = ""  # Capital letters that are words.
    abbreviations: str = ""  # Their dot ends no sentence.
    ordinal_dots: bool = False  # Nor does the dot after a small number.
    quotes: Annotated[str, msgspec.Meta(pattern=r"^\s*(\S\S(\s+|$))*$")] = ""  # In pairs.
    spaced_marks: str = ""  # Set apart from their word by a space.
    elisions: Annotated[str, msgspec.Meta(pattern=r"^\s*([^\s'’]+'(\s+|$))*$")] = ""  # As l'.
    elided_before: str = ""  # The letters that they join, without accents; by default any.
    clitics: str = ""  # Words that start with an apostrophe, and pass a sentence's capital on.
    endings: str = ""  # Those of them that rather end a word which they follow.
    context_marks: str = ""  # Marks that the language model learns from.
    spellings: dict[str, str] = {}  # Other keys that may be typed for a letter.
    base_keys: dict[str, str] = {}  # Where dropping the accent does not find the key.
    slurs: str = ""  # Never offered, alone or as parts. Typed exactly, they still survive.
    offensive: str = ""  # Never offered alone, and never corrected. Word lists add theirs.
    vowels: str = ""  # Without accents.
    informal_words: str = ""  # Right as they stand, whatever a dictionary says.
    measures: str = ""  # The same, and expected after a number.
    respellings: dict[str, str] = {}  # Mistakes that a dictionary passes, with what they mean.
    confusions: dict[str, str] = {}  # Right words that people write for others: context decides.
    inflections: str = ""  # Endings. A blocked word is blocked with them too.
    compounding: Compounding | None = None

    @classmethod
    def load(cls, name: files.StrPath) -> "Language":
        """A bundled language, or one from a file. That has its namesake's capitals by default."""
        path = files.find(name, "languages", ".toml")
        try:
            language = msgspec.toml.decode(files.read_text(path), type=cls)
        except msgspec.DecodeError as error:
            raise InputError(f"{error}; see docs/languages.md for the format", path) from error
        capitals = language.capitals
        if not capitals and (namesake := _bundled(language.name)) and namesake != path:
            capitals = cls.load(namesake).capitals
        layout = _beside(path, language.layout)
        return msgspec.structs.replace(language, layout=layout, capitals=capitals)

    def elides_before(self, word: str) -> bool:
        first = unicodedata.normalize("NFD", word[:1].lower())[:1]
        return first.isalpha() and first in (self.elided_before or first)

    def with_text_rules(self) -> "Language":
        """For a model of format 1, which has none: those of the bundled language of this name."""
        if not (path := _bundled(self.name)):
            return self
        bundled = Language.load(path)
        rules = {field: getattr(bundled, field) for field in _TEXT_RULES.split()}
        return msgspec.structs.replace(self, **rules)


def _bundled(name: str) -> Path | None:
    return {path.stem: path for path in (files.DATA / "languages").glob("*.toml")}.get(name)


def _beside(path: Path, layout: str | tuple[str, ...]) -> str | tuple[str, ...]:
    """A layout that a language file names is looked for beside it first."""
    for suffix in ("", ".json", ".txt") if isinstance(layout, str) else ():
        if (file := path.parent / f"{layout}{suffix}").is_file():
            return str(file.absolute())
    return layout
