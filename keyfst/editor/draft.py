"""How pending input stands in a document, becomes tokens, and becomes pending again."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from keyfst._native import Kind
from keyfst.editor.document import Document, Token
from keyfst.editor.presses import Press, Presses, exact, typed_text
from keyfst.editor.reader import Reader
from keyfst.editor.suggestions import Suggestion
from keyfst.results import Candidate
from keyfst.text.casing import Casing, folded
from keyfst.text.place import REACH, Gap, Place
from keyfst.text.spacing import Spacing

SPACE = Press(" ")


class Draft:
    """A document, and the presses that are pending at its cursor."""

    def __init__(self, reader: Reader, context: str) -> None:
        self._reader, self.spaced = reader, reader.language.spaced
        self._context = Place.after_context(context).before if self.spaced else context[-REACH:]
        self._spacing = Spacing(reader.language)
        self.document, self.presses = Document(), Presses(Casing(reader.language))

    def reader(self) -> Reader:
        """The reader, brought up to date."""
        self._reader.follow(self.presses, self._place())
        return self._reader

    def place_at(self, index: int) -> Place:
        """Where a token stands."""
        return Place((self._context + self.document.before(index))[-REACH:])

    def left(self) -> str:
        text, space = self.document.left(), self.document.supplied_space()
        if space and self.presses.items:
            return text.removesuffix(space.text) + self._space_shown()
        return text

    def middle(self) -> str:
        """The best reading of what is pending."""
        if not self.presses.items:
            return ""
        return "".join(text for text, _ in self.reader().written().parts())

    def needs_space_after(self, text: str) -> bool:
        """Whether `text`, at the cursor, would run into the word that follows."""
        return self.spaced and bool(text[-1:].strip()) and self.document.next_character().isalnum()

    def settle(self, edit: int, choice: Suggestion | None = None) -> None:
        """Turn the best reading into tokens. A choice may leave some presses pending."""
        document, presses = self.document, self.presses.items
        if not presses and not choice:
            return
        reading = self.reader().written(choice)
        if space := document.supplied_space():
            document.replace_previous(replace(space, text=self._space_shown()))
        tokens = _tokens(reading, presses, edit, unasked=choice is None)
        if choice and choice.completes and tokens:
            tokens[-1] = replace(tokens[-1], completed=True)
        document.insert(tokens)
        self.presses.replace(presses[choice.end :] if choice and choice.end is not None else [])

    def supply_space(self, edit: int, shown: bool) -> None:
        """After a word that is done. One that is not shown yet appears before the next word."""
        before = self.document.before()
        if self.document.supplied_space() or not before[-1:].strip():
            return
        if self._spacing.ends_in_elision(before):
            return
        if not self.spaced:
            shown = False
        elif self.document.next_character():
            shown = self.needs_space_after(before)
        elif not shown and self._spacing.gap_after(before) is Gap.NEVER:
            return
        self.document.insert([Token(" " * shown, (), edit, supplied=True)])

    def reopen(self, span: slice) -> None:
        """Make the tokens before the cursor pending again, with all that was typed after them."""
        later, space_at = self.presses.items, self._first_supplied_space()
        tokens = self.document.replace(span, [])
        space = tokens.pop() if tokens[-1].supplied else None
        presses = list(_presses(tokens))
        if space and self.spaced and typed_text(presses[-1:]).strip():
            if later and space_at is not None:
                later = [*later[:space_at], SPACE, *later[space_at:]]
            elif not later and space.text and self.document.next_character():
                later = [SPACE]
        self.presses.replace([*presses, *later])

    def _place(self) -> Place:
        before = (self._context + self.document.before())[-REACH:]
        space = self.document.supplied_space()
        if not self.spaced:
            return Place(before)
        if space is None:
            return Place(before, self._spacing.gap_after(before))
        before, coming = before.removesuffix(space.text), typed_text(self.presses.items[:REACH])
        if self._spacing.gives_way(before, coming, pressed=bool(space.typed)):
            return Place(before, Gap.OWED)
        return Place(before + " ")

    def _space_shown(self) -> str:
        return " " if self.spaced and self._place().gap is Gap.NEVER else ""

    def _first_supplied_space(self) -> int | None:
        """Before which pending press the space after the last token has come to stand."""
        if self._space_shown():
            return 0
        for text, piece in self.reader().written().parts() if self.presses.items else ():
            if text != text.strip():
                return piece.first if text.strip() and text[0] == " " else None
        return None


def _tokens(reading: Candidate, presses: Sequence[Press], edit: int, unasked: bool) -> list[Token]:
    tokens: list[Token] = []
    last_word = None
    for text, piece in reading.parts():
        typed = tuple(presses[piece.first : piece.last])
        if not (core := text.strip(" ")):
            tokens.append(Token(text, typed, edit))
            continue
        if text[0] == " ":
            tokens.append(Token(" ", (), edit, supplied=True))
        if piece.kind < Kind.VERBATIM:
            last_word = len(tokens), piece
        cut = len(typed) - (text[-1] == " " == typed_text(typed[-1:]))
        tokens.append(Token(core, typed[:cut], edit))
        if text[-1] == " ":
            tokens.append(Token(" ", typed[cut:], edit))
    if unasked and last_word:
        at, piece = last_word
        spelled = not piece.swiped and not any(p.ambiguous for p in tokens[at].typed or ())
        if spelled and folded(piece.typed.strip()) != folded(tokens[at].text):
            tokens[at] = replace(tokens[at], corrected=piece.typed.strip())
    return tokens


def _presses(tokens: Sequence[Token]) -> Iterator[Press]:
    """Beside edited text, a space that the decoder supplied would not be supplied again."""
    edited = any(token.typed is None for token in tokens)
    for token in tokens:
        if token.typed is None or (edited and token.text.isspace()):
            yield from exact(token.text)
        else:
            yield from token.typed
