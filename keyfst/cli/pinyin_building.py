"""pinyin build and pinyin dataset."""

from argparse import Namespace
from dataclasses import fields
from pathlib import Path

from keyfst import files
from keyfst.cli import show_stages
from keyfst.cli.common import print_lines, to_json
from keyfst.errors import InputError


def build(options: Namespace) -> None:
    from keyfst.build.grammar import Limits
    from keyfst.pinyin.build import build_from_arpa, build_from_text

    if bool(options.texts) == bool(options.arpa):
        raise InputError("give either a corpus or --arpa")
    if options.arpa and (options.words or options.mix):
        raise InputError("--words and --mix need a corpus; leave them out with --arpa")
    try:
        mixed = [(path, float(share)) for path, share in options.mix]
    except ValueError:
        raise InputError("--mix takes a text and then its share, such as 0.3") from None
    show_stages()
    with files.replacing(options.output) as output:
        if options.arpa:
            model = build_from_arpa(options.arpa, options.dictionary)
        else:
            limits = Limits(options.max_units, options.max_ngrams)
            model = build_from_text(
                options.texts,
                limits,
                options.dictionary,
                options.words,
                mixed,
                options.character_ngrams,
            )
        model.write(output)


def dataset(options: Namespace) -> None:
    from keyfst.pinyin.dataset import make_cases

    print_lines(
        map(to_json, make_cases(options.documents, options.per_cell, options.seed)), options.output
    )


def train(options: Namespace) -> None:
    from keyfst.pinyin.gpt import training

    show_stages()
    given = {field.name: getattr(options, field.name) for field in fields(training.Recipe)}
    recipe = training.Recipe(**{name: value for name, value in given.items() if value is not None})
    training.train(
        options.texts, recipe, Path(options.output), max(options.save_every, 1), options.device
    )


def sample(options: Namespace) -> None:
    from keyfst.pinyin.gpt import sampling, training

    models = training.read_sentences(options.texts)
    sentences = sampling.sample(options.gpt, models, options.count, options.seed, options.device)
    print_lines(files.progress(sentences, "sentences"), options.output)


def quantize(options: Namespace) -> None:
    from keyfst.pinyin.gpt.checkpoint import load_checkpoint

    load_checkpoint(options.checkpoint).save_quantised(options.output)
