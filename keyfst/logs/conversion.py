"""What the readers of other formats share."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from keyfst import files
from keyfst.errors import InputError
from keyfst.spatial.layout import Layout


@dataclass
class Conversion:
    """A conversion's options, and what it has kept and dropped so far."""

    layout: str | None = None
    output: files.StrPath | None = None
    # For plain tables.
    columns: dict[str, str] = field(default_factory=dict)  # Field to heading; "" for none.
    ignored: Sequence[str] = ()  # Headings.
    events: dict[str, str] = field(default_factory=dict)  # A table's name for one, to ours.
    size: Sequence[float] | None = None  # The keyboard's width and height, if in pixels.
    time_unit: str | None = None
    decimal: str | None = None

    kept: int = 0
    dropped: Counter[str] = field(default_factory=Counter)  # By what and why.
    examples: dict[str, InputError] = field(default_factory=dict)  # The first of each of those.
    notes: list[str] = field(default_factory=list)  # How the input was read.
    layouts: dict[str, Layout] = field(default_factory=dict)  # Those that came with the data.

    def drop(self, what: str, why: InputError) -> None:
        self.dropped[what] += 1
        self.examples.setdefault(what, why)

    @contextmanager
    def dropping(self, what: str) -> Iterator[None]:
        """A fault in this block costs one record, and not the release."""
        try:
            yield
        except InputError as error:
            self.drop(what, error)

    def report(self) -> Iterator[str]:
        yield from dict.fromkeys(self.notes)
        yield f"kept {self.kept} utterance{'s' * (self.kept != 1)}"
        for what, count in self.dropped.most_common():
            if count:
                example = f" (the first: {self.examples[what]})" if what in self.examples else ""
                yield f"dropped {count} × {what}{example}"
