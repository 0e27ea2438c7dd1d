"""A search that follows a stream's pending presses, redoing only what they change."""

from collections.abc import Callable
from functools import partial
from typing import Self

from keyfst import _native
from keyfst._native import MAX_STROKES, Kind, Path, Piece, Step
from keyfst.decoder.candidates import listed, readings
from keyfst.decoder.context import history
from keyfst.decoder.keyboard import Keyboard
from keyfst.decoder.personal import PersonalWords
from keyfst.decoder.steps import PASSING, Stepper
from keyfst.decoder.writing import Writer
from keyfst.editor.presses import Presses, exact, typed_text
from keyfst.editor.suggestions import Source, Suggestion, with_confidence
from keyfst.language import Link
from keyfst.results import Candidate
from keyfst.strokes import Points
from keyfst.text import composed
from keyfst.text.place import REACH, UNREAD_WORD, Gap, Place

RIVALS, SPARES = 8, 3  # Readings behind a confidence; extra paths, since some are written alike.
LONGEST_RUN = 200  # Without a space. What lies further back is not read again.
RECENT_PRESSES = 16  # Enough to tell what precedes a word.
REMEMBERED = 2  # Suggestions from the user's own pairs and addresses.
LINK_COST = 0.3  # For each link that the language's file lists before it.

Priced = list[tuple[Suggestion, float]]


