"""How much a stream's suggestions help, and how often its corrections harm."""

from dataclasses import dataclass

from rapidfuzz.distance import Levenshtein

from keyfst.decoder import TouchDecoder
from keyfst.editor.suggestions import Suggestion
from keyfst.errors import InputError
from keyfst.evaluation.error_rates import percent, plain_words
from keyfst.text.tokens import tokeniser

SHOWN = 3


@dataclass
class SuggestionTally:
    """A faultless typist taps key centres, and takes a word once it is among three suggestions.

    A word costs its letters and a space; taking a suggestion costs one keystroke and gives the
    space. Case is ignored, and punctuation is not counted.
    """

    keystrokes: int = 0
    unaided: int = 0
    words: int = 0
    changed: int = 0

    def add(self, decoder: TouchDecoder, text: str, context: str = "") -> None:
        if not decoder.spaced:
            raise InputError("suggestions are only measured for keyboard models; leave them out")
        wanted = plain_words(text)
        self.words += len(wanted)
        self.changed += Levenshtein.distance(
            wanted, plain_words(decoder.correct(text.lower(), context).text)
        )
        stream = decoder.stream(context)
        language = decoder.model.language
        for word in filter(str.strip, tokeniser(language).terms(text)):
            if word in language.context_marks.split():
                stream.feed(word)
                stream.feed(" ")
                continue
            self.unaided += len(word) + 1
            for letter in word.lower():
                if any(s.text.lower() == word.lower() for s in stream.candidates(SHOWN)):
                    break
                stream.feed(decoder.keyboard.strokes(letter)[0])
                self.keystrokes += 1
            self.keystrokes += 1
            stream.choose(Suggestion(word, "literal"))

    def summary(self) -> dict[str, float]:
        return {
            "keystroke_savings": percent(self.unaided - self.keystrokes, self.unaided),
            "false_corrections": percent(self.changed, self.words),
        }
