"""From what corpora and word lists hold to the words that a model should know."""

from collections import defaultdict
from collections.abc import Collection, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

from keyfst.build.casing import Casings
from keyfst.build.neighbours import cuts
from keyfst.build.typos import Typo, Usage, find_typos
from keyfst.language import Language
from keyfst.lexicon.units import is_word
from keyfst.lm_build.corpus import Corpus
from keyfst.lm_build.frequencies import Frequencies
from keyfst.text.casing import Casing

CORPUS_SHARE = 0.3  # Against the lists, when typos are looked for.
INFORMAL_FREQUENCY = 2e-6  # At least, for what the language's file lists.
INFORMAL_LEAD = 8  # Over another casing, which edited text prefers: `grad` over `Grad`.
FRAGMENT_RATIO = 100  # How much commoner than its fragment a word is.
UNKNOWN_SHARE = 0.5  # Of its frequency, for a lower-case word that only the lists vouch for.


@dataclass
class Words:
    listed: dict[str, float]  # The lists' frequencies, for right words in their right casings.
    typos: list[Typo]
    right: Collection[str]  # In lower case; empty without a dictionary.


def clean_words(
    corpus: Corpus,
    lists: Sequence[tuple[Frequencies, float]],
    dictionary: Collection[str],
    language: Language,
    rewrite: bool = True,
) -> Words:
    """Mend the typos and the casing of a corpus, in place, and of weighted lists.

    Without a dictionary, nothing is taken for a typo.
    """
    inner = (corpus.counts() - corpus.opener_counts()).tolist()
    seen = dict(zip(corpus.words, inner, strict=True))
    own = [*language.informal_words.split(), *language.measures.split()]
    cased = {*dictionary, *own}
    casing = Casing(language)
    curated = cased.union(*(listed.shares for listed, _ in lists if listed.curated))
    casings = Casings(seen, [listed for listed, _ in lists], curated, casing)
    listed = _mixture(lists, casing)
    frequency = _frequencies(corpus, listed, casing)
    forms = {lower: casings.forms(lower) for lower in [*frequency, *map(casing.lower, own)]}
    del casings, curated

    typos: list[Typo] = []
    known: set[str] = set()
    if dictionary:
        capitalised = {lower for lower, cases in forms.items() if next(iter(cases)) != lower}
        known = {*map(casing.lower, cased), *language.abbreviations.replace(".", "").split()}
        usage = Usage(frequency, known, capitalised)
        in_text = {casing.lower(word) for word, count in seen.items() if count > 1}
        debris = set(_debris(usage, in_text))
        typos = [
            t for t in find_typos(usage, language) if t.typed not in debris or t.probability > 0.9
        ]
        vouched = known | capitalised | in_text
        listed = {
            word: share if word in vouched else UNKNOWN_SHARE * share
            for word, share in listed.items()
            if word not in debris
        }
    meant = {typo.typed: typo.meant for typo in typos if typo.probability > 0.5}
    for word, right in language.respellings.items():
        meant[word] = casing.lower(right)
        forms[meant[word]] = {right: 1}
    for typo in typos:
        if typo.typed in listed and typo.typed not in meant:
            listed[typo.typed] *= 1 - typo.probability
    for word in [word for word in meant if word in listed]:
        share = listed.pop(word)
        listed[meant[word]] = listed.get(meant[word], 0) + share

    for word in language.elisions.split():  # A capital there belongs to a sentence or a title.
        forms[word] = {word: 1}
    if rewrite:
        _rewrite(corpus, meant, forms, casing)
    shares = {form: f * share for w, f in listed.items() for form, share in forms[w].items()}
    if lists:
        shares |= {word: max(shares.get(word, 0), INFORMAL_FREQUENCY) for word in own}
        for word in language.informal_words.split():
            if word != next(iter(forms[casing.lower(word)])):
                shares[word] += INFORMAL_LEAD * frequency.get(casing.lower(word), 0)
    return Words(shares, typos, known)


def _mixture(lists: Sequence[tuple[Frequencies, float]], casing: Casing) -> dict[str, float]:
    mixed: defaultdict[str, float] = defaultdict(float)
    total = sum(weight for listed, weight in lists if listed.ranked) or 1
    for listed, weight in lists:
        for word, share in listed.lower_cased(casing.lower).items():
            if is_word(word):
                mixed[word] += share * weight / total
    return dict(mixed)


def _frequencies(corpus: Corpus, listed: Mapping[str, float], casing: Casing) -> dict[str, float]:
    frequency = defaultdict(float, {word: (1 - CORPUS_SHARE) * f for word, f in listed.items()})
    counts = corpus.counts()
    for word, share in zip(corpus.words, (counts / counts.sum()).tolist(), strict=True):
        if is_word(word):
            frequency[casing.lower(word)] += CORPUS_SHARE * share
    return dict(frequency)


def _debris(usage: Usage, in_text: Container[str]) -> Iterator[str]:
    """Pieces of common words, and pairs of them run together: what line ends and scanners leave."""
    suspects = {
        word: frequency
        for word, frequency in usage.frequency.items()
        if word not in usage.right and word not in in_text
    }
    yield from (w for w, frequency in suspects.items() if usage.as_two_words(w) > frequency)
    for word, frequency in usage.common.items():
        for piece in chain.from_iterable(cuts(word, 2)):
            if len(piece) > 2 and FRAGMENT_RATIO * suspects.get(piece, 1) < frequency:
                yield piece
        if "'" in word:  # Some lists cut `isn't` in two.
            yield from (piece for piece in word.split("'") if piece not in usage.right)


def _rewrite(
    corpus: Corpus,
    meant: Mapping[str, str],
    forms: Mapping[str, Mapping[str, float]],
    casing: Casing,
) -> None:
    """A word in none of its casings gets the commonest, as a sentence's first word does."""
    openers, others = [], []
    for word in corpus.words:
        lower = casing.lower(word)
        cases = forms.get(meant.get(lower, lower), [word])
        usual = next(iter(cases))
        others.append(word if word in cases else usual)
        openers.append(usual if word == casing.capitalise(lower) else others[-1])
    corpus.rewrite(openers, others)
