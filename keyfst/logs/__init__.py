"""Touch logs: keyfst's own format, and readers for the field's."""

from keyfst.logs.jsonl import Stroke, Utterance, read_log, write_log

__all__ = ["Stroke", "Utterance", "read_log", "write_log"]
