"""From what a user names to the scorer for it."""

import re
from pathlib import Path

from keyfst import files
from keyfst.errors import InputError
from keyfst.inputs import note_input
from keyfst.rescore.protocol import Scorer

CURE = "give a Hugging Face model's name or folder, or an ARPA or KenLM file"
_NGRAM_OPENING = re.compile(rb"mmap lm |(?m:^\s*\\data\\)")
_FILE_ENDINGS = (".arpa", ".bin", ".binary", ".klm", ".keyfst", ".toml", *files.COMPRESSED)
_HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*", re.ASCII)


def load_scorer(source: files.StrPath) -> Scorer:
    path = Path(source)
    if path.is_file():
        if not is_ngram_file(path):
            raise InputError(f"this is no ARPA or KenLM file; {CURE}", source)
        from keyfst.rescore.ngram import NgramScorer

        note_input(path)
        return NgramScorer(path.absolute())
    if not (path.is_dir() or is_hub_name(source)):
        raise InputError(f"there is no such file or folder; {CURE}", source)
    from keyfst.rescore.hub import load_transformer

    return load_transformer(path.absolute() if path.is_dir() else str(source))


def is_ngram_file(path: files.StrPath) -> bool:
    return bool(_NGRAM_OPENING.search(files.opening(path, 4096)))


def is_hub_name(source: files.StrPath) -> bool:
    """What looks like a mistyped path is never sent to the hub."""
    if not (isinstance(source, str) and _HUB_NAME.fullmatch(source)):
        return False
    in_a_folder = "/" in source and Path(source).parent.is_dir()
    return not (in_a_folder or source.lower().endswith(_FILE_ENDINGS))
