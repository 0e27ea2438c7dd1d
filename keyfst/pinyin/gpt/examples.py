"""Training examples, drawn at random from sentences."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from keyfst.errors import InputError
from keyfst.pinyin import readings
from keyfst.pinyin.gpt.prompts import Prompt, Vocabulary

IGNORED = -100
SHORT_TARGET, LONG_TARGET = (1, 4), (6, 25)  # In words; the paper draws each half of the time.


@dataclass
class Example:
    prompt: Prompt
    labels: list[int]  # What each token should predict, or IGNORED.
    syllables: list[str | None]  # The pinyin of each label.


def draw_example(
    sentences: Sequence[str], vocabulary: Vocabulary, length: int, chance: random.Random
) -> Example:
    """An example of at most `length` tokens, in the vocabulary's style."""
    if vocabulary.habits.style == "concat":
        for _ in range(1000):
            if example := _concat_example(chance.choice(sentences), vocabulary, length, chance):
                return example
        raise InputError("hardly a sentence holds Chinese words; train on Chinese text")
    # Sentences are packed end to end, each opened by [CLS].
    example = Example(Prompt([], [], []), [], [])
    needs_pinyin = vocabulary.habits.style == "embed" or vocabulary.habits.constrained
    while (room := length - len(example.labels)) > 0:
        text = chance.choice(sentences)[:room]
        syllables = readings.syllables_of(text) if needs_pinyin else [None] * len(text)
        prompt = vocabulary.prompt("", text, (), syllables)
        example.prompt.tokens += prompt.tokens[:room]
        example.prompt.pinyins += prompt.pinyins[:room]
        example.labels += [*prompt.tokens[1:], vocabulary.number("[CLS]")][:room]
        example.syllables += [*syllables, None][:room]
    example.prompt.positions = list(range(length))
    return example


def _concat_example(
    sentence: str, vocabulary: Vocabulary, length: int, chance: random.Random
) -> Example | None:
    words = readings.cut(sentence, guess_new_words=True)
    start, wanted = (
        chance.randrange(len(words)),
        chance.randint(*chance.choice((SHORT_TARGET, LONG_TARGET))),
    )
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
