"""The commands of the user dictionary."""

from argparse import Namespace
from pathlib import Path

from keyfst.cli.common import print_lines
from keyfst.decoder.dictionary import UserDictionary
from keyfst.errors import InputError
from keyfst.lm_build.word_lists import read_word_list, word_list_line


def existing(path: str) -> UserDictionary:
    if not Path(path).is_file():
        raise InputError("there is no such dictionary; `keyfst words learn` makes one", path)
    return UserDictionary(path)


def change(options: Namespace) -> None:
    opener = UserDictionary if options.verb in ("learn", "block") else existing
    with opener(options.dictionary) as dictionary:
        for text in options.words:
            reading = [options.reading] if options.verb == "learn" else []
            getattr(dictionary, options.verb)(text, *reading)


def show(options: Namespace) -> None:
    with existing(options.dictionary) as dictionary:
        lines = [
            f"{word}\t{count}\t{reading}".rstrip() for word, count, reading in dictionary.words()
        ]
        lines += [f"{first} {second}\t{count}" for first, second, count in dictionary.pairs()]
        print_lines([*lines, *(f"{word}\tblocked" for word in dictionary.blocked())], None)


def import_list(options: Namespace) -> None:
    counts = read_word_list(options.file)
    with UserDictionary(options.dictionary) as dictionary:
        dictionary.learn_all(counts.items())


def export_list(options: Namespace) -> None:
    with existing(options.dictionary) as dictionary:
        print_lines(
            (word_list_line(word, count) for word, count, _ in dictionary.words()), options.output
        )
