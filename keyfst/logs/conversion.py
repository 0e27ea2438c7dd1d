"""What the readers of other formats share."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from keyfst.spatial.layout import Layout


@dataclass
class Conversion:
    """A conversion's options, and what it has kept and dropped so far."""

    layout: str | None = None
    columns: dict[str, str] = field(default_factory=dict)  # For plain tables: field to heading.
    size: Sequence[float] | None = None  # The keyboard's width and height, if in pixels.

    kept: int = 0
    dropped: Counter[str] = field(default_factory=Counter)  # By what and why.
    layouts: dict[str, Layout] = field(default_factory=dict)  # Those that came with the data.

    def report(self) -> Iterator[str]:
        yield f"kept {self.kept} utterance{'s' * (self.kept != 1)}"
        for reason, count in self.dropped.most_common():
            if count:
                yield f"dropped {count} × {reason}"
