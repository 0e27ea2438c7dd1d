"""Cutting text into tokens. Joined, the tokens of any string are that string again."""

from collections.abc import Iterable
from enum import Enum, auto
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

import regex

from keyfst.language import Language
from keyfst.text.place import REACH, UNREAD_WORD

SENTENCE_END = "\n"  # Among terms.


class Kind(Enum):
    SPACE = auto()
    WORD = auto()
    ABBREVIATION = auto()  # With its dot.
    CLITIC = auto()  # Starts with an apostrophe.
    NUMBER = auto()  # Whatever starts with a digit.
    ADDRESS = auto()  # Or a code, a tag or an emoticon: no rule may touch its letters.
    STOP = auto()
    MARK = auto()  # Any other punctuation, a symbol or an emoji.


_WORD = r"\p{L}[\p{L}\p{M}\p{Join_Control}]*+(?:['’\u00ad]\p{L}[\p{L}\p{M}]*+)*+"
_QUOTE = r"\p{Quotation_Mark}"
_STOP = r"\p{Sentence_Terminal}"
_ADDRESS_TAIL = r"(?:(?:[-+.@/:=\\#&?%~]{1,3}|(?<=\d),(?=\d))\w++)*+(?:['’]\p{L}++)?"
# Each token is the first of these that fits. Repeats are bounded or possessive, so that no text
# takes more than linear time.
_TOKENS = (
    r"\p{L}++(?=[\s,])",  # Most tokens; it only saves time.
    r"(?:\w++://|www\.)\S*[\w/=#]",
    # (c), "x" and a)
    rf"[\p{{Ps}}{_QUOTE}]\p{{L}}[\p{{Pe}}{_QUOTE}](?!\w)|\p{{L}}\)",
    # @name, #tag, /path, $VARIABLE, --option and .suffix
    r"(?:[@#]|(?<!\S)(?:[~.]{0,2}/|--|\.)|\$(?=\p{L}))\w++" + _ADDRESS_TAIL,
    r"\w++@(?!\w)|(?<!\S)-\p{L}{1,3}(?![\w-])",
    r"(?<!\w)(?:[:;]['-]?[\p{L}()/|*]|<3)(?!\w)",
    r"['’](?i:{clitics})\b|(?i:{elisions})['’]",
    rf"(?<=[{UNREAD_WORD}\p{{Pe}}])['’]\p{{L}}++",
    # Words with a binding mark between them, or with a digit in them; or else a plain word.
    r"(?:(?:\w++(?:[-+]\w++){0,8}+(?:[@/:=\\]{1,3}|[.#&])(?=\w)|(?=\p{L}*+[\d_]))\w++"
    + f"{_ADDRESS_TAIL}|{_WORD})"
    + "{dot}",
    r"\.{2,}+",
    # The sentence may go on after a quoted question.
    rf"(?:(?!\.){_STOP})++(?:[\p{{Pe}}{_QUOTE}]|[^\S\n](?:{{spaced_quotes}}))?",
    r"\p{Regional_Indicator}{2}|\X",
)
# A dot belongs to the token before it in z. B., p. and Ph.D., and in those that a language lists.
_ABBREVIATIONS = (r"\p{L}\. \p{L}", r"(?<!['’])\p{Ll}", r"\p{L}{1,2}\.\p{L}")
_ORDINALS = r"(?<![\d.,:])\d\d?(?:\.(?:0?\d|1[0-2]))?"  # Or a day and a month.
_KINDS = {
    Kind.SPACE: r"\s+",
    Kind.WORD: f"{_WORD}|{UNREAD_WORD}",
    Kind.ABBREVIATION: r"(?:\p{L}+\.)+",
    Kind.CLITIC: r"['’]\p{L}+",
    Kind.NUMBER: r"\d.*",
    Kind.STOP: rf"\.|(?:(?!\.){_STOP})+",
    Kind.MARK: r"[^\p{L}\d]+",
}
_KIND = regex.compile("|".join(f"(?P<{kind.name}>{rule})" for kind, rule in _KINDS.items()))
# From the last two runs that hold a letter or a digit: nothing earlier decides about a sentence.
_ENDING = regex.compile(r"(?r)(?:\S++\s*+)?\S*+[\p{L}\d][^\p{L}\d]*+\Z")
_GRAPHEME, _LAST_GRAPHEME = regex.compile(r"\X"), regex.compile(r"\X\Z")
_WITHIN_WORD = regex.compile(r"[\p{L}\p{M}\p{Join_Control}'’]+")
_LINE_BREAKS = frozenset("\n\r\v\f\x85\u2028\u2029")


@lru_cache(1 << 12)
def kind_of(token: str) -> Kind:
    if token.isalpha():
        return Kind.WORD
    match = _KIND.fullmatch(token)
    return Kind[match.lastgroup] if match and match.lastgroup else Kind.ADDRESS


def last_grapheme(text: str) -> str:
    """What a backspace deletes: a letter with its accents, or a whole emoji."""
    match = _LAST_GRAPHEME.search(text[-REACH:])
    return match[0] if match else ""


