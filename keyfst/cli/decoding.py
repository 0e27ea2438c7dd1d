"""decode, eval, correct and plot."""

from argparse import Namespace
from functools import partial
from typing import Any

from keyfst import files
from keyfst.cli.common import (
    bad_line_counter,
    dictionary_for,
    format_result,
    nbest_for,
    print_lines,
    to_json,
    workers_for,
)
from keyfst.decoder.decoder import DEFAULT_BEAM, Decoder, check_nbest
from keyfst.decoder.logs import map_logs
from keyfst.errors import InputError
from keyfst.logs import Utterance, read_log
from keyfst.model import Model


def _decoder(options: Namespace, name: str) -> Decoder:
    model, kind = Model(name), Decoder
    if not model.language.spaced:
        from keyfst.pinyin import TapDecoder

        kind = TapDecoder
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


def _decoded_line(decoder: Decoder, utterance: Utterance, nbest: int, format: str) -> str:
    return format_result(decoder.decode_utterance(utterance, nbest), format)


def decode(options: Namespace) -> None:
    check_nbest(nbest_for(options))
    work = partial(_decoded_line, nbest=nbest_for(options), format=options.format)
    decoder = _decoder(options, options.model)
    with workers_for(options) as workers, bad_line_counter(options) as on_error:
        lines = map_logs(work, decoder, options.logs, workers, on_error)
        print_lines(lines, options.output, interactive="-" in options.logs)


def correct(options: Namespace) -> None:
    decoder = _decoder(options, options.model)
    texts = (
        [" ".join(options.text)] if options.text else (line for _, line in files.read_lines("-"))
    )
    results = (decoder.correct(text, options.context, nbest_for(options)) for text in texts)
    print_lines(
        (format_result(result, options.format) for result in results),
        options.output,
        interactive=True,
    )


def _texts(
    decoder: Decoder, utterance: Utterance, rival: Decoder | None, explain: bool
) -> tuple[str, str, str, Any]:
    from keyfst.evaluation.diagnosis import diagnose
    from keyfst.evaluation.error_rates import reference_of

    reference, text = reference_of(utterance), decoder.decode_utterance(utterance).text
    rival_text = rival.decode_utterance(utterance).text if rival else ""
    return reference, text, rival_text, diagnose(decoder, utterance, text) if explain else None


def evaluate(options: Namespace) -> None:
    from keyfst.evaluation.error_rates import Tally
    from keyfst.evaluation.suggestions import SuggestionTally

    decoder, report = _decoder(options, options.model), None
    rival = _decoder(options, options.against) if options.against else None
    if options.report:
        from keyfst.evaluation.report import Report

        report = Report(decoder)
    tally, rival_tally, helped, lines = Tally(), Tally(), SuggestionTally(), []
    with workers_for(options) as workers, bad_line_counter(options) as on_error:
        work = partial(_texts, rival=rival, explain=report is not None)
        results = map_logs(work, decoder, options.logs, workers, on_error)
        for reference, text, rival_text, diagnosis in files.progress(results, "utterances"):
            tally.add(reference, text)
            if rival:
                rival_tally.add(reference, rival_text)
            if options.suggestions:
                helped.add(decoder, reference)
            if report:
                report.add(diagnosis)
            if options.show:
                lines.append(text)
    if not tally.words:
        raise InputError("there is no utterance to score; give a touch log", options.logs[0])
    summary = tally.summary() | (helped.summary() if options.suggestions else {})
    if rival:
        summary["against"] = {"model": options.against, **tally.against(rival_tally)}
    if report:
        report.write(options.report, summary)
    as_json = options.json or options.format == "jsonl"
    print_lines([*lines, to_json(summary) if as_json else _describe(summary)], options.output)


def _describe(summary: dict[str, Any]) -> str:
    text = (
        "WER {wer:.2f}% (95% interval {wer_interval[0]:.2f} to {wer_interval[1]:.2f}), "
        "cased WER {cased_wer:.2f}%, CER {cer:.2f}%, on {words} words in {utterances} utterances"
    ).format(**summary)
    if "keystroke_savings" in summary:
        text += (
            "\nKeystroke savings {keystroke_savings:.1f}%, "
            "false corrections {false_corrections:.2f}%"
        ).format(**summary)
    if "against" in summary:
        text += (
            "\nAgainst {model} (WER {wer:.2f}%): {difference:+.2f} points "
            "(95% interval {difference_interval[0]:+.2f} to {difference_interval[1]:+.2f})"
        ).format(**summary["against"])
    return text


def plot(options: Namespace) -> None:
    from keyfst.evaluation.plots import save, utterance_figure

    utterance = next((u for u in read_log(options.log) if str(u.id) == options.id), None)
    if utterance is None:
        raise InputError(
            f"no utterance has the id {options.id!r}; `decode --format jsonl` lists them",
            options.log,
        )
    save(utterance_figure(_decoder(options, options.model), utterance), options.output)
