"""What several commands share."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from keyfst import files
from keyfst.cli import say
from keyfst.errors import InputError
from keyfst.parallel import Workers
from keyfst.results import Result

if TYPE_CHECKING:
    from keyfst.editor.dictionary import UserDictionary

JSONL_CANDIDATES = 5


def workers_for(options: Namespace) -> Workers:
    if options.scheduler is None:
        return Workers(options.jobs)
    from keyfst.cluster import Cluster

    return Cluster(options.scheduler)


def existing_dictionary(path: str) -> "UserDictionary":
    from keyfst.editor.dictionary import UserDictionary

    if not Path(path).is_file():
        raise InputError("there is no such dictionary; `keyfst words learn` makes one", path)
    return UserDictionary(path)


def dictionary_for(options: Namespace) -> "UserDictionary | None":
    return existing_dictionary(options.dictionary) if options.dictionary else None


def rescore_for(options: Namespace) -> str | None:
    if getattr(options, "jobs", 1) > 1:  # Each job would start a thread for every core.
        os.environ.setdefault("OMP_NUM_THREADS", "1")
    return None if options.rescore == "none" else options.rescore


def nbest_for(options: Namespace, default: int = JSONL_CANDIDATES) -> int:
    if options.nbest is not None:
        return options.nbest
    return default if options.format == "jsonl" else 1


def to_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def format_result(result: Result, format: str) -> str:
    return to_json(result.to_json()) if format == "jsonl" else result.text


def print_lines(lines: Iterable[str], path: str | None, interactive: bool = False) -> None:
    """With `interactive`, each answer is sent before the next question is read."""
    with files.write_text(path) as file:
        for line in (
            lines if file is sys.stdout and file.isatty() else files.progress(lines, "lines")
        ):
            file.write(line + "\n")
            if interactive:
                file.flush()


def warn_of_unfinished(count: int) -> None:
    if count:
        say(
            f"warning: {count} utterance{'s were' if count > 1 else ' was'} still being typed, and "
            'may lack words; such lines have "unfinished": true'
        )


class BadLines:
    """Counts the lines that were passed over."""

    def __init__(self) -> None:
        self.first: InputError | None = None
        self.count = 0

    def add(self, error: InputError) -> None:
        self.first, self.count = self.first or error, self.count + 1

    def report(self) -> None:
        if self.count:
            say(f"skipped {self.count} bad line{'s' * (self.count > 1)}; the first: {self.first}")
