"""Decoding whole log files, a chunk of lines at a time."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from typing import NamedTuple, TypeVar

from keyfst import files
from keyfst.decoder.touch import TouchDecoder
from keyfst.errors import InputError
from keyfst.logs import Utterance, layouts
from keyfst.logs.jsonl import parse_lines
from keyfst.parallel import Workers

R = TypeVar("R")
Work = Callable[[TouchDecoder, Iterator[Utterance]], list[R]]
CHUNK_BYTES, RESCORED_CHUNK_BYTES = 200_000, 50_000  # A second pass takes far longer for each line.


class _Chunk(NamedTuple):
    path: files.StrPath
    lines: list[tuple[int, bytes]]
    named: dict[str, layouts.Found]  # The layouts that the lines name, if the workers are remote.


def map_logs(
    work: Work[R],
    decoder: TouchDecoder,
    paths: Iterable[files.StrPath],
    workers: Workers,
    on_error: Callable[[InputError], None] | None = None,
    check: Callable[[Utterance], object] | None = None,
    passable: type[InputError] = InputError,
) -> Iterator[R]:
    """What `work` gives for each chunk of utterances, in order. The workers share the parsing too.

    A bad line, or one that `check` finds fault with, is treated as in `read_log`. Only `passable`
    errors go to `on_error`.
    """
    job = partial(_work_on_chunk, work, decoder, check, passable if on_error else None)
    size = RESCORED_CHUNK_BYTES if decoder.rescorer else CHUNK_BYTES
    for results, passed, fatal in workers.map(job, _chunks(paths, workers, size)):
        yield from results
        if on_error:
            for error in passed:
                on_error(error)
        if fatal:
            raise fatal


def _chunks(paths: Iterable[files.StrPath], workers: Workers, usual: int) -> Iterator[_Chunk]:
    find = lru_cache(256)(layouts.find)
    for path in paths:
        size = 0 if path == "-" and workers.jobs == 1 else usual  # A pipe may await answers.
        for lines in files.chunked(files.read_byte_lines(path), size, files.line_size):
            names = layouts.names_in(lines) if workers.remote else ()
            yield _Chunk(path, lines, {name: find(name, str(path)) for name in names})


def _work_on_chunk(
    work: Work[R],
    decoder: TouchDecoder,
    check: Callable[[Utterance], object] | None,
    passable: type[InputError] | None,
    chunk: _Chunk,
) -> tuple[list[R], list[InputError], InputError | None]:
    """Errors are returned, so that the lines before one keep their results."""
    passed: list[InputError] = []
    fatal = None
    checks = [decoder.keyboard_for, *([check] if check else [])]
    if chunk.named:
        checks.insert(0, partial(layouts.attach, chunk.named))

    def on_error(error: InputError) -> None:
        if not (passable and isinstance(error, passable)):
            raise error
        passed.append(error)

    def utterances() -> Iterator[Utterance]:
        nonlocal fatal
        try:
            yield from parse_lines(chunk.lines, chunk.path, on_error, checks)
        except InputError as error:
            fatal = error

    return work(decoder, utterances()), passed, fatal
