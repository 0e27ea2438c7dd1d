import math
import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from keyfst.lm_build import counts, windows
from keyfst.lm_build.grams import NONE
from keyfst.lm_build.kneser_ney import Vocabulary, estimate
from keyfst.lm_build.ngrams import BEGIN, END, UNKNOWN
from keyfst.lm_build.windows import Text
from keyfst.model.stored import opened

sentences = st.lists(st.lists(st.integers(3, 8), min_size=1, max_size=6), min_size=1, max_size=20)


def flat(corpus):
    return np.array([token for sentence in corpus for token in (*sentence, END)], np.int32)


def ngrams_of(model):
    with opened(model.path) as stored:
        return stored.language.unpack()


@pytest.fixture(scope="module", params=[8, windows.SHARD_TOKENS])
def any_shards(request):
    """Shards so small that common tokens have several, and those of the usual size."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(windows, "SHARD_TOKENS", request.param)
        yield


def grams_in(corpus, order):
    marked = [(BEGIN, *sentence, END) for sentence in corpus]
    sizes = range(1, order + 1)
    found = Counter(s[at : at + n] for s in marked for n in sizes for at in range(len(s) - n + 1))
    del found[(BEGIN,)]
    return found


def matrix(grams, order):
    return np.array([(NONE,) * (order - len(gram)) + gram for gram in grams], np.int32)


@given(sentences, st.integers(2, 5), st.integers(0, 20))
def test_counts_match_a_plain_counter_however_the_text_is_split(any_shards, corpus, order, cut):
    texts = [Text(flat(part), flat(part) / 2) for part in (corpus[:cut], corpus[cut:])]
    found, expected = counts.Counts(texts, order), grams_in(corpus, order)
    assert len(found) == sum(len(gram) > 1 for gram in expected)
    asked = [*expected, (3, 3, 3, 3, 3)[:order], (9, 3), (3, 9), (END, 3), (9,)]
    occurrences, weights = found.look_up(matrix(asked, order))
    assert occurrences.tolist() == [expected[gram] for gram in asked]
    assert weights.tolist() == [expected[gram] * gram[-1] / 2 for gram in asked]


@given(sentences, st.integers(2, 5))
def test_text_counts_without_optional_tokens_and_less_with_them(any_shards, corpus, order):
    without = grams_in([[token for token in s if token != 3] for s in corpus], order)
    holding = Counter({gram: n for gram, n in grams_in(corpus, order).items() if 3 in gram})
    found = counts.Counts([Text.plain(flat(corpus))], order, optional=[3])
    asked = [*without, *holding]
    occurrences, weights = found.look_up(matrix(asked, order))
    assert len(found) == sum(len(gram) > 1 for gram in asked)
    assert occurrences.tolist() == [*without.values(), *holding.values()]
    assert weights.tolist() == [*without.values(), *(n / 4 for n in holding.values())]


def test_probabilities_follow_chen_and_goodman(any_shards):
    chance = random.Random(0)
    corpus = [
        [3 + int(60 * chance.random() ** 3) for _ in range(chance.randint(1, 9))]
        for _ in range(500)
    ]
    ngrams = estimate(counts.count(flat(corpus), 3), Vocabulary.plain(63, UNKNOWN)).ngrams
    marked = [(BEGIN, *sentence, END) for sentence in corpus]
    trigrams = Counter(s[at : at + 3] for s in marked for at in range(len(s) - 2))
    bigrams = Counter(gram[1:] for gram in trigrams) + Counter(s[:2] for s in marked)

    def probability(gram):
        if len(gram) == 1:
            return math.exp(-ngrams.cost[gram[0] + 1])
        table = trigrams if len(gram) == 3 else bigrams
        n = Counter(table.values())
        y = n[1] / (n[1] + 2 * n[2])
        discount = [0, *(k - (k + 1) * y * n[k + 1] / n[k] for k in (1, 2, 3))]
        siblings = [count for other, count in table.items() if other[:-1] == gram[:-1]]
        freed = sum(discount[min(count, 3)] for count in siblings)
        return (table[gram] - discount[min(table[gram], 3)] + freed * probability(gram[1:])) / sum(
            siblings
        )

    for a, b, seen in list(trigrams)[:40]:
        history = ngrams.find(np.array([a + 1]), np.array([b]))
        for token in (seen, 30):
            assert ngrams.score(history, np.array([token]))[0] == pytest.approx(
                -math.log(probability((a, b, token)))
            )


def admissible_sums(model):
    ngrams = ngrams_of(model)
    units = model.units[: ngrams.vocabulary_size]
    for row in range(1, len(ngrams.token)):
        if ngrams.token[row] != END:
            tokens = np.flatnonzero(units["left"] == units["right"][ngrams.token[row]])
            yield np.exp(-ngrams.score(np.full(len(tokens), row), tokens)).sum()


def test_after_any_history_the_admissible_continuations_sum_to_one(pruned, german):
    for model in (pruned, german):
        assert np.allclose(list(admissible_sums(model)), 1, atol=0.006)


def test_without_renormalisation_they_do_not(build, annotated_text):
    model = build(annotated_text, "en", annotated=True, renormalize=False)
    assert min(admissible_sums(model)) < 0.7
    assert sum(np.exp(-np.array(model.info.corrections))) == pytest.approx(1)


def test_limits_hold(build, annotated_text):
    ngrams = ngrams_of(build(annotated_text, "en", annotated=True, max_units=40, max_ngrams=300))
    assert (ngrams.vocabulary_size, len(ngrams.token) - 1) == (40, 300)


def test_pruning_keeps_what_matters(build):
    chance = random.Random(0)
    noise = [
        " ".join(chance.choices("red green blue pink grey tan".split(), k=5)) for _ in range(300)
    ]
    model = build("\n".join(noise + ["salt pepper"] * 40), "en", max_ngrams=30)
    _, state = model.native.score(model.native.start(), [model.token("salt")])
    assert model.native.score(state, [model.token("pepper")])[0] < 1


def test_a_three_line_corpus_builds_with_one_warning(run, tmp_path):
    (tmp_path / "c.txt").write_text("a cat\na dog\nthe cat\n")
    result = run("build", tmp_path / "c.txt", "--lang", "en", "-o", tmp_path / "m")
    assert (result.status, result.err.count("warning")) == (0, 1)
    assert run("correct", "-m", tmp_path / "m", "the cat").out == "The cat\n"
