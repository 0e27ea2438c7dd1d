"""build, compare and export."""

from argparse import Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

from keyfst import files
from keyfst.build import Settings, build_model, import_arpa
from keyfst.build.export import export
from keyfst.cli import show_stages
from keyfst.cli.common import workers_for
from keyfst.errors import InputError
from keyfst.evaluation.tables import table
from keyfst.experiment import HEADINGS, Experiment
from keyfst.language import Language
from keyfst.model import Model


def build(options: Namespace) -> None:
    if bool(options.texts) == bool(options.arpa) or (
        options.arpa and (options.words or options.vocabulary)
    ):
        raise InputError("give either a corpus, with any word lists, or --arpa alone")
    show_stages()
    language, renormalize = Language.load(options.lang), not options.no_renormalize
    if not language.spaced:
        raise InputError("build Chinese models with `keyfst pinyin build`")
    settings = Settings(
        options.max_units,
        options.max_ngrams,
        renormalize,
        subwords=options.units == "subword",
        annotated=options.annotated,
    )
    # Opened first, so that an output that cannot be written stops the build before it starts.
    with files.replacing(options.output) as output, workers_for(options) as workers:
        if options.arpa:
            model = import_arpa(options.arpa, language, renormalize)
        else:
            model = build_model(
                options.texts, language, settings, options.words, options.vocabulary, workers.map
            )
        model.write(output)


def compare(options: Namespace) -> None:
    show_stages()
    with TemporaryDirectory() as scratch:
        experiment = Experiment(
            options.texts, Language.load(options.lang), Path(options.keep or scratch)
        )
        experiment.build(
            Settings(options.max_units, options.max_ngrams), options.words, options.vocabulary
        )
        print(table(HEADINGS, experiment.rows(options.logs, options.layout)))


def export_model(options: Namespace) -> None:
    export(Model(options.model), Path(options.output))
