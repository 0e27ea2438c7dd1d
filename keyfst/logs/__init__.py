"""Touch logs: keyfst's own format, and readers for the field's."""

from keyfst.logs.jsonl import Utterance, read_log, write_log
from keyfst.strokes import Stroke

__all__ = ["Stroke", "Utterance", "read_log", "write_log"]
