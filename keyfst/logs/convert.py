"""Converting the field's touch data to touch logs."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from keyfst import files
from keyfst.errors import InputError
from keyfst.logs import events, studies, vertanen
from keyfst.logs.conversion import Conversion
from keyfst.logs.jsonl import Utterance, write_log
from keyfst.logs.order import in_order

READERS: dict[str, Callable[[files.StrPath, Conversion], Iterator[Utterance]]] = {
    "csv": events.read_events,
    "futo": studies.read_futo,
    "hws": studies.read_how_we_swipe,
    "imk": studies.read_invisible_keyboard,
    "tsi": studies.read_touch_sensing,
    "vertanen": vertanen.read_noisy_typing,
}


def convert_logs(source: str, paths: Sequence[files.StrPath], conversion: Conversion) -> None:
    """Write a touch log, and beside it each layout that came with the data."""
    folder = Path(conversion.output or "").parent

    def utterances() -> Iterator[Utterance]:
        yield from files.progress(read_foreign(source, paths, conversion), "utterances")
        _write_layouts(conversion, folder)  # A clash must leave no log either.

    write_log(utterances(), conversion.output)


def _write_layouts(conversion: Conversion, folder: Path) -> None:
    for name, layout in conversion.layouts.items():
        path = folder / f"{name}.json"
        text = layout.to_json()
        if not path.exists():
            with files.write_text(path) as file:
                file.write(text)
        elif files.read_text(path) != text:
            raise InputError("another layout is already there; move it, and convert again", path)


def read_foreign(
    source: str, paths: Sequence[files.StrPath], conversion: Conversion
) -> Iterator[Utterance]:
    for path in paths:
        for utterance in READERS[source](path, conversion):
            try:
                utterance.strokes = in_order(utterance.strokes)
            except ValueError as error:
                conversion.dropped[f"an utterance in which {re.split('[;,]', str(error))[0]}"] += 1
                continue
            conversion.kept += 1
            yield utterance
    if not conversion.kept:
        raise InputError(
            f"nothing usable as {source} ({'; '.join(conversion.report())}); check --from", paths[0]
        )
