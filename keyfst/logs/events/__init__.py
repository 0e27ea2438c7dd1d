"""A plain table of touch events, with a point on each row.

What the table leaves in doubt is refused, with the option that settles it.
"""

from keyfst.logs.events.reader import read_events

__all__ = ["read_events"]
