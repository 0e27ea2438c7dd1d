"""Why an utterance came out wrong."""

import threading
from collections import Counter
from copy import copy
from dataclasses import dataclass
from operator import ne
from weakref import WeakKeyDictionary

from keyfst.decoder import Candidate, TouchDecoder
from keyfst.decoder.touch import DEFAULT_BEAM
from keyfst.editor.dictionary import MAX_COUNT, UserDictionary
from keyfst.evaluation.alignment import Stretch, aligned
from keyfst.evaluation.compounds import stretches
from keyfst.evaluation.error_rates import cased_words, plain_words, without_added_stop, words_of
from keyfst.lexicon.units import HYPHEN, MAX_LETTERS, Unit, compound
from keyfst.logs import Utterance
from keyfst.model import Model
from keyfst.text.tokens import tokeniser

DEPTH = 100  # The most candidates that are searched for the reference.
SHORT_LIST, LONG_LIST = 12, 30  # The same for a mistake alone, at the usual beam and the widest.
WIDER_BEAM, WIDEST_BEAM = 16.0, 24.0
KINDS = {
    "vocabulary": "the lexicon cannot write the word",
    "search": "the models prefer the right word, and a wider beam finds it",
    "spatial": "the touches fit the wrong word better",
    "language": "the touches fit the right word at least as well, but the language model does not",
    "case": "the right word in the wrong case; WER does not count these",
}

Fits = dict[tuple[str, ...], float]  # The spatial cost of each reading's words.


@dataclass
class Diagnosis:
    utterance: Utterance
    text: str
    stretches: list[tuple[Stretch, str]]  # With each mistake's kind. Empty if all is right.
    errors: Counter[str]  # By kind.

    @property
    def word_errors(self) -> int:
        return self.errors.total() - self.errors["case"]


def diagnose(decoder: TouchDecoder, utterance: Utterance, best: Candidate) -> Diagnosis:
    reference = utterance.text or ""
    text = without_added_stop(reference, best.text)
    wanted, got = plain_words(reference), plain_words(text)
    found: list[tuple[Stretch, str]] = []
    errors: Counter[str] = Counter()
    if wanted != got:
        judge = _Judge(decoder, utterance)
        for stretch in stretches_of(decoder, utterance, best):
            found.append((stretch, kind := judge.kind_of(stretch) if stretch.errors else ""))
            errors[kind] += stretch.errors
    meant, read = cased_words(reference), cased_words(text)
    for right, here, there in stretches(wanted, got) if meant != read else ():
        errors["case"] += sum(map(ne, meant[here], read[there])) if right else 0
    return Diagnosis(utterance, best.text, found, +errors)


def stretches_of(decoder: TouchDecoder, utterance: Utterance, best: Candidate) -> list[Stretch]:
    """Without a reference, every word counts as right."""
    presses = decoder.keyboard_for(utterance).remaining(utterance.ordered_strokes)
    reference = best.text if utterance.text is None else utterance.text
    return aligned(reference, best, presses, decoder.spaced)


class _Probes:
    """A decoder with other beams. Only the widest takes hints."""

    def __init__(self, decoder: TouchDecoder) -> None:
        self.hints = copy(decoder.dictionary) or UserDictionary()
        self.usual = decoder.varied(beam=DEFAULT_BEAM)
        self.wider = decoder.varied(beam=max(WIDER_BEAM, decoder.beam))
        self.widest = decoder.varied(beam=max(WIDEST_BEAM, decoder.beam), dictionary=self.hints)


class _PerThread(threading.local):
    def __init__(self) -> None:
        self.probes = WeakKeyDictionary[TouchDecoder, _Probes]()


_local = _PerThread()


class _Judge:
    """Decodes a mistake's touches again, by themselves, until the right reading has a cost.

    Each step takes several times as long as the one before, and few mistakes need them all.
    """

    def __init__(self, decoder: TouchDecoder, utterance: Utterance) -> None:
        if decoder not in _local.probes:
            _local.probes[decoder] = _Probes(decoder)
        self._probes, self._utterance = _local.probes[decoder], utterance
        self._still_wrong: dict[TouchDecoder, list[slice]] = {}

    def kind_of(self, stretch: Stretch) -> str:
        probes, model = self._probes, self._probes.usual.model
        terms = tokeniser(model.language).words(stretch.wanted)
        if not all(_is_known(model, word) for term in terms for word in words_of(term)):
            return "vocabulary"
        if self._mends(probes.wider, stretch):
            return "search"
        wanted, got = (tuple(plain_words(text)) for text in (stretch.wanted, stretch.got))
        fits = self._fits(stretch, probes.usual, SHORT_LIST)
        if wanted not in fits:
            fits = self._fits(stretch, probes.widest, LONG_LIST)
            if wanted not in fits:
                fits = self._fits_with_hints(stretch, terms)
            if wanted not in fits:
                return "spatial"  # Not even as a likely word does it come near.
            if self._mends(probes.widest, stretch):
                return "search"
        return "spatial" if fits[wanted] > fits.get(got, min(fits.values())) + 1e-3 else "language"

    def _mends(self, probe: TouchDecoder, stretch: Stretch) -> bool:
        """Whether `probe` reads this part of the whole utterance rightly."""
        if probe not in self._still_wrong:
            reference = self._utterance.text or ""
            text = without_added_stop(reference, probe.decode_utterance(self._utterance).text)
            found = stretches(plain_words(reference), plain_words(text))
            self._still_wrong[probe] = [here for right, here, _ in found if not right]
        first, last = stretch.place, stretch.place + len(plain_words(stretch.wanted))
        return not any(_meets(wrong, first, last) for wrong in self._still_wrong[probe])

    def _fits(self, stretch: Stretch, probe: TouchDecoder, depth: int) -> Fits:
        alone = self._utterance.with_strokes(
            [press.points or press.text for press in stretch.presses],
            f"{self._utterance.context or ''} {stretch.before}".strip(),
        )
        candidates = probe.decode_utterance(alone, depth).candidates
        return {tuple(plain_words(c.text)): c.spatial for c in reversed(candidates)}

    def _fits_with_hints(self, stretch: Stretch, words: list[str]) -> Fits:
        """Learned words are likely, so they are found; their spatial cost stays what it is."""
        dictionary = self._probes.hints
        own = {word.lower() for word, _, _ in dictionary.words()}
        hints = [word for word in words if len(word) <= MAX_LETTERS and word.lower() not in own]
        dictionary.learn_all((word, MAX_COUNT) for word in hints)
        try:
            return self._fits(stretch, self._probes.widest, SHORT_LIST)
        finally:
            for word in hints:
                dictionary.forget(word)


def _meets(words: slice, first: int, last: int) -> bool:
    """An extra word takes up none of the reference, and so meets what is on either side."""
    if words.start == words.stop or first == last:
        return words.start <= last and first <= words.stop
    return words.start < last and first < words.stop


def _is_known(model: Model, word: str) -> bool:
    def has(units: list[Unit]) -> bool:
        return all(model.token(*unit) is not None for unit in units)

    return all(
        any(
            has([Unit(form)]) or has(compound(model.split(form)))
            for form in (part, part.lower(), part.capitalize())
        )
        for part in word.split(HYPHEN)
        if part
    )
