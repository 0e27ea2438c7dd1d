"""decode, correct and plot."""

from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial

from keyfst import files
from keyfst.cli.common import (
    BadLines,
    dictionary_for,
    format_result,
    nbest_for,
    print_lines,
    workers_for,
)
from keyfst.decoder import Decoder
from keyfst.decoder.logs import map_logs
from keyfst.decoder.touch import DEFAULT_BEAM, TouchDecoder
from keyfst.errors import InputError
from keyfst.logs import Utterance, read_log
from keyfst.model import Model
from keyfst.results import check_nbest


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
    )


def _decoded_lines(
    decoder: TouchDecoder, utterances: Iterator[Utterance], nbest: int, format: str
) -> list[str]:
    return [format_result(result, format) for result in decoder.decode_all(utterances, nbest)]


def decode(options: Namespace) -> None:
    check_nbest(nbest_for(options))
    work = partial(_decoded_lines, nbest=nbest_for(options), format=options.format)
    decoder = decoder_for(options, options.model)
    bad = BadLines()
    with workers_for(options) as workers:
        on_error = bad.add if options.skip_bad else None
        lines = map_logs(work, decoder, options.logs, workers, on_error)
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
