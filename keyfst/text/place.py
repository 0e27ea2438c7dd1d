"""Where text is about to be written."""

from enum import Enum, auto

import msgspec

REACH = 400  # How many characters before a place can matter to it; more than any n-gram spans.
UNREAD_WORD = "\ufffc"  # Stands for a word whose letters are not known yet, such as a swipe.


class Gap(Enum):
    """Whether a space has to be supplied before what comes next."""

    NEVER = auto()  # After white space, or a mark that leans on what follows.
    FOR_SWIPE = auto()  # After what was tapped.
    OWED = auto()  # After a swipe or a chosen word, unless what comes leans on it.


class Place(msgspec.Struct, frozen=True, gc=False):
    before: str = ""
    gap: Gap = Gap.NEVER

    @classmethod
    def after_context(cls, context: str) -> "Place":
        """A context ends with a whole word."""
        return cls(context[-REACH:] + " " * bool(context[-1:].strip())) if context else START


START = Place()
