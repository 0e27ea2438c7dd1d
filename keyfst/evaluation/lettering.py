"""Text in any script, in a picture. matplotlib's own font has no Chinese."""

import warnings
from collections.abc import Iterable
from typing import Any

from keyfst.errors import needs_extra

with needs_extra("plot"):
    from matplotlib import font_manager

USUAL_FONT = "DejaVu Sans"


class Lettering:
    """Finds installed fonts for some texts. A character that none has is written as its number."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._missing, families = {c for text in texts for c in text if c != "\n"}, []
        fonts = sorted(font_manager.fontManager.ttflist, key=lambda font: font.name != USUAL_FONT)
        for font in fonts:
            if self._missing and not font.name.startswith("Last Resort") and font.weight == 400:
                glyphs = font_manager.get_font(font.fname).get_charmap()
                if found := {c for c in self._missing if ord(c) in glyphs}:
                    self._missing -= found
                    families.append(font.name)
        if self._missing:
            warnings.warn(
                f"no font has {min(self._missing)!r}, which is drawn as its number; install one "
                "(Noto Sans CJK for Chinese) and delete matplotlib's cache, or use eval --report",
                stacklevel=1,
            )
        family = list(dict.fromkeys([USUAL_FONT, *families]))
        self.style: dict[str, Any] = {"family": family, "fontsize": 10, "parse_math": False}

    def text(self, text: str) -> str:
        return "".join(f"<{ord(c):X}>" if c in self._missing else c for c in text)
