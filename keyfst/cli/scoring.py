"""eval."""

from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from keyfst import files
from keyfst.cli.common import bad_line_counter, print_lines, to_json, workers_for
from keyfst.cli.decoding import decoder_for
from keyfst.decoder.decoder import Decoder, check_nbest
from keyfst.decoder.logs import map_logs
from keyfst.errors import InputError
from keyfst.evaluation.diagnosis import Diagnosis, diagnose
from keyfst.evaluation.error_rates import Tally, reference_of
from keyfst.evaluation.suggestions import SuggestionTally
from keyfst.logs import Utterance


class _Outcome(NamedTuple):
    reference: str
    texts: list[str]  # Of the candidates, best first.
    rival_text: str | None
    diagnosis: Diagnosis | None


def _outcomes(
    decoder: Decoder, chunk: Iterator[Utterance], nbest: int, rival: Decoder | None, explain: bool
) -> list[_Outcome]:
    utterances = list(chunk)
    rival_results = rival.decode_all(utterances) if rival else None
    return [
        _Outcome(
            reference_of(utterances[at]),
            [candidate.text for candidate in result.candidates],
            rival_results[at].text if rival_results else None,
            diagnose(decoder, utterances[at], result.text) if explain else None,
        )
        for at, result in enumerate(decoder.decode_all(utterances, nbest))
    ]


def evaluate(options: Namespace) -> None:
    nbest = 1 if options.nbest is None else check_nbest(options.nbest)
    decoder, report = decoder_for(options, options.model), None
    rival = decoder_for(options, options.against) if options.against else None
    if options.report:
        from keyfst.evaluation.report import Report

        report = Report(decoder)
    tally, rival_tally, oracle, helped, lines = Tally(), Tally(), Tally(), SuggestionTally(), []
    with workers_for(options) as workers, bad_line_counter(options) as on_error:
        work = partial(_outcomes, nbest=nbest, rival=rival, explain=report is not None)
        outcomes = map_logs(work, decoder, options.logs, workers, on_error, check=reference_of)
        for reference, texts, rival_text, diagnosis in files.progress(outcomes, "utterances"):
            tally.add(reference, texts[0])
            if nbest > 1:
                oracle.add_closest(reference, texts)
            if rival_text is not None:
                rival_tally.add(reference, rival_text)
            if options.suggestions:
                helped.add(decoder, reference)
            if report and diagnosis:
                report.add(diagnosis)
            if options.show:
                lines.append(texts[0])
    if not tally.words:
        raise InputError("there is no utterance to score; give a touch log", options.logs[0])
    summary = tally.summary() | (helped.summary() if options.suggestions else {})
    if nbest > 1:
        summary |= {"nbest": nbest, "oracle_wer": oracle.wer}
    if rival:
        summary["against"] = {"model": options.against, **tally.against(rival_tally)}
    if report:
        report.write(options.report, summary)
    as_json = options.json or options.format == "jsonl"
    print_lines([*lines, *([to_json(summary)] if as_json else _describe(summary))], options.output)


def _describe(summary: dict[str, Any]) -> Iterator[str]:
    yield (
        "WER {wer:.2f}% (95% interval {wer_interval[0]:.2f} to {wer_interval[1]:.2f}), "
        "cased WER {cased_wer:.2f}%, CER {cer:.2f}%, on {words} words in {utterances} utterances"
    ).format(**summary)
    if "oracle_wer" in summary:
        yield "WER {oracle_wer:.2f}% with the closest of {nbest} candidates".format(**summary)
    if "keystroke_savings" in summary:
        yield (
            "Keystroke savings {keystroke_savings:.1f}%, false corrections {false_corrections:.2f}%"
        ).format(**summary)
    if "against" in summary:
        yield (
            "Against {model} (WER {wer:.2f}%): {difference:+.2f} points "
            "(95% interval {difference_interval[0]:+.2f} to {difference_interval[1]:+.2f})"
        ).format(**summary["against"])
