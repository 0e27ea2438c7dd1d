"""Showing other people's text on a terminal, which would obey its control characters."""

import io

# As JSON writes them, so that JSON stays valid. Tabs and line breaks are harmless.
_ESCAPES = {
    code: f"\\u{code:04x}" for code in (*range(0x20), *range(0x7F, 0xA0)) if chr(code) not in "\t\n"
}


def printable(text: str) -> str:
    return text.translate(_ESCAPES)


class TerminalWriter(io.TextIOWrapper):
    def write(self, text: str) -> int:
        super().write(printable(text))
        return len(text)
