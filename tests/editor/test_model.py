"""The stream against a plain string editor, and what must hold after any sequence of calls."""

import random
import re
from collections import Counter

import pytest

import keyfst
from keyfst.pinyin import Converter

# Words that every model of English reads as they are tapped or swiped.
WORDS = "because people thanks together morning".split()


class PlainEditor:
    """A string and a cursor. It knows nothing of case, nor of where spaces are supplied."""

    def __init__(self):
        self.text, self.cursor = "", 0

    def insert(self, text):
        self.text = self.text[: self.cursor] + text + self.text[self.cursor :]
        self.cursor += len(text)

    def backspace(self):
        if self.cursor:
            self.text = self.text[: self.cursor - 1] + self.text[self.cursor :]
            self.cursor -= 1


def swipe(decoder, word):
    return [(x, y, 12 * at) for at, (x, y) in enumerate(decoder.keyboard.ideal_path(word))]


def unspaced(text):
    return text.lower().replace(" ", "")


@pytest.mark.parametrize("seed", range(60))
def test_exact_typing_is_plain_editing(bundled, seed):
    chance, stream, plain = random.Random(seed), bundled("en").stream(), PlainEditor()
    for _ in range(40):
        action = chance.choice(["type", "type", "backspace", "move"])
        if action == "type":
            text = chance.choice(
                [*WORDS, "teh", "x", " ", " ", "  ", "\n", ".", "-", "’", "@", "7"]
            )
            stream.type(text)
            plain.insert(text)
        elif action == "backspace":
            stream.backspace()
            plain.backspace()
        else:
            plain.cursor = chance.randint(0, len(plain.text))
            stream.move(plain.cursor)
        assert (stream.text.lower(), stream.cursor) == (plain.text, plain.cursor)


@pytest.mark.parametrize("seed", range(100))
def test_taps_swipes_choices_and_undos_keep_what_was_typed(bundled, seed):
    chance, decoder, plain = random.Random(seed), bundled("en"), PlainEditor()
    stream = decoder.stream()
    for _ in range(30):
        word, shown = chance.choice(WORDS), stream.text
        match chance.choice("tap choose swipe mark move undo redo commit".split()):
            case "tap" | "choose" as action:
                for stroke in decoder.keyboard.strokes(" " + word):
                    stream.feed(stroke)
                if action == "choose" and stream.pending:
                    stream.choose(stream.candidates()[0])
                else:
                    stream.accept()
                plain.insert(word)
            case "swipe":
                stream.swipe(swipe(decoder, word))
                plain.insert(word)
            case "mark":
                stream.type(mark := chance.choice([", ", "! ", "\n", " 12 "]))
                plain.insert(unspaced(mark))
            case "move":
                edges = [0, *(found.end() for found in re.finditer(r"\S+", shown))]
                stream.move(chance.choice(edges))
            case "undo":
                stream.undo()
            case "redo":
                stream.undo()
                stream.redo()
                assert stream.text == shown or not stream.pending
            case "commit":
                assert stream.commit() == shown.rstrip(" ")
        assert unspaced(stream.text) == plain.text
        assert set(re.findall("[a-z]+", stream.text.lower())) <= set(WORDS)  # None ran together.
        plain.cursor = len(unspaced(stream.text[: stream.cursor]))


@pytest.fixture(scope="module")
def chinese():
    return Converter(gpt="none")


@pytest.mark.parametrize("language", ["de", "zh"])
@pytest.mark.parametrize("seed", range(40))
def test_what_is_shown_is_what_is_committed(german, chinese, language, seed):
    chance = random.Random(seed)
    decoder = keyfst.Decoder(german) if language == "de" else chinese
    stream = decoder.stream()
    calls = (
        "tap tap tap swipe type backspace shift caps_lock choose accept commit undo redo join move"
    )
    for call in chance.choices(calls.split(), k=40):
        shown, cursor, offered = stream.text, stream.cursor, stream.candidates(5)
        chances = {suggestion.text.lower(): suggestion.confidence for suggestion in offered}
        assert min(chances.values(), default=0) >= 0 and sum(chances.values()) <= 1 + 1e-9
        assert max(Counter(s.text for s in offered).values(), default=1) == 1
        if stream.pending and stream.literal:
            assert shown[:cursor].rstrip().endswith(offered[0].text.strip())
        arguments = {
            "tap": [chance.random(), chance.random()],
            "swipe": [[(chance.random(), chance.random(), 30 * at) for at in range(4)]],
            "type": [chance.choice([" ", ".", "-", "7", "ß", "A b", '"', "'s"])],
            "choose": offered[-1:],
            "move": [chance.randint(0, len(shown))],
        }.get(call, [])
        if arguments or call != "choose":
            getattr(stream, call)(*arguments)
        if call in ("accept", "commit", "move"):
            assert stream.text.replace(" ", "") == shown.replace(" ", "")
