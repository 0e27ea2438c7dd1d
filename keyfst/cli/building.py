"""build, compare and export."""

from argparse import Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

from keyfst import files
from keyfst.build import Settings, import_arpa
from keyfst.build.export import export
from keyfst.build.from_text import model_of
from keyfst.build.material import Sources, Weighted, read_material
from keyfst.cli import show_stages
from keyfst.cli.common import workers_for
from keyfst.errors import InputError
from keyfst.evaluation.tables import table
from keyfst.experiment import HEADINGS, Experiment
from keyfst.language import Language
from keyfst.lm_build import progress
from keyfst.lm_build.workspace import DEFAULT_MEMORY, Workspace
from keyfst.model import Model
from keyfst.model.stored import StoredModel
from keyfst.parallel import Workers
from keyfst.spatial.layout import Layout


def build(options: Namespace) -> None:
    extras = options.vocabulary or options.dictionary or options.held_out or options.misspellings
    if (options.texts or extras) if options.arpa else not (options.texts or options.words):
        raise InputError("give a corpus or --words; or --arpa with no other files than --words")
    if options.arpa and options.memory:
        raise InputError("an ARPA file is read whole; leave out --memory")
    show_stages()
    language, renormalize = Language.load(options.lang), not options.no_renormalize
    Layout.of_language(language)  # So that a fault in it costs no time.
    if not language.spaced:
        raise InputError("build Chinese models with `keyfst pinyin build`")
    settings = Settings(
        options.max_units,
        options.max_ngrams,
        renormalize,
        options.order,
        options.word_classes,
        subwords=options.units == "subword",
        annotated=options.annotated,
    )
    # Opened first, so that an output that cannot be written stops the build before it starts.
    with files.replacing(options.output) as output, workers_for(options) as workers:
        if options.arpa:
            model = import_arpa(options.arpa, language, renormalize, _sources(options).word_lists)
        else:
            model = _from_text(options, language, settings, workers if workers.remote else None)
        model.write(output)


def _from_text(
    options: Namespace, language: Language, settings: Settings, cluster: Workers | None
) -> StoredModel:
    with progress.shown(settings.passes) as bar:
        workspace = Workspace(options.memory or DEFAULT_MEMORY, options.jobs, cluster, bar)
        material = read_material(
            _sources(options), language, settings.annotated, workspace, settings.most_words
        )
        return model_of(material, settings)


def compare(options: Namespace) -> None:
    show_stages()
    with TemporaryDirectory() as scratch:
        experiment = Experiment(Language.load(options.lang), Path(options.keep or scratch))
        experiment.build(
            _sources(options),
            Settings(
                options.max_units,
                options.max_ngrams,
                order=options.order,
                word_classes=options.word_classes,
            ),
        )
        print(table(HEADINGS, experiment.rows(options.logs, options.layout)))


def _sources(options: Namespace) -> Sources:
    texts, lists = ([*map(_weighted, names)] for names in (options.texts, options.words))
    return Sources(
        texts, lists, options.vocabulary, options.dictionary, options.held_out, options.misspellings
    )


def _weighted(argument: str) -> Weighted:
    path, colon, weight = argument.rpartition(":")
    if not colon or Path(argument).exists() or not Path(path).is_file():
        return Weighted(argument)
    try:
        return Weighted(path, float(weight))
    except ValueError:
        raise InputError(f"{weight!r} is no weight; write a number, such as 0.5", path) from None


def export_model(options: Namespace) -> None:
    export(Model(options.model), Path(options.output))
