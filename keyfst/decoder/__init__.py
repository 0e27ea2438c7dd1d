"""Decoding taps and swipes."""

from keyfst.decoder.decoder import Decoder
from keyfst.decoder.touch import TouchDecoder
from keyfst.results import Candidate, Result, Word

__all__ = ["Candidate", "Decoder", "Result", "TouchDecoder", "Word"]
