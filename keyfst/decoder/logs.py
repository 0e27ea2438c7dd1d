"""Decoding whole log files, a chunk of lines at a time."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TypeVar

from keyfst import files
from keyfst.decoder.decoder import Decoder
from keyfst.errors import InputError
from keyfst.logs import Utterance
from keyfst.logs.jsonl import parse_lines
from keyfst.parallel import Workers

R = TypeVar("R")
Work = Callable[[Decoder, Iterator[Utterance]], list[R]]
Chunk = tuple[files.StrPath, list[tuple[int, bytes]]]
CHUNK_BYTES = 200_000


def map_logs(
    work: Work[R],
    decoder: Decoder,
    paths: Iterable[files.StrPath],
    workers: Workers,
    on_error: Callable[[InputError], None] | None = None,
    check: Callable[[Utterance], object] | None = None,
) -> Iterator[R]:
    """What `work` gives for each chunk of utterances, in order. The workers share the parsing too.

    A bad line, or one that `check` finds fault with, is treated as in `read_log`.
    """
    job = partial(_work_on_chunk, work, decoder, check, on_error is not None)
    for results, errors in workers.map(job, _chunks(paths, workers)):
        yield from results
        for error in errors:
            if on_error is None:
                raise error
            on_error(error)


def _chunks(paths: Iterable[files.StrPath], workers: Workers) -> Iterator[Chunk]:
    for path in paths:
        size = 0 if path == "-" and workers.jobs == 1 else CHUNK_BYTES  # A pipe may await answers.
        for lines in files.chunked(files.read_byte_lines(path), size, files.line_size):
            yield path, lines


def _work_on_chunk(
    work: Work[R],
    decoder: Decoder,
    check: Callable[[Utterance], object] | None,
    skip_bad: bool,
    chunk: Chunk,
) -> tuple[list[R], list[InputError]]:
    """Errors are returned, so that the lines before one keep their results."""
    path, lines = chunk
    errors: list[InputError] = []
    checks = [decoder.keyboard_for, *([check] if check else [])]

    def utterances() -> Iterator[Utterance]:
        try:
            yield from parse_lines(lines, path, errors.append if skip_bad else None, checks)
        except InputError as error:
            errors.append(error)

    return work(decoder, utterances()), errors
