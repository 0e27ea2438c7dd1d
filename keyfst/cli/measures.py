"""measures."""

from argparse import Namespace
from collections import defaultdict
from functools import cache

from keyfst import files
from keyfst.cli import say
from keyfst.cli.common import warn_of_unfinished
from keyfst.cli.decoding import decoder_for
from keyfst.errors import InputError
from keyfst.evaluation.entries import entry_of
from keyfst.evaluation.error_rates import reference_of
from keyfst.evaluation.labels import Group, label_names, labels_of, natural_order
from keyfst.evaluation.measures import Measures
from keyfst.evaluation.tables import CsvWriter, table
from keyfst.logs import Utterance, read_log
from keyfst.logs.layouts import layout_of
from keyfst.spatial.layout import Layout

USUAL_LAYOUT = "qwerty"


def measures(options: Namespace) -> None:
    by = label_names(options.by)
    groups = _measured(options, by)
    headings = [*by, *Measures().summary()]
    rows = [[*key, *groups[key].summary().values()] for key in sorted(groups, key=natural_order)]
    with files.write_text(options.output) as file:
        if options.format == "table":
            print(table(headings, (list(map(_rounded, row)) for row in rows)), file=file)
            return
        writer = CsvWriter(file, headings)
        for row in rows:
            writer.add(row)


def _measured(options: Namespace, by: list[str]) -> dict[Group, Measures]:
    decoder = decoder_for(options, options.model) if options.model else None
    fixed = cache(lambda: Layout.load(options.layout or USUAL_LAYOUT))
    named: dict[object, Layout] = {}

    def layout_for(utterance: Utterance) -> Layout:
        if decoder:
            return decoder.keyboard_for(utterance).layout
        if options.layout or not utterance.layout:
            return fixed()
        if (key := (utterance.layout, utterance.place[0])) not in named:
            named[key] = layout_of(utterance)
        return named[key]

    groups, unfinished, untimed = defaultdict[Group, Measures](Measures), 0, 0
    for utterance in files.progress((u for log in options.logs for u in read_log(log)), "lines"):
        presented, entry = (
            reference_of(utterance),
            entry_of(utterance, layout_for(utterance), decoder),
        )
        groups[tuple(labels_of(utterance, by).values())] += Measures.of(presented, entry)
        unfinished += bool(utterance.unfinished)
        untimed += not entry.milliseconds
    if not groups:
        raise InputError("there is no utterance to measure; give a touch log", options.logs[0])
    warn_of_unfinished(unfinished)
    if untimed:
        say(f"utterances without times, which wpm leaves out: {untimed}")
    return groups


def _rounded(cell: object) -> object:
    return f"{cell:.2f}" if isinstance(cell, float) else "" if cell is None else cell
