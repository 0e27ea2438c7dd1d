"""Test cases: ours, the paper's JSON pairs, and parallel files as in the PD benchmark."""

from collections.abc import Iterator
from itertools import zip_longest

import msgspec

from keyfst import files
from keyfst.errors import InputError
from keyfst.pinyin.graph import MAX_CHARACTERS

_SHAPE = 'each line is an object like {"context": "...", "pinyin": "wo men", "text": "我们"}'


class Case(msgspec.Struct, omit_defaults=True, kw_only=True):
    """Each token of `pinyin` is one syllable, and gives one character."""

    id: str | int | None = None
    context: str | None = None
    pinyin: str
    text: str | None = None
    domain: str | None = None
    context_len: str | int | None = None
    target_len: str | int | None = None

    def typed(self, abbreviate: bool = False) -> "Typed":
        """As a person would type it: the syllables, or their first letters, run together."""
        syllables = self.pinyin.split()
        letters = [syllable[0] for syllable in syllables] if abbreviate else syllables
        return Typed("".join(letters), self.context or "", self.id)


class Typed(msgspec.Struct):
    """Pinyin in any form that `Converter.convert` takes, and the text before it."""

    pinyin: str
    context: str = ""
    id: str | int | None = None


def length_class(words: int) -> str:
    return "0-3" if words <= 3 else "4-9" if words <= 9 else "10+"


def read_cases(path: files.StrPath, need_text: bool = False) -> Iterator[Case]:
    """JSON Lines of cases, or the paper's JSON list of [context, target] pairs."""
    lines = ((number, line) for number, line in files.read_lines(path) if line.strip())
    for number, line in lines:
        if line.lstrip().startswith("["):
            yield from _pairs("\n".join([line, *(rest for _, rest in lines)]), path)
            return
        try:
            case = msgspec.json.decode(line, type=Case)
        except (msgspec.DecodeError, RecursionError) as error:
            raise InputError(f"{error}; {_SHAPE}", path, number) from None
        case.id = str(number) if case.id is None else case.id
        yield _checked(case, need_text, path, number)


def _checked(case: Case, need_text: bool, path: files.StrPath, line: int) -> Case:
    if len(case.pinyin) > MAX_CHARACTERS:
        raise InputError(
            f"the pinyin is over {MAX_CHARACTERS:,} characters; split the case", path, line
        )
    if need_text and case.text is None:
        raise InputError('there is no reference to score; add a "text" field', path, line)
    if need_text and len(case.text or "") != len(case.pinyin.split()):
        problem = "the text and the pinyin differ in length; give one syllable for each character"
        raise InputError(problem, path, line)
    return case


def _pairs(text: str, path: files.StrPath) -> Iterator[Case]:
    """Each half of a pair is a text, or a list of its words."""
    from keyfst.pinyin import readings, words

    try:
        pairs = msgspec.json.decode(text, type=list[tuple[str | list[str], str | list[str]]])
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(
            f"{error}; give a JSON list of [context, target] pairs, or JSON Lines", path
        ) from None
    for number, pair in enumerate(pairs, 1):
        before, wanted = (
            words.cut(part, guess_new_words=True) if isinstance(part, str) else part
            for part in pair
        )
        context, target = "".join(before), "".join(wanted)
        syllables = [
            s or character
            for s, character in zip(readings.syllables_of(target), target, strict=True)
        ]
        yield Case(
            id=str(number),
            context=context,
            pinyin=" ".join(syllables),
            text=target,
            context_len=length_class(len(before)),
            target_len=length_class(len(wanted)).replace("0-3", "1-3"),
        )


def read_parallel(pinyin: files.StrPath, text: files.StrPath) -> Iterator[Case]:
    """Syllables on each line of one file, and their characters on that line of the other."""
    sources, targets = (
        ((n, line) for n, line in files.read_lines(path) if line.strip()) for path in (pinyin, text)
    )
    for source, target in zip_longest(sources, targets):
        if source is None or target is None:
            raise InputError(
                f"has more or fewer lines than {text}; give files that are parallel", pinyin
            )
        case = Case(
            id=str(source[0]), pinyin=source[1].replace("'", " "), text="".join(target[1].split())
        )
        yield _checked(case, True, pinyin, source[0])
