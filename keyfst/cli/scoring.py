"""eval."""

import re
import warnings
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from keyfst import files
from keyfst.cli.common import BadLines, print_lines, to_json, workers_for
from keyfst.cli.decoding import decoder_for, rival_for
from keyfst.decoder import TouchDecoder
from keyfst.decoder.logs import map_logs
from keyfst.errors import InputError
from keyfst.evaluation.diagnosis import Diagnosis, diagnose
from keyfst.evaluation.error_rates import Tally, reference_of
from keyfst.evaluation.suggestions import SuggestionTally
from keyfst.logs import Utterance
from keyfst.logs.layouts import UnknownLayoutError
from keyfst.results import check_nbest


class _Outcome(NamedTuple):
    reference: str
    texts: list[str]  # Of the candidates, best first.
    rival_text: str | None
    diagnosis: Diagnosis | None
    language: str


def _outcomes(
    decoder: TouchDecoder,
    chunk: Iterator[Utterance],
    nbest: int,
    rival: TouchDecoder | None,
    explain: bool,
) -> list[_Outcome | None]:
    """None for a line that was skipped."""
    utterances = list(chunk)
    rival_results = rival.decode_all(utterances) if rival else None
    return [
        _Outcome(
            reference_of(utterances[at]),
            [candidate.text for candidate in result.candidates],
            rival_results[at].text if rival_results else None,
            diagnose(decoder, utterances[at], result.text) if explain else None,
            str(utterances[at].language or ""),
        )
        if utterances[at].place[0]
        else None
        for at, result in enumerate(decoder.decode_all(utterances, nbest))
    ]


def evaluate(options: Namespace) -> None:
    nbest = 1 if options.nbest is None else check_nbest(options.nbest)
    decoder, report = decoder_for(options, options.model), None
    rival = rival_for(options, decoder) if options.against else None
    if options.report:
        from keyfst.evaluation.report import Report

        report = Report(decoder)
    tally, rival_tally, oracle, helped, lines = Tally(), Tally(), Tally(), SuggestionTally(), []
    bad, languages = BadLines(), Counter[str]()
    # A release may mix in a few utterances from other keyboards.
    passable = InputError if options.skip_bad else UnknownLayoutError
    with workers_for(options) as workers:
        work = partial(_outcomes, nbest=nbest, rival=rival, explain=report is not None)
        outcomes = map_logs(work, decoder, options.logs, workers, bad.add, reference_of, passable)
        for outcome in files.progress(outcomes, "utterances"):
            if options.show:
                lines.append(outcome.texts[0] if outcome else "")
            if outcome is None:
                continue
            reference, texts, rival_text, diagnosis, language = outcome
            languages[language] += 1
            tally.add(reference, texts[0])
            if nbest > 1:
                oracle.add_closest(reference, texts)
            if rival_text is not None:
                rival_tally.add(reference, rival_text)
            if options.suggestions:
                helped.add(decoder, reference)
            if report and diagnosis:
                report.add(diagnosis)
    if not tally.words:
        nothing = InputError("there is no utterance to score; give a touch log", options.logs[0])
        raise bad.first or nothing
    bad.report()
    _warn_of_other_languages(languages, decoder.model.language.name)
    summary = tally.summary() | (helped.summary() if options.suggestions else {})
    if bad.count:
        summary["skipped"] = bad.count
    if nbest > 1:
        summary |= {"nbest": nbest, "oracle_wer": oracle.wer}
    if rival:
        summary["against"] = {"model": options.against, **tally.against(rival_tally)}
    if report:
        report.write(options.report, summary)
    as_json = options.json or options.format == "jsonl"
    print_lines([*lines, *([to_json(summary)] if as_json else _describe(summary))], options.output)


def _warn_of_other_languages(counts: Counter[str], own: str) -> None:
    def without_region(tag: str) -> str:
        return re.split("[-_]", tag.strip().lower())[0]

    others = [
        f"{count} in {language!r}"
        for language, count in counts.most_common()
        if without_region(language) not in ("", without_region(own))
    ]
    if others:
        warnings.warn(
            f"the model's language is {own!r}, but of {counts.total()} utterances scored, the log "
            f"has {', '.join(others[:5])}; score each language with its own model",
            stacklevel=1,
        )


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
