"""simulate, fit and convert."""

from argparse import Namespace

from keyfst import files
from keyfst.cli import say, show_stages
from keyfst.errors import InputError
from keyfst.inputs import note_input
from keyfst.logs import Utterance, read_log, write_log
from keyfst.spatial.layout import Layout
from keyfst.spatial.parameters import Parameters
from keyfst.spatial.simulate import Simulator


def simulate(options: Namespace) -> None:
    from keyfst.pinyin.simulate import simulated

    layout = Layout.load(options.layout)
    simulator = Simulator(layout, Parameters.load(options.spatial), options.seed)
    lines = ((number, " ".join(line.split())) for number, line in files.read_lines(options.text))
    utterances = (
        Utterance(
            id=f"{options.mode}-{number}",
            layout=layout.name,
            text=text,
            strokes=simulated(simulator, text, options.mode, options.by_words),
        )
        for number, text in lines
        if text
    )
    write_log(files.progress(utterances, "utterances"), options.output)


def fit_parameters(options: Namespace) -> None:
    from keyfst.cli.common import rescore_for
    from keyfst.decoder import Decoder
    from keyfst.fit import Sample, fit
    from keyfst.fit.second_pass import fit_weights
    from keyfst.model import Model
    from keyfst.rescore.sources import load_scorer

    show_stages()
    layout = Layout.load(options.layout) if options.layout else None
    utterances = [
        u for path in options.logs for u in read_log(path) if options.user in (None, str(u.user))
    ]
    sample = Sample(Model(options.model), utterances, layout)
    # Loaded first, so that a wrong name costs no time.
    scorer = load_scorer(source) if (source := rescore_for(options)) else None
    parameters = fit([sample], Parameters.load(options.spatial))
    if scorer:
        decoder = Decoder(sample.model, layout, spatial=parameters, rescore=scorer)
        parameters.rescorers |= fit_weights(decoder, utterances)
    parameters.save(options.output)


def convert(options: Namespace) -> None:
    from keyfst.logs.conversion import Conversion
    from keyfst.logs.convert import convert_logs

    if options.layout:
        note_input(options.layout)  # Even where the log only names it.
    conversion = Conversion(
        layout=options.layout,
        output=options.output,
        columns=dict(_pairs(options.column, "--column FIELD=HEADING")),
        ignored=options.ignore,
        events={name: phase for phase, name in _pairs(options.event, "--event PHASE=NAME")},
        size=options.size,
        time_unit=options.time_unit,
        decimal=options.decimal,
    )
    convert_logs(options.source, options.logs, conversion)
    for line in conversion.report():
        say(line)


def _pairs(settings: list[str], form: str) -> list[tuple[str, str]]:
    if not all("=" in setting for setting in settings):
        raise InputError(f"write {form}")
    return [(key.strip().lower(), value) for key, _, value in (s.partition("=") for s in settings)]
