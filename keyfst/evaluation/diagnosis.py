"""Why an utterance came out wrong."""

from collections import Counter
from dataclasses import dataclass

from keyfst.decoder import Candidate, TouchDecoder
from keyfst.evaluation.compounds import stretches
from keyfst.evaluation.error_rates import cased_words, plain_words, words_of
from keyfst.lexicon.units import HYPHEN, Unit, compound
from keyfst.logs import Utterance
from keyfst.model import Model

DEPTH = 100  # How many candidates are searched for the reference.
KINDS = {
    "vocabulary": "the lexicon cannot write the word",
    "search": f"the right text is not among the best {DEPTH} candidates",
    "spatial": "the touches fit the wrong text better",
    "language": "the touches fit the right text better, but the language model overruled them",
    "case": "the right word in the wrong case; WER does not count these",
}


@dataclass
class Diagnosis:
    utterance: Utterance
    text: str
    errors: Counter[str]  # By kind.
    reachable: bool  # The reference is among the candidates.

    @property
    def word_errors(self) -> int:
        return self.errors.total() - self.errors["case"]


def true_candidate(
    decoder: TouchDecoder, utterance: Utterance
) -> tuple[Candidate, Candidate | None]:
    """The best candidate, and the best one that reads as the reference."""
    candidates, wanted = (
        decoder.decode_utterance(utterance, DEPTH).candidates,
        plain_words(utterance.text or ""),
    )
    return candidates[0], next((c for c in candidates if plain_words(c.text) == wanted), None)


def diagnose(decoder: TouchDecoder, utterance: Utterance, text: str) -> Diagnosis:
    reference = utterance.text or ""
    wanted, got = plain_words(reference), plain_words(text)
    kind, reachable = "search", wanted == got
    if not reachable:
        best, true = true_candidate(decoder, utterance)
        if true:
            kind, reachable = "spatial" if true.spatial > best.spatial else "language", True
    errors: Counter[str] = Counter()
    for right, here, there in stretches(wanted, got):
        if right:
            pairs = zip(cased_words(reference)[here], cased_words(text)[there], strict=True)
            errors["case"] += sum(a != b for a, b in pairs)
        else:
            known = all(_is_known(decoder.model, word) for word in words_of(reference)[here])
            errors[kind if known else "vocabulary"] += max(len(wanted[here]), len(got[there]))
    return Diagnosis(utterance, text, errors, reachable)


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
