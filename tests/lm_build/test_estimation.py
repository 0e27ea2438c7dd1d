import math
import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from keyfst.lm_build import counts
from keyfst.lm_build.kneser_ney import Vocabulary, estimate
from keyfst.lm_build.ngrams import BEGIN, END, UNKNOWN
from keyfst.model.stored import opened

sentences = st.lists(st.lists(st.integers(3, 8), min_size=1, max_size=6), min_size=1, max_size=20)


def flat(corpus):
    return np.array([token for sentence in corpus for token in (*sentence, END)], np.int32)


def ngrams_of(model):
    with opened(model.path) as stored:
        return stored.language.unpack()


@given(sentences, st.integers(2, 5), st.integers(0, 20))
def test_counts_match_a_plain_counter_however_the_text_is_split(corpus, order, cut):
    marked = [(BEGIN, *sentence, END) for sentence in corpus]
    found = counts.merge(
        counts.count(flat(part), order, flat(part) / 2)
        for part in (corpus[:cut], corpus[cut:])
        if part
    )
    shorter = [()]
    for size, level in enumerate(found, 1):
        expected = Counter(s[at : at + size] for s in marked for at in range(len(s) - size + 1))
        grams = [(*shorter[h], t) for h, t in zip(level.history, level.token.tolist(), strict=True)]
        assert dict(zip(grams, level.count.tolist(), strict=True)) == expected
        assert level.weight.tolist() == [expected[gram] * gram[-1] / 2 for gram in grams]
        assert [shorter[row] for row in level.suffix] == [gram[1:] for gram in grams]
        shorter = grams


def test_probabilities_follow_chen_and_goodman():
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
