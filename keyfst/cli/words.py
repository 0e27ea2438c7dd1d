"""The commands of the user dictionary."""

from argparse import Namespace

from keyfst import files
from keyfst.cli.common import existing_dictionary, print_lines
from keyfst.editor.dictionary import UserDictionary
from keyfst.errors import InputError
from keyfst.lm_build.word_lists import BLOCKED, PAIR, SHORTCUT, WORD, entry_line, read_entries


def learn(options: Namespace) -> None:
    if options.reading:
        _check_reading(options.reading, " ".join(options.words))
    with UserDictionary(options.dictionary) as dictionary:
        dictionary.add(
            words=((text, 1, options.reading) for text in options.words),
            pairs=((text, 1) for text in options.words),
        )


def _check_reading(reading: str, phrase: str) -> None:
    from keyfst.model import Model
    from keyfst.pinyin.written import syllables_of

    if len(phrase.split()) != 1:
        raise InputError("--reading belongs to one phrase, without spaces; learn each by itself")
    if not syllables_of(reading, phrase, Model("zh").symbol_numbers):
        raise InputError(f"{reading!r} is not pinyin; write whole syllables, as in 'zhang san'")


def change(options: Namespace) -> None:
    opener = UserDictionary if options.verb == "block" else existing_dictionary
    with opener(options.dictionary) as dictionary:
        for text in options.words:
            getattr(dictionary, options.verb)(text)


def show(options: Namespace) -> None:
    with existing_dictionary(options.dictionary) as dictionary:
        lines = [
            f"{word}\t{count}\t{reading}".rstrip() for word, count, reading in dictionary.words()
        ]
        lines += [f"{first} {second}\t{count}" for first, second, count in dictionary.pairs()]
        print_lines([*lines, *(f"{word}\tblocked" for word in dictionary.blocked())], None)


def import_list(options: Namespace) -> None:
    entries = [
        (" ".join(words), count, note)
        for words, count, note in read_entries(options.file)
        if note != SHORTCUT
    ]
    with UserDictionary(options.dictionary) as dictionary:
        dictionary.add(
            words=(
                (text, count, "" if note == WORD else note)
                for text, count, note in entries
                if note not in (PAIR, BLOCKED)
            ),
            pairs=((text, count) for text, count, note in entries if note != BLOCKED),
            blocked=(text for text, _, note in entries if note == BLOCKED),
        )


def export_list(options: Namespace) -> None:
    with existing_dictionary(options.dictionary) as dictionary:
        lines = [entry_line([word], count, reading) for word, count, reading in dictionary.words()]
        lines += [entry_line([a, b], count, PAIR) for a, b, count in dictionary.pairs()]
        lines += [entry_line([word], None, BLOCKED) for word in dictionary.blocked()]
    with files.write_text(options.output, mode=0o600) as file:  # As private as the dictionary.
        file.writelines(f"{line}\n" for line in lines)