class KeyReader:
    """The `WordReader` of a keyboard language."""

    max_pending, usual_suggestions = MAX_STROKES, 3

    def __init__(
        self,
        keyboard: Keyboard,
        stepper: Stepper,
        words: PersonalWords,
        typing: _native.Typing,
        wider_typing: Callable[[], _native.Typing],
    ) -> None:
        self.keyboard, self.language, self._stepper = keyboard, keyboard.model.language, stepper
        self._words, self._writer = words, Writer(self.language)
        self._typing, self._wider_typing = typing, wider_typing
        self._presses, self._place = Presses(keyboard.casing), Place()
        self._vocabulary: _native.Vocabulary | None = None
        self._steps: list[Points | Step] = []
        self._since = 0  # Where the last word starts.

    def fresh(self) -> Self:
        """It reads one word again, and so can afford a beam that keeps that word's rivals."""
        wider = self._wider_typing
        return type(self)(self.keyboard, self._stepper, self._words, wider(), wider)

    def follow(self, presses: Presses, place: Place) -> None:
        vocabulary, steps, items = self._words.vocabulary(), self._steps, presses.items
        if (presses, place, vocabulary, len(steps)) != (
            self._presses, self._place, self._vocabulary, len(self._typing)
        ):  # fmt: skip
            self._typing.restart(history(self.keyboard.model, place.before), vocabulary)
            self._presses, self._place, self._vocabulary = presses, place, vocabulary
            steps.clear()
        unchanged = min(presses.unchanged, len(steps))
        if not unchanged == len(steps) == len(items):
            # What is typed next may make an address of a word, or a mark of the space before it.
            start = max(self._run_start(unchanged) - 1, 0)
            while 0 < start < len(steps) and steps[start] is PASSING:
                start -= 1
            if start:
                before = place.before + typed_text(items[max(start - REACH, 0) : start])
                place = Place(before[-REACH:])
            new = self._stepper.steps(items[start:], place)
            same = 0
            while (
                same < len(new) and start + same < len(steps) and new[same] is steps[start + same]
            ):
                same += 1
            self._typing.take_back(start + same)
            steps[start:] = new
            self._typing.feed(new[same:])
        self._since = self._word_start()
        presses.unchanged = len(items)

    def readings(self, limit: int) -> list[Candidate]:
        write = partial(self._written, place=self._place)
        found = readings(self._typing, limit, write)
        return listed(found, self._typing, limit, write) if limit > 1 else found

    def literal(self) -> str:
        return self._typing.typed(self._since, len(self._typing)).strip()

    def suggestions(self, limit: int, finished: bool = False) -> list[Suggestion]:
        since, literal, depth = self._since, self.literal(), limit + SPARES
        lower = self.keyboard.casing.lower
        places: dict[int, Place] = {since: self._place_at(since)}

        def offers(paths: list[Path], source: Source) -> Priced:
            priced = []
            for path in filter(lambda path: path.pieces, paths):
                start = min(path.pieces[0].first, since)
                if start not in places:
                    places[start] = self._place_at(start)
                found = self._written(path, places[start])
                text = found.text.strip()
                kind = "literal" if lower(text) == lower(literal) else source
                priced.append((Suggestion(text, kind, start=start, candidate=found), found.cost))
            return priced

        if since == len(self._typing):
            predictions = offers(self._typing.completions(depth, since), "prediction")
            words = [(s, cost) for s, cost in predictions if s.text[:1].isalpha()]
            priced = [*self._remembered(places[since], "prediction", words), *words]
            for suggestion, _ in priced:
                suggestion.text = self._presses.cased_word(suggestion.text)
            return with_confidence(priced)[:limit]

        best = offers(self._typing.candidates(1, since), "correction")
        rivals = offers(self._typing.candidates(max(depth, RIVALS), since, False), "correction")
        if finished or self._presses.items[-1].swiped:
            return with_confidence([*best, *rivals])[:limit]
        completions = offers(self._typing.completions(depth, since), "completion")
        remembered = self._remembered(places[since], "completion", [*completions, *rivals])
        ranked = with_confidence(
            [*best, *_plain_capitals(best), *remembered, *completions, *rivals]
        )
        shown = ranked[:limit]
        spelled = not any(press.ambiguous for press in self._presses.items[since:])
        if limit > 1 and spelled and all(s.source != "literal" for s in shown):
            as_typed = (s for s in ranked if s.text == literal and s.start == since)
            shown[limit - 1 :] = [next(as_typed, Suggestion(literal, "literal", start=since))]
        return shown

    def written(self, choice: Suggestion | None = None) -> Candidate:
        [best] = self._typing.candidates(1)
        if choice is None:
            return self._written(best, self._place)
        items = self._presses.items
        start = min(choice.start, len(items))
        pieces = [piece for piece in self._words.unblocked(best).pieces if piece.last <= start]
        # A word of the best reading may reach into the choice: its start stays as typed.
        if (whole := pieces[-1].last if pieces else 0) < start:
            typed = self._typing.typed(whole, start)
            text = typed.removesuffix(" ")
            kind = Kind.LITERAL if text else Kind.BLANK
            pieces.append(Piece(text, kind, whole, start, text != typed, typed=typed))
        apart = start == len(items) or items[start].swiped
        pieces.append(Piece(choice.text, Kind.VERBATIM, start, len(items), swiped=apart))
        return self._writer.candidate(Path(pieces, 0, 0), self._place)

    def joinings(self, first: str, second: str, place: Place) -> list[str]:
        rules, reader = self.language.compounding, self.fresh()
        if self.language.capital_nouns and not first.isupper():
            first = first.lower()
        costs: dict[str, float] = {}
        for rank, link in enumerate([Link(), *(rules.links if rules else ())]):
            if linked := link.apply(first):
                reader.follow(
                    Presses(self.keyboard.casing, exact((linked + second).lower())), place
                )
                reading = reader._written(reader._typing.candidates(1, 0, False)[0], place)
                word = self._writer.join([linked, second])
                if reading.text[0].isupper():
                    word = self.keyboard.casing.capitalise(word)
                costs.setdefault(word, reading.cost + LINK_COST * rank)
        return sorted(costs, key=costs.__getitem__)

    def teach(self, word: str) -> bool:
        self._words = self._words.with_dictionary()
        return self._words.teach(word)

    def forget(self, words: str) -> None:
        self._words.forget(words)

    def _written(self, path: Path, place: Place) -> Candidate:
        return self._writer.candidate(self._words.unblocked(path), place)

    def _run_start(self, end: int) -> int:
        """Just after the last space or swipe before `end`."""
        items, start = self._presses.items, end
        while start > max(end - LONGEST_RUN, 0):
            if items[start - 1].text.isspace() or items[start - 1].swiped:
                break
            start -= 1
        return start

    def _word_start(self) -> int:
        """A word takes in the marks beside it, but a swipe keeps those that lean on it."""
        items = self._presses.items
        start = self._run_start(len(items))
        if start and items[start - 1].swiped:
            rest = typed_text(items[start:])
            letters = (at for at, character in enumerate(rest) if character.isalnum())
            start += -1 if rest.startswith(("'", "’")) else next(letters, -1)
        while 0 < start < len(items) and self._steps[start] is PASSING:
            start -= 1
        return start

    def _place_at(self, position: int) -> Place:
        """Where the best reading's piece that starts at `position` stands."""
        if position == 0:
            return self._place
        [recent] = self._typing.candidates(1, max(position - RECENT_PRESSES, 0))
        pieces = [piece for piece in recent.pieces if piece.last <= position]
        start = recent.pieces[0].first if recent.pieces else 0
        reached = pieces[-1].last if pieces else start
        place = Place(f"{UNREAD_WORD} ") if start else self._place
        place = self._writer.place_after(pieces, place)
        rest = self._typing.typed(reached, position)
        return Place(place.before + rest, Gap.NEVER) if rest else place

    def _remembered(self, place: Place, source: Source, others: Priced) -> Priced:
        """The dictionary has no model, so what it offers counts as much as the best of the rest."""
        previous, cost = ["", *place.before.split()][-1], min((c for _, c in others), default=0)
        words = self._words.remembered(previous, self.literal())[:REMEMBERED]
        return [(Suggestion(word, source, start=self._since), cost) for word in words]


def _plain_capitals(best: Priced) -> Priced:
    """A word with one of the language's own capitals, written with Unicode's usual one instead."""
    return [
        (Suggestion(composed(s.text.lower().upper()), s.source, start=s.start), float("inf"))
        for s, _ in best
        if s.text.isupper()
    ]
