"""pinyin convert and pinyin eval."""

import time
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TypeVar

from keyfst import files
from keyfst.cli.common import (
    dictionary_for,
    format_result,
    nbest_for,
    print_lines,
    rescore_for,
    to_json,
    workers_for,
)
from keyfst.errors import InputError
from keyfst.pinyin.cases import Case, read_cases, read_parallel
from keyfst.pinyin.converter import BUNDLED_GPT, Converter
from keyfst.pinyin.first_pass import DEFAULT_BEAM, DEFAULT_CANDIDATES

R = TypeVar("R")
CHUNK_CASES = 50


def gpt_for(options: Namespace) -> files.StrPath | None:
    gpt: str | None = options.gpt
    if gpt and gpt not in ("none", BUNDLED_GPT) and Path(gpt).exists():
        return Path(gpt).absolute()  # As a path, it is sent to a cluster's workers.
    return gpt


def _converter(options: Namespace) -> Converter:
    return Converter(
        options.model,
        gpt=gpt_for(options),
        gpt_alone=options.gpt_alone,
        threads=max(options.gpt_threads, 1),
        dictionary=dictionary_for(options),
        fuzzy=[rule.strip() for listed in options.fuzzy for rule in listed.split(",")],
        shuangpin=options.shuangpin,
        beam=DEFAULT_BEAM if options.beam is None else options.beam,
        rescore=rescore_for(options),
    )


def _each(work: Callable[[Case], R], cases: list[Case]) -> list[R]:
    return [work(case) for case in cases]


def _map_cases(work: Callable[[Case], R], cases: Iterable[Case], options: Namespace) -> Iterator[R]:
    with workers_for(options) as workers:
        chunks = files.chunked(cases, CHUNK_CASES if workers.jobs > 1 else 1, lambda _: 1)
        yield from chain.from_iterable(workers.map(partial(_each, work), chunks))


def _case_line(converter: Converter, nbest: int, abbreviate: bool, format: str, case: Case) -> str:
    return format_result(converter.convert_case(case, nbest, abbreviate), format)


def convert(options: Namespace) -> None:
    converter, nbest = _converter(options), nbest_for(options, DEFAULT_CANDIDATES)
    work = partial(_case_line, converter, nbest, options.abbreviate, options.format)
    if options.cases:
        print_lines(_map_cases(work, read_cases(options.cases), options), options.output)
        return

    def line_for(text: str) -> str:
        if options.abbreviate or options.gpt_alone:
            return work(Case(pinyin=text.replace("'", " "), context=options.context))
        result = converter.convert(text, options.context, nbest)
        if not (options.leading and options.format == "jsonl"):
            return format_result(result, options.format)
        leading = [
            {"text": part, "length": length}
            for part, length in converter.leading(text, options.context)
        ]
        return to_json(result.to_json() | {"leading": leading})

    texts = (
        [" ".join(options.pinyin)]
        if options.pinyin
        else (line for _, line in files.read_lines("-"))
    )
    print_lines(map(line_for, texts), options.output, interactive=True)


def _timed(converter: Converter, abbreviate: bool, case: Case) -> tuple[Case, list[str], float]:
    start = time.perf_counter()
    result = converter.convert_case(case, DEFAULT_CANDIDATES, abbreviate)
    return case, [candidate.text for candidate in result.candidates], time.perf_counter() - start


def evaluate(options: Namespace) -> None:
    from keyfst.pinyin.scores import Scores

    sources = [read_cases(path, need_text=True) for path in [*options.files, options.cases] if path]
    if options.parallel:
        sources.append(read_parallel(*options.parallel))
    converter, scores = _converter(options), Scores()
    results = _map_cases(partial(_timed, converter, options.abbreviate), chain(*sources), options)
    for case, texts, seconds in files.progress(results, "cases"):
        scores.add(case, texts, seconds)
    if not scores.overall.cases:
        raise InputError("there is no case to score; give a file of cases, or --parallel")
    print(
        to_json(scores.summary() | {"models": converter.models})
        if options.json
        else scores.tables()
    )
