"""Reading what a model is built from, weighing it and cleaning it."""

import logging
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from keyfst import files
from keyfst.arrays import Array
from keyfst.build.dictionaries import right_words
from keyfst.build.lists import WordLists, curated_words, refuse_lists
from keyfst.build.mistakes import read_misspellings
from keyfst.build.typos import Typo
from keyfst.build.vocabulary import clean_words
from keyfst.errors import InputError
from keyfst.language import Language
from keyfst.lexicon.mistakes import Misspelling
from keyfst.lexicon.units import Unit
from keyfst.lm_build import weighting
from keyfst.lm_build.corpus import Corpus, index_words, read_corpus
from keyfst.lm_build.frequencies import Frequencies
from keyfst.lm_build.reading import ANNOTATED_UNITS, read_blocks
from keyfst.lm_build.workspace import Workspace
from keyfst.text.tokens import SENTENCE_END, tokeniser

log = logging.getLogger(__name__)

NO_TEXT = "0", SENTENCE_END  # The corpus where there are only lists: it favours no word.


class Weighted(NamedTuple):
    """A text whose words each count `weight` times, or a list that counts as so many lists."""

    path: files.StrPath
    weight: float | None = None

    @classmethod
    def of(cls, source: "Source") -> "Weighted":
        path, weight = source if isinstance(source, Weighted) else (source, None)
        if weight is not None and not 1e-6 <= weight <= 1e6:
            raise InputError("give it a weight from 0.000001 to 1000000, or leave it out", path)
        return cls(path, weight)


Source = files.StrPath | Weighted


@dataclass(frozen=True)
class Sources:
    texts: Sequence[Source]
    word_lists: Sequence[Source] = ()
    vocabulary: files.StrPath | None = None
    dictionaries: Sequence[files.StrPath] = ()
    held_out: Sequence[files.StrPath] = ()
    misspellings: Sequence[files.StrPath] = ()


@dataclass
class Material:
    language: Language
    corpus: Corpus
    weights: weighting.WordWeights
    listed: dict[str, float]  # Frequencies by the word lists.
    curated: Collection[str]  # Empty if any word may be suggested.
    typos: list[Typo]  # Found in all of that, and mended.
    sources: list[files.StrPath]
    right: Collection[str] = ()  # By the dictionaries, in lower case.
    misspellings: Sequence[Misspelling] = ()  # Given as such.
    pairs: Sequence[tuple[Unit, Unit]] = ()  # That the lists give.
    forms: Mapping[str, float] = field(default_factory=dict)  # All of a dictionary's, with weights.


def read_material(
    sources: Sources,
    language: Language,
    annotated: bool = False,
    workspace: Workspace | None = None,
    most_words: int | None = None,
) -> Material:
    """`annotated` text is written in units, and is taken as it is.

    Only the `most_words` commonest words of the text are checked, and may become units.
    """
    texts, word_lists = ([*map(Weighted.of, kind)] for kind in (sources.texts, sources.word_lists))
    paths = [source.path for source in (*texts, *word_lists)]
    refuse_lists(text.path for text in texts)
    listings = WordLists([source.path for source in word_lists], language)
    curated = curated_words(sources.vocabulary, language) if sources.vocabulary else {}
    dictionary = right_words(sources.dictionaries, language)
    misspellings = read_misspellings(sources.misspellings)
    split = ANNOTATED_UNITS.findall if annotated else tokeniser(language).terms
    held_out = _held_out_words(sources.held_out, split)

    log.info("Reading the text")
    if word_lists and not texts:
        corpus = index_words([NO_TEXT], workspace)
    else:
        most_words = None if annotated else most_words
        corpus = read_corpus(paths[: len(texts)], split, workspace or Workspace(), most_words)
    lists = listings.frequencies(corpus.words, corpus.counts().tolist())
    text_weights, list_weights = np.ones(len(texts)), np.ones(len(lists))
    if held_out:
        log.info("Weighing the sources")
        text_weights = weighting.text_weights(corpus, held_out)[: len(texts)]
        list_weights = weighting.list_weights(lists, held_out)
    text_weights, list_weights = _given(texts, text_weights), _given(word_lists, list_weights)
    if held_out:
        for path, weight in zip(paths, [*text_weights, *list_weights], strict=True):
            log.info("  %s:%.3g", Path(path).name, weight)
    weighted = list(zip(lists, list_weights.tolist(), strict=True))
    if sources.vocabulary:
        weighted.append((Frequencies.of_list(curated), 1))
        paths.append(sources.vocabulary)

    log.info("Checking the vocabulary")
    corpus.workspace.tidy()
    words = clean_words(corpus, weighted, dictionary, language, rewrite=not annotated)
    ranked = any(listed.ranked for listed in lists)
    weights = weighting.WordWeights(
        corpus, text_weights if texts else np.ones(1), words.listed if ranked else {}
    )
    paths += sources.misspellings
    return Material(
        listings.language,
        corpus,
        weights,
        words.listed,
        curated,
        words.typos,
        paths,
        words.right,
        misspellings,
        listings.pairs,
        {} if curated else listings.forms,
    )


def _held_out_words(paths: Sequence[files.StrPath], split: Callable[[str], list[str]]) -> list[str]:
    if not paths:
        return []
    text = index_words(map(split, read_blocks(paths)))
    return [text.words[word] for block in text.blocks for word in block.tolist()]


def _given(sources: Sequence[Weighted], chosen: Array) -> Array:
    return np.array([s.weight or weight for s, weight in zip(sources, chosen, strict=True)])
