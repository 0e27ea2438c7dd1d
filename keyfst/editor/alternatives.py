"""Reading a committed word again, for what else it could be."""

from keyfst.editor.document import text_of
from keyfst.editor.draft import Draft
from keyfst.editor.presses import Presses
from keyfst.editor.reader import Reader
from keyfst.editor.suggestions import Suggestion, distinct
from keyfst.text.casing import Casing

LONGEST_WORD = 200  # A longer one is not read again.
CASINGS = 3  # The most ways in which a word is likely to be offered.


def open_word(draft: Draft) -> slice | None:
    """The tokens of the committed word that suggestions are for, if they are for one."""
    document = draft.document
    if draft.presses.items:
        return None
    if document.supplied_space() and document.at > 1 and document.tokens[document.at - 2].rivals:
        return slice(document.at - 2, document.at - 1)
    word = document.word()
    return word if 0 < len(text_of(document.tokens[word])) <= LONGEST_WORD else None


def read_again(word: slice, draft: Draft, reader: Reader) -> Reader:
    """Another reader than `reader`, which follows this word."""
    tokens, reader = draft.document.tokens[word], reader.fresh()
    text, typed = text_of(tokens), tokens[0].typed if len(tokens) == 1 else None
    if not typed or (draft.spaced and not any(press.points for press in typed)):
        typed = tuple(reader.keyboard.taps(text))
    reader.follow(Presses(Casing(reader.language), typed), draft.place_at(word.start))
    return reader


def alternatives(word: slice, draft: Draft, reader: Reader, limit: int) -> list[Suggestion]:
    tokens = draft.document.tokens[word]
    text, finished = text_of(tokens), bool(draft.document.next_character())
    offered = read_again(word, draft, reader).suggestions(limit + CASINGS, finished)
    found = [s for s in offered if s.start == 0 and s.end is None]
    found.sort(key=lambda s: s.text.lower() == text.lower())  # Other words before other cases.
    same = [s for s in found if s.text == text] or [Suggestion(text, "literal")]
    links = [Suggestion(rival, "correction") for rival in tokens[0].rivals]
    return distinct([*same, *links, *found], limit)
