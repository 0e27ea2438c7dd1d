"""Decoding whole log files, a chunk of lines at a time."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

from keyfst import files
from keyfst.decoder.decoder import Decoder
from keyfst.errors import InputError
from keyfst.logs import Utterance
from keyfst.logs.jsonl import parse_lines
from keyfst.parallel import Workers

R = TypeVar("R")
Chunk = tuple[files.StrPath, list[tuple[int, str]]]
CHUNK_CHARACTERS = 200_000


@dataclass
class _Job(Generic[R]):
    decoder: Decoder
    work: Callable[[Decoder, Utterance], R]
    skip_bad: bool

    def __call__(self, chunk: Chunk) -> tuple[list[R], list[InputError]]:
        skipped: list[InputError] = []
        utterances = parse_lines(
            chunk[1], chunk[0], skipped.append if self.skip_bad else None, self.decoder.keyboard_for
        )
        return [self.work(self.decoder, utterance) for utterance in utterances], skipped


def map_logs(
    work: Callable[[Decoder, Utterance], R],
    decoder: Decoder,
    paths: Iterable[files.StrPath],
    workers: Workers,
    on_error: Callable[[InputError], None] | None = None,
) -> Iterator[R]:
    """`work` on each utterance, in order. Parsing is part of what the workers share."""
    chunks = _chunks(paths, CHUNK_CHARACTERS if workers.is_parallel else 0)
    for results, skipped in workers.map(_Job(decoder, work, on_error is not None), chunks):
        for error in skipped if on_error else ():
            on_error(error)  # type: ignore[misc]
        yield from results


def _chunks(paths: Iterable[files.StrPath], characters: int) -> Iterator[Chunk]:
    for path in paths:
        for lines in files.chunked(files.read_lines(path), characters):
            yield path, lines
