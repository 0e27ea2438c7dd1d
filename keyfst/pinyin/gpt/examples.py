"""Training examples, drawn at random from sentences and packed into rows of one length."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from keyfst.arrays import Array
from keyfst.errors import InputError
from keyfst.pinyin import readings
from keyfst.pinyin.gpt.prompts import Prompt, Vocabulary

IGNORED = -100
SHORT_TARGET, LONG_TARGET = (1, 4), (6, 25)  # In words; the paper draws each half of the time.
MAX_MISSES = 1000

Sentence = Sequence[str]  # Its words. Where pinyin is not needed, a string will do.
T = TypeVar("T")


@dataclass
class Example:
    prompt: Prompt
    labels: list[int]  # What each token should predict, or IGNORED.
    syllables: Sequence[str | None]  # The pinyin of each label.


class Batch(NamedTuple, Generic[T]):
    """Each field has a row of the same length for each group of examples."""

    tokens: T
    positions: T
    pinyins: T  # That the embed style adds to each token.
    examples: T  # The number of each token's example. A token sees no other example.
    labels: T
    rivals: T  # The number of each label's pinyin, for the constrained loss.


def draw_row(
    sentences: Sequence[Sentence], vocabulary: Vocabulary, length: int, chance: random.Random
) -> list[Example]:
    """Examples in the vocabulary's style, with at least `length` tokens in all."""
    draw = _concat_example if vocabulary.habits.style == "concat" else _sentence_example
    row, size, misses = [], 0, 0
    while size < length:
        if example := draw(chance.choice(sentences), vocabulary, length, chance):
            row.append(example)
            size += len(example.labels)
        elif (misses := misses + 1) > MAX_MISSES:
            raise InputError("hardly a sentence holds Chinese words; train on Chinese text")
    return row


def pack(rows: Sequence[Sequence[Example]], vocabulary: Vocabulary, length: int) -> Batch[Array]:
    """A row's last example may lose its end."""
    batch = Batch(*np.zeros((len(Batch._fields), len(rows), length), np.int32))
    batch.labels[:] = IGNORED
    for at, row in enumerate(rows):
        constrained = row if vocabulary.habits.constrained else ()
        fields = Batch(
            tokens=(e.prompt.tokens for e in row),
            positions=(e.prompt.positions for e in row),
            pinyins=(e.prompt.pinyins for e in row),
            examples=([number] * len(e.labels) for number, e in enumerate(row, 1)),
            labels=(e.labels for e in row),
            rivals=([*map(vocabulary.pinyin_number, e.syllables)] for e in constrained),
        )
        for table, parts in zip(batch, fields, strict=True):
            values = list(chain.from_iterable(parts))[:length]
            table[at, : len(values)] = values
    return batch


def _sentence_example(
    sentence: Sentence, vocabulary: Vocabulary, length: int, _: random.Random
) -> Example:
    text = "".join(sentence)[:length]
    syllables: list[str | None] = []
    if vocabulary.habits.needs_pinyin:
        syllables += chain.from_iterable(map(readings.word_syllables, sentence))
    prompt = vocabulary.prompt("", text, (), syllables)
    # The next sentence's [CLS] ends this one.
    return Example(prompt, [*prompt.tokens[1:], prompt.tokens[0]], [*syllables[:length], None])


def _concat_example(
    words: Sentence, vocabulary: Vocabulary, length: int, chance: random.Random
) -> Example | None:
    start = chance.randrange(len(words))
    wanted = chance.randint(*chance.choice((SHORT_TARGET, LONG_TARGET)))
    target = ""
    syllables: list[str] = []
    for word in words[start : start + wanted]:
        reading = readings.reading(word)
        if reading is None or 2 * len(target + word) + 2 > length:
            break
        target += word
        syllables += reading
    if not target:
        return None
    room = length - 2 * len(target) - 2
    context = "".join(words[:start])[-room:] if room else ""
    prompt = vocabulary.prompt(context, target[:-1], (), syllables)
    unscored = len(prompt.tokens) - len(target)
    labels = [IGNORED] * unscored + [vocabulary.number(character) for character in target]
    return Example(prompt, labels, [*[None] * unscored, *syllables])
