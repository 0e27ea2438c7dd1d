"""Decoding taps and swipes."""

from keyfst.decoder.decoder import Decoder
from keyfst.decoder.results import Candidate, Result, Word

__all__ = ["Candidate", "Decoder", "Result", "Word"]