def graphemes(text: str) -> list[str]:
    """The characters that a reader counts."""
    return list(text) if text.isascii() else _GRAPHEME.findall(text)


def is_within_word(text: str) -> bool:
    """Whether `text` is a word, or could be a part of one."""
    return text.isalpha() or bool(_WITHIN_WORD.fullmatch(text))


class Tokeniser:
    """Get one from `tokeniser`, which keeps it for each language."""

    def __init__(self, rules: "_Rules") -> None:
        listed = _any_of(word.removesuffix(".") for word in rules.abbreviations.split())
        dotted = [*_ABBREVIATIONS, *[_ORDINALS] * rules.ordinal_dots, f"(?i:{listed})"]
        spaced_quotes = (pair[1] for pair in rules.quotes.split() if pair[1] in rules.spaced_marks)
        self._token = (
            "|".join(_TOKENS)
            .replace("{dot}", rf"(?:\.(?!\.)(?<=\b(?:{'|'.join(dotted)})\.))?")
            .replace("{clitics}", _any_of(clitic[1:] for clitic in rules.clitics.split()))
            .replace("{elisions}", _any_of(word[:-1] for word in rules.elisions.split()))
            .replace("{spaced_quotes}", _any_of(spaced_quotes))
        )
        self._context_marks = rules.context_marks.split()
        self._elisions = set(rules.elisions.split())

    @cached_property
    def _tokens(self) -> regex.Pattern[str]:
        return regex.compile(rf"\s++|{self._token}")

    @cached_property
    def _terms(self) -> regex.Pattern[str]:
        """Skips spaces, and a dash that follows no word."""
        return regex.compile(rf"(?:[^\S\n]|(?<![\w{UNREAD_WORD}])-(?!-\w))*+(\n|{self._token}|\Z)")

    def read(self, text: str, start: int = 0) -> list[str]:
        """The tokens from `start` on. What precedes that may change how they are cut."""
        return self._tokens.findall(text, pos=start)

    def terms(self, text: str) -> list[str]:
        """What a language model learns from `text`, with SENTENCE_END after each sentence."""
        tokens = self._terms.findall(text)
        terms = {token: self.term(token) for token in set(tokens)}
        return list(filter(None, map(terms.__getitem__, tokens)))

    def term(self, token: str) -> str:
        """A token as a language model sees it; empty for one that leaves the history alone."""
        if token.isalpha() or not token:
            return token
        kind = kind_of(token)
        if kind is Kind.SPACE:
            return "" if _LINE_BREAKS.isdisjoint(token) else SENTENCE_END
        if kind is Kind.STOP:
            return SENTENCE_END
        if kind is Kind.MARK:
            return token if token == "-" or token in self._context_marks else ""
        plain = token.replace("’", "'").replace("\u00ad", "")
        return plain.removesuffix(".") if kind is Kind.ABBREVIATION else plain

    def is_elided(self, token: str) -> bool:
        """Whether this is a word such as l', which the next one joins."""
        return token[-1:] in "'’" and token.lower().replace("’", "'") in self._elisions

    def words(self, text: str) -> list[str]:
        """The words of `text`, without its marks, numbers and addresses."""
        return [term for term in self.terms(text) if kind_of(term) is Kind.WORD]

    def sentences(self, text: str) -> list[str]:
        """`text`, cut at the white space where a sentence ends."""
        sentences: list[list[str]] = [[]]
        ended = False
        for token in self.read(text):
            sentences[-1].append(token)
            ended = self.term(token) == SENTENCE_END or (ended and not self.term(token))
            if ended and token.isspace():
                sentences.append([])
                ended = False
        return list(map("".join, sentences))

    def opens_sentence(self, before: str) -> bool:
        """Whether a word that follows `before` takes a capital. In doubt it does not."""
        before = before[-REACH:]
        if before.removesuffix(" ").rpartition(" ")[2].isalnum():  # Most often; it only saves time.
            return False
        ending = _ENDING.match(before)
        spaced = broken = False
        for token in reversed(self.read(before, ending.start() if ending else 0)):
            kind = kind_of(token)
            if kind is Kind.SPACE:
                spaced, broken = True, broken or self.term(token) == SENTENCE_END
            elif broken:
                return token != ","  # As after a letter's greeting.
            elif kind is Kind.STOP:
                return spaced
            elif kind not in (Kind.MARK, Kind.CLITIC):
                return False
        return not ending or not ending.start()


class _Rules(NamedTuple):
    """What cutting needs of a language."""

    abbreviations: str
    ordinal_dots: bool
    clitics: str
    elisions: str
    quotes: str
    spaced_marks: str
    context_marks: str


def _any_of(texts: Iterable[str]) -> str:
    return "|".join(map(regex.escape, texts)) or "(?!)"


_shared = cache(Tokeniser)


def tokeniser(language: Language) -> Tokeniser:
    return _shared(_Rules(*(getattr(language, rule) for rule in _Rules._fields)))
