"""Building models: runs `lexicon` and `lm_build`, and writes what `model` reads."""

from keyfst.build.from_arpa import import_arpa
from keyfst.build.from_text import Settings, build_model
from keyfst.build.material import Weighted

__all__ = ["Settings", "Weighted", "build_model", "import_arpa"]
