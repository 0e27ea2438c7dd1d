"""Building models: runs `lexicon` and `lm_build`, and writes what `model` reads."""

from keyfst.build.from_arpa import import_arpa
from keyfst.build.from_text import Settings, build_model

__all__ = ["Settings", "build_model", "import_arpa"]
