"""From presses to the search's steps. Words are searched, and whatever else was typed passes by."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, pairwise

import regex

from keyfst._native import UNKNOWN, Passage, Shift, Step
from keyfst.decoder.context import tokens_of
from keyfst.decoder.keyboard import Keyboard
from keyfst.editor.presses import Press, typed_text
from keyfst.lexicon.units import HYPHEN, MAX_LETTERS, is_letters
from keyfst.strokes import Points
from keyfst.text.place import UNREAD_WORD, Gap, Place
from keyfst.text.tokens import Kind, is_within_word, kind_of, tokeniser

PASSING = Step()  # For each press of a passage but the first.
LONGEST_PASSAGE = 2000  # Live typing reads the last one again for each press.
LONGEST_ACRONYM, RECENT = 4, 6  # After this many characters in capitals, it is just shouting.
_UNSHIFTED = Shift.NONE  # An enum's members are slow to look up for each press.
_DOUBT = "\0"  # In place of a tap that may be a mark or a letter, so that it is a token of its own.
_ANY_LETTER = "ʔ"  # In place of a shared key's letters: it has no case, and is in no abbreviation.
_LAST_RUN = regex.compile(r"(?r)\S*\Z")
_INNER_CAPITAL = regex.compile(r"\p{Ll}\p{Lu}")
_TWO_WORDS = regex.compile(r"\p{L}\p{Ll}{3,}(\p{Ll})\p{Lu}\p{Ll}{2,}")


class Stepper:
    def __init__(self, keyboard: Keyboard) -> None:
        self._keyboard, self._tokeniser = keyboard, tokeniser(keyboard.model.language)
        self._above_space_bar = keyboard.layout.above_space_bar()
        self._letter = lru_cache(1024)(lambda text: Step(letter=keyboard.character(text)))
        self._mark = lru_cache(256)(lambda text: Step(passage=self._passage(text, text)))

    def steps(self, presses: Sequence[Press], place: Place) -> list[Points | Step]:
        """One for each press."""
        before = place.before + UNREAD_WORD * (place.gap is Gap.OWED)
        text = before + _with_doubts(presses)
        start = run.start() if (run := _LAST_RUN.match(before)) else 0
        tokens = self._tokeniser.read(text, start)
        steps: list[Points | Step] = []
        at = start - len(before)
        for token, following in zip(tokens, [*tokens[1:], UNREAD_WORD], strict=False):
            end = at + len(token)
            if at >= 0:
                previous = text[max(len(before) + at - RECENT, 0) : len(before) + at]
                steps += self._steps_of(token, presses[at:end], previous, following)
            elif end > 0:  # The rest of a token that began before.
                steps += self._passing(presses[:end], "")
            at = end
        return steps

    def _steps_of(
        self, token: str, presses: Sequence[Press], previous: str, following: str
    ) -> Iterator[Points | Step] | list[Points | Step]:
        kind, first = kind_of(token), presses[0]
        if kind is Kind.WORD:
            if not token.islower() and self._is_spelled_on_purpose(token, previous):
                return map(self._letter, token)
            return self._letters(presses)
        if self._tokeniser.is_elided(token):
            # The next word starts afresh. Only if no elided word fits is the apostrophe a mark.
            mark = Passage(token[-1], 1, [UNKNOWN])
            apostrophe = Step(letter=self._keyboard.character(token[-1]), passage=mark)
            return [*self._letters(presses[:-1]), apostrophe]
        if kind is Kind.SPACE:
            steps = [p.points or self._mark(p.text) for p in presses]
            # A space before a mark was typed on purpose; one before a word may be a slip.
            is_word = kind_of(following) is Kind.WORD or self._tokeniser.is_elided(following)
            if not is_word and not presses[-1].doubtful:
                steps[-1] = self._mark(presses[-1].text)
            return steps
        if token == _DOUBT and first.doubtful:
            return [Step(first.points, passage=self._passage(first.text, first.text))]
        if token == HYPHEN:
            if is_within_word(previous[-1:]):  # The lexicon has words with one.
                letter = self._keyboard.character(token)
                return [Step(letter=letter, passage=self._passage(token, token))]
            return self._passing(presses, token if previous[-1:].strip() else "")
        return [self._mark(token)] if len(token) == 1 else self._passing(presses, token)

    def _letters(self, presses: Sequence[Press]) -> list[Points | Step]:
        return [
            p.points if p.points and p.shift is _UNSHIFTED and not p.doubtful else self._in_word(p)
            for p in presses
        ]

    def _in_word(self, press: Press) -> Step:
        if press.points and not press.doubtful:
            return Step(press.points, press.shift)
        return self._letter(press.text)

    def _is_spelled_on_purpose(self, word: str, previous: str) -> bool:
        """An acronym, or a word such as macOS; unless the letter before its capital is a space."""
        if word.isupper():
            return 1 < len(word) <= LONGEST_ACRONYM and not previous.isupper()
        if not _INNER_CAPITAL.search(word):
            return False
        two_words = _TWO_WORDS.fullmatch(word[:MAX_LETTERS])
        return not (two_words and two_words[1] in self._above_space_bar)

    def _passing(self, presses: Sequence[Press], token: str) -> Iterator[Points | Step]:
        """Even in the middle of an address, a swipe has to be read."""
        cuts = {0, len(presses), *range(0, len(presses), LONGEST_PASSAGE)}
        cuts.update(chain(*((at, at + 1) for at, press in enumerate(presses) if press.swiped)))
        for start, end in pairwise(sorted(cuts)):
            if (first := presses[start]).swiped:
                yield self._in_word(first)
            else:
                text = typed_text(presses[start:end])
                yield Step(passage=self._passage(text, "" if start else token))
                yield from [PASSING] * (len(text) - 1)

    def _passage(self, text: str, token: str) -> Passage:
        return Passage(
            text, len(text), tokens_of(self._keyboard.model, self._tokeniser.term(token))
        )


def _with_doubts(presses: Sequence[Press]) -> str:
    """A tap on the edge of a mark's key may be a letter, if it stands among nothing but letters."""
    text = typed_text(presses)
    characters = [_ANY_LETTER if press.ambiguous else press.text for press in presses]
    for at in [at for at, press in enumerate(presses) if press.doubtful and press.text != " "]:
        left = text[max(at - MAX_LETTERS, 0) : at].rpartition(" ")[2]
        right = text[at + 1 : at + MAX_LETTERS].partition(" ")[0]
        if is_letters(left + right):
            characters[at] = _DOUBT
    return "".join(characters)
