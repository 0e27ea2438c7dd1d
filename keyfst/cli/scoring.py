"""eval and score."""

import re
import warnings
from argparse import Namespace
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from keyfst import files
from keyfst.cli.common import BadLines, print_lines, to_json, warn_of_unfinished, workers_for
from keyfst.cli.decoding import decoder_for, rival_for
from keyfst.decoder import TouchDecoder
from keyfst.decoder.logs import map_logs
from keyfst.errors import InputError
from keyfst.evaluation.error_rates import Tally, reference_of
from keyfst.evaluation.hypotheses import is_blank, paired, read_outputs, read_references
from keyfst.evaluation.labels import Labels, label_names, labels_of
from keyfst.evaluation.scoreboard import Scoreboard
from keyfst.evaluation.suggestions import SuggestionTally
from keyfst.logs import Utterance
from keyfst.logs.layouts import UnknownLayoutError
from keyfst.results import Candidate, check_nbest

if TYPE_CHECKING:
    from keyfst.evaluation.diagnosis import Diagnosis

Diagnose = Callable[[TouchDecoder, Utterance, Candidate], "Diagnosis"]


class _Outcome(NamedTuple):
    reference: str
    texts: list[str]  # Of the candidates, best first.
    rival_text: str | None
    diagnosis: "Diagnosis | None"
    labels: Labels
    unfinished: bool


def _outcomes(
    decoder: TouchDecoder,
    chunk: Iterator[Utterance],
    nbest: int,
    rival: TouchDecoder | None,
    explain: Diagnose | None,
    names: list[str],
) -> list[_Outcome | None]:
    """None for a line that was skipped."""
    utterances = list(chunk)
    rival_results = rival.decode_all(utterances) if rival else None
    return [
        _Outcome(
            reference_of(utterances[at]),
            [candidate.text for candidate in result.candidates],
            rival_results[at].text if rival_results else None,
            explain(decoder, utterances[at], result.candidates[0]) if explain else None,
            labels_of(utterances[at], names),
            bool(utterances[at].unfinished),
        )
        if utterances[at].place[0]
        else None
        for at, result in enumerate(decoder.decode_all(utterances, nbest))
    ]


def evaluate(options: Namespace) -> None:
    nbest = 1 if options.nbest is None else check_nbest(options.nbest)
    decoder, report = decoder_for(options, options.model), None
    rival = rival_for(options) if options.against else None
    explain = None
    if options.report:
        from keyfst.evaluation.diagnosis import diagnose
        from keyfst.evaluation.report import Report

        report, explain = Report(decoder, options.logs, label_names(options.by)), diagnose
    oracle, helped, lines = Tally(), SuggestionTally(), []
    bad, languages, unfinished = BadLines(), Counter[str](), 0
    # A release may mix in a few utterances from other keyboards.
    passable = InputError if options.skip_bad else UnknownLayoutError
    with _scoreboard(options) as board, workers_for(options) as workers:
        names = [*board.label_names, "language"]
        work = partial(_outcomes, nbest=nbest, rival=rival, explain=explain, names=names)
        outcomes = map_logs(work, decoder, options.logs, workers, bad.add, reference_of, passable)
        for outcome in files.progress(outcomes, "utterances"):
            if options.show:
                lines.append(outcome.texts[0] if outcome else "")
            if outcome is None:
                continue
            languages[outcome.labels["language"]] += 1
            unfinished += outcome.unfinished
            board.add(outcome.labels, outcome.reference, outcome.texts[0], outcome.rival_text)
            if nbest > 1:
                oracle.add_closest(outcome.reference, outcome.texts)
            if options.suggestions:
                helped.add(decoder, outcome.reference)
            if report and outcome.diagnosis:
                report.add(outcome.diagnosis)
        if not len(board):
            problem = "there is no utterance to score; give a touch log"
            raise bad.first or InputError(problem, options.logs[0])
    bad.report()
    warn_of_unfinished(unfinished)
    _warn_of_other_languages(languages, decoder.model.language.name)
    summary = board.summary() | (helped.summary() if options.suggestions else {})
    if bad.count:
        summary["skipped"] = bad.count
    if nbest > 1:
        summary |= {"nbest": nbest, "oracle_wer": oracle.wer}
    if report:
        report.write(options.report, summary)
    lines += (
        [to_json(summary)] if options.json or options.format == "jsonl" else board.describe(summary)
    )
    print_lines(lines, options.output)


def score(options: Namespace) -> None:
    paths = [options.hypotheses, *([options.against] if options.against else [])]
    if [*paths, options.reference].count("-") > 1:
        raise InputError("standard input can be only one of the files; name the others")
    references = read_references(options.reference)
    scored = [reference for reference in references if not is_blank(reference)]
    if not scored:
        raise InputError("there is no reference; give a log, or a text", options.reference)
    systems = [paired(references, read_outputs(path), path) for path in paths]
    with _scoreboard(options) as board:
        for reference, *texts in zip(scored, *systems, strict=True):
            board.add(labels_of(reference, board.label_names), reference_of(reference), *texts)
    warn_of_unfinished(sum(bool(reference.unfinished) for reference in scored))
    summary = board.summary()
    print_lines([to_json(summary)] if options.json else board.describe(summary), options.output)


@contextmanager
def _scoreboard(options: Namespace) -> Iterator[Scoreboard]:
    by = label_names(options.by)
    with files.write_text(options.csv) if options.csv else nullcontext() as rows:
        yield Scoreboard(by, options.against, rows)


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
