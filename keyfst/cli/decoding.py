"""decode, correct and plot."""

from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from functools import partial
from pathlib import Path

from keyfst import files
from keyfst.cli.common import (
    BadLines,
    dictionary_for,
    format_result,
    nbest_for,
    print_lines,
    rescore_for,
    workers_for,
)
from keyfst.decoder import Decoder
from keyfst.decoder.logs import map_logs
from keyfst.decoder.touch import DEFAULT_BEAM, TouchDecoder
from keyfst.errors import InputError
from keyfst.logs import Utterance, read_log
from keyfst.model import Model
from keyfst.model.header import MAGIC
from keyfst.results import WordArc, check_nbest


def decoder_for(options: Namespace, name: str) -> TouchDecoder:
    model = Model(name)
    kind: Callable[..., TouchDecoder] = Decoder
    if not model.language.spaced:
        from keyfst.cli.pinyin import gpt_for
        from keyfst.pinyin import TapDecoder

        kind = partial(TapDecoder, gpt=gpt_for(options))
    elif options.gpt not in (None, "none"):
        raise InputError("--gpt is for pinyin models; leave it out", model.path)
    beam = DEFAULT_BEAM if options.beam is None else options.beam
    return kind(
        model,
        options.layout,
        spatial=options.spatial,
        beam=beam,
        dictionary=dictionary_for(options),
        second=options.second,
        rejoin=options.rejoin,
        rescore=rescore_for(options),
    )


def rival_for(options: Namespace) -> TouchDecoder:
    """The decoder that `--against` names: it has another model, parameter file or rescorer."""
    from keyfst.rescore.sources import is_hub_name, is_ngram_file

    other, rival = options.against, copy(options)
    # A mistyped model's name must not go to the hub.
    on_hub = is_hub_name(other) and ("/" in other or options.rescore) and not Path(other).exists()
    is_bundled = (files.DATA / "models" / f"{other.lower()}.keyfst").is_file()
    if other == "default":
        rival.spatial = None
    elif is_bundled or files.opening(other, len(MAGIC)) == MAGIC:
        rival.model = other
    elif other in ("none", "zh-gpt") or on_hub or Path(other).is_dir() or is_ngram_file(other):
        rival.rescore = other
    elif Path(other).is_file() or other.endswith(".toml"):
        rival.spatial = other
    else:
        rival.model = other
    return decoder_for(rival, rival.model)


def _decoded_lines(
    decoder: TouchDecoder, utterances: Iterator[Utterance], nbest: int, format: str
) -> list[str]:
    return [format_result(result, format) for result in decoder.decode_all(utterances, nbest)]


def _lines_and_lattices(
    decoder: TouchDecoder, utterances: Iterator[Utterance], nbest: int, format: str
) -> list[tuple[str, object, Sequence[WordArc]]]:
    chunk = list(utterances)
    lines = _decoded_lines(decoder, iter(chunk), nbest, format)
    return [
        (line, utterance.id, decoder.utterance_lattice(utterance).words)
        for line, utterance in zip(lines, chunk, strict=True)
    ]


def _archived(results: Iterable[tuple[str, object, Sequence[WordArc]]], path: str) -> Iterator[str]:
    from keyfst.word_fsts import lattice_archive

    with lattice_archive(path) as add:
        for line, name, words in results:
            add(name, words)
            yield line


def decode(options: Namespace) -> None:
    check_nbest(nbest_for(options))
    form = {"nbest": nbest_for(options), "format": options.format}
    decoder = decoder_for(options, options.model)
    bad = BadLines()
    with workers_for(options) as workers:
        on_error = bad.add if options.skip_bad else None
        inputs = decoder, options.logs, workers, on_error
        if options.lattices:
            lines = _archived(
                map_logs(partial(_lines_and_lattices, **form), *inputs), options.lattices
            )
        else:
            lines = map_logs(partial(_decoded_lines, **form), *inputs)
        print_lines(lines, options.output, interactive="-" in options.logs)
    bad.report()


def correct(options: Namespace) -> None:
    decoder = decoder_for(options, options.model)
    texts = (
        [" ".join(options.text)] if options.text else (line for _, line in files.read_lines("-"))
    )
    results = (decoder.correct(text, options.context, nbest_for(options)) for text in texts)
    print_lines(
        (format_result(result, options.format) for result in results),
        options.output,
        interactive=True,
    )


def plot(options: Namespace) -> None:
    from keyfst.evaluation.plots import save, utterance_figure

    utterance = next((u for u in read_log(options.log) if str(u.id) == options.id), None)
    if utterance is None:
        raise InputError(
            f"no utterance has the id {options.id!r}; `decode --format jsonl` lists them",
            options.log,
        )
    save(utterance_figure(decoder_for(options, options.model), utterance), options.output)
