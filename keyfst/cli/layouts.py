"""layout."""

from argparse import Namespace
from pathlib import Path

from msgspec.structs import replace

from keyfst import files
from keyfst.errors import InputError
from keyfst.spatial.layout import Layout


def layout(options: Namespace) -> None:
    if Path(options.output or "").suffix.lower() in (".png", ".svg", ".pdf"):
        raise InputError("a layout is written as JSON; for a picture, use --draw", options.output)
    rows = options.rows
    made = Layout.from_rows(rows) if len(rows) > 1 else Layout.load(rows[0])
    if options.output not in (None, "-"):  # A log names the layout, and so finds its file.
        made = replace(made, name=Path(options.output).stem)
    if options.draw:
        from keyfst.evaluation.plots import layout_figure, save

        save(layout_figure(made), options.draw)
    if options.output or not options.draw:
        with files.write_text(options.output) as file:
            file.write(made.to_json())
