"""Building models: runs `lexicon` and `lm_build`, and writes what `model` reads."""

from keyfst.build.from_arpa import import_arpa
from keyfst.build.from_text import Settings, build_model
from keyfst.build.material import Weighted
from keyfst.lm_build.workspace import Workspace

__all__ = ["Settings", "Weighted", "Workspace", "build_model", "import_arpa"]
