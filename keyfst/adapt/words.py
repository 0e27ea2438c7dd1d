"""Adapting a keyboard model: which words of a text it takes, and in what case."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import partial

from keyfst import files
from keyfst.adapt.base import Base
from keyfst.adapt.procedure import Adapted, Text, mix
from keyfst.adapt.typos import find_typos
from keyfst.decoder.added_lexicon import learned_units
from keyfst.errors import InputError
from keyfst.lexicon.annotate import Annotator
from keyfst.lexicon.spelling import key_spellings
from keyfst.lexicon.units import RESERVED, Unit, compound, is_word
from keyfst.lm_build.corpus import Corpus, index_words
from keyfst.lm_build.ngrams import END
from keyfst.lm_build.reading import read_blocks
from keyfst.model import Model
from keyfst.text.casing import Casing
from keyfst.text.tokens import tokeniser

NAME_USES = 2  # Within sentences, for a known word to gain a casing, as `Slack` may.
PART_COUNT = 0.3  # What a new compound adds to the count of each of its parts.


def adapt(
    texts: Sequence[files.StrPath], model: files.StrPath | Model, weight: float | None = None
) -> Adapted:
    """Mix texts into a model; `.model.save(path)` writes the result.

    `weight` is the texts' share. By default, held-out sentences choose it.
    """
    model = Model.of(model)
    language = model.language
    if not language.spaced:
        raise InputError("this is a pinyin model; use keyfst.pinyin.adapt.adapt", model.path)
    corpus = index_words(map(tokeniser(language).terms, read_blocks(texts)))
    base = Base(model)
    _settle_case(corpus, base.casings, model.casing)
    counts = _word_counts(corpus)
    typos = find_typos(counts, base)

    annotator = Annotator(marks=language.context_marks.split())
    analyses = [[RESERVED[END]]]
    for word in corpus.words[1:]:
        analyses.append(
            [u for part in typos.get(word, word).split() for u in annotator.units(part)]
        )
    new = [w for w in counts if base.lower(w) not in base.casings and w not in typos]
    spell = partial(key_spellings, language=language, unit_costs={})
    text = Text(texts, corpus, analyses, spell, _part_counts(new, model), annotator.marks)
    adapted = mix(base, text, weight)
    adapted.typos = typos
    return adapted


def _word_counts(corpus: Corpus) -> dict[str, int]:
    counts = zip(corpus.words, corpus.counts().tolist(), strict=True)
    return {word: count for word, count in counts if count and is_word(word)}


def _settle_case(corpus: Corpus, known: Mapping[str, list[str]], casing: Casing) -> None:
    """A sentence's first capital, a heading and a careless `london` teach no new casing."""
    inner = (corpus.counts() - corpus.opener_counts()).tolist()
    uses: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for word, count in zip(corpus.words, inner, strict=True):
        uses[casing.lower(word)][word] = count
    openers, others = [], []
    for word in corpus.words:
        lower = casing.lower(word)
        counts, old = uses[lower], known.get(lower, [])
        own = max(counts, key=lambda form: (counts[form], not form.isupper(), form.islower()))
        is_name = not own.islower() and counts[own] >= max(NAME_USES, counts.total() / 2)
        forms = [*old, own] if is_name or not old else old
        usual = max(forms, key=counts.__getitem__) if is_word(word) else word
        others.append(word if word in forms else usual)
        openers.append(
            usual if word in (lower.capitalize(), casing.capitalise(lower)) else others[-1]
        )
    corpus.rewrite(openers, others)


def _part_counts(new_words: Sequence[str], model: Model) -> dict[Unit, float]:
    """A new compound vouches for its parts, and any other new word may become one."""
    counts: defaultdict[Unit, float] = defaultdict(float)
    if not (model.language.compounding and model.info.classes > 1):
        return counts
    for word in filter(str.isalpha, new_words):
        if len(parts := model.split(word)) > 1:
            for unit in compound(parts):
                counts[unit] += PART_COUNT
        elif len(word) > 3:
            costs = learned_units(model, [(word, 1)])
            whole = costs.pop(Unit(word))
            for unit, cost in costs.items():
                counts[unit] += math.exp(whole - cost)
    return counts
