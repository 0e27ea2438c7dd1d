"""Pinyin to Chinese, on the keyboard's lexicon, language model and search."""

from keyfst.pinyin.cases import Case, read_cases
from keyfst.pinyin.converter import Converter
from keyfst.pinyin.taps import TapDecoder

__all__ = ["Case", "Converter", "TapDecoder", "read_cases"]
