"""pinyin convert and pinyin eval."""

import sys
import time
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple, TypeVar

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
from keyfst.pinyin.cases import Case, Typed, read_cases, read_parallel
from keyfst.pinyin.converter import BUNDLED_GPT, Converter
from keyfst.pinyin.first_pass import DEFAULT_BEAM, DEFAULT_CANDIDATES
from keyfst.pinyin.graph import MAX_CHARACTERS
from keyfst.pinyin.runs import stretches
from keyfst.results import Result

T = TypeVar("T", bound=Case | Typed)
R = TypeVar("R")
CHUNK_LETTERS = 4000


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


def _in_chunks(
    work: Callable[[list[T]], list[R]], items: Iterable[T], options: Namespace
) -> Iterator[R]:
    with workers_for(options) as workers:
        # One job answers each case from standard input before it reads the next.
        size = 1 if options.cases == "-" and workers.jobs == 1 else CHUNK_LETTERS
        chunks = files.chunked(items, size, lambda item: len(item.pinyin) + 1)
        yield from chain.from_iterable(workers.map(work, chunks))


class _Job(NamedTuple):
    """What is done with each chunk, perhaps on another machine."""

    converter: Converter
    nbest: int
    abbreviate: bool
    unspaced: bool

    def results(self, inputs: Sequence[Case | Typed]) -> list[Result]:
        if self.unspaced:
            inputs = [i.typed(self.abbreviate) if isinstance(i, Case) else i for i in inputs]
        return self.converter.convert_all(inputs, self.nbest, self.abbreviate)

    def lines(self, format: str, inputs: Sequence[Case | Typed]) -> list[str]:
        return [format_result(result, format) for result in self.results(inputs)]

    def lines_with_leading(self, inputs: Sequence[Case | Typed]) -> list[str]:
        lines = []
        for item, result in zip(inputs, self.results(inputs), strict=True):
            parts = self.converter.leading(item.pinyin, item.context or "")
            leading = [{"text": text, "length": length} for text, length in parts]
            lines.append(to_json(result.to_json() | {"leading": leading}))
        return lines

    def timed(self, cases: list[Case]) -> list[tuple[Case, list[str], float]]:
        found = []
        for case in cases:
            start = time.perf_counter()
            texts = [candidate.text for candidate in self.results([case])[0].candidates]
            found.append((case, texts, time.perf_counter() - start))
        return found


def convert(options: Namespace) -> None:
    nbest = nbest_for(options, DEFAULT_CANDIDATES)
    job = _Job(_converter(options), nbest, options.abbreviate, options.unspaced)
    work: Callable[[Sequence[Case | Typed]], list[str]] = partial(job.lines, options.format)
    if options.cases:
        print_lines(_in_chunks(work, read_cases(options.cases), options), options.output)
        return
    texts = [" ".join(options.pinyin)] if options.pinyin else _input_lines()
    as_cases, context = options.abbreviate or options.gpt_alone, options.context
    inputs: Iterable[Case | Typed] = (
        Case(pinyin=text.replace("'", " "), context=context) if as_cases else Typed(text, context)
        for text in texts
    )
    if options.leading and options.format == "jsonl" and not as_cases:
        work = job.lines_with_leading
    if options.pinyin or sys.stdin.isatty() or not sys.stdin.seekable():
        print_lines((work([item])[0] for item in inputs), options.output, interactive=True)
    else:  # From a file: nobody waits for an answer before writing the next line.
        print_lines(_in_chunks(work, inputs, options), options.output)


def _input_lines() -> Iterator[str]:
    """One that cannot be converted is refused here, so that those before it are answered."""
    for number, line in files.read_lines("-"):
        try:
            if len(line) > MAX_CHARACTERS:
                stretches(line)
        except InputError as error:
            raise InputError(str(error), "-", number) from None
        yield line


def evaluate(options: Namespace) -> None:
    from keyfst.pinyin.scores import Scores

    sources = [read_cases(path, need_text=True) for path in [*options.files, options.cases] if path]
    if options.parallel:
        sources.append(read_parallel(*options.parallel))
    converter, scores = _converter(options), Scores()
    job = _Job(converter, DEFAULT_CANDIDATES, options.abbreviate, options.unspaced)
    results = _in_chunks(job.timed, chain(*sources), options)
    for case, texts, seconds in files.progress(results, "cases"):
        scores.add(case, texts, seconds)
    if not scores.overall.cases:
        raise InputError("there is no case to score; give a file of cases, or --parallel")
    print(
        to_json(scores.summary() | {"models": converter.models})
        if options.json
        else scores.tables()
    )
