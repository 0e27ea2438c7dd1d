"""The packed form of a model gives what plain Python computes from the same numbers."""

import itertools
import random

import msgspec
import numpy as np
import pytest

import keyfst
from keyfst import _native
from keyfst.lm_build.ngrams import BEGIN, Ngrams
from keyfst.model import automaton, tables
from keyfst.model.stored import StoredNgrams, opened


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    for module in (tables, automaton):
        monkeypatch.setattr(module, "BLOCK_ROWS", 13)


@pytest.mark.parametrize("widths", [(1,), (32,), (19, 7, 19), (32, 32, 32, 5)])
def test_a_table_keeps_every_bit(widths):
    chance = random.Random(0)
    fields = [[(1 << w) - 1, *(chance.getrandbits(w) for _ in range(100))] for w in widths]
    packed = memoryview(b"".join(tables.table(*map(np.array, fields))))
    assert [list(_native.Column(packed, at)) for at in range(len(widths))] == fields
    with pytest.raises(ValueError, match="cut short"):
        _native.Column(packed[:-2])


def random_ngrams(chance, size, order):
    """Cost and back-off by n-gram. A suffix may be missing, as in a pruned model."""
    grams = [(token,) for token in range(size)]
    for length in range(1, order):
        histories = [gram for gram in grams if len(gram) == length and max(gram) < 8]
        for history in chance.sample(histories, len(histories) * 2 // 3):
            tokens = {
                *chance.sample(range(8), 4),
                *chance.sample(range(size), chance.choice((0, 40))),
            }
            grams += [(*history, token) for token in tokens]
    return {
        gram: (chance.uniform(0, 9), chance.choice((0, chance.uniform(-1, 3)))) for gram in grams
    }


def backed_off(grams, history, token):
    if (*history, token) in grams:
        return grams[*history, token][0]
    return grams.get(history, (0, 0))[1] + backed_off(grams, history[1:], token)


@pytest.mark.parametrize("order", range(1, 6))
def test_the_automaton_backs_off_as_defined(german, tmp_path, order):
    chance = random.Random(order)
    grams = random_ngrams(chance, german.token_count, order)
    rows = {gram: row for row, gram in enumerate(sorted([(), *grams], key=lambda g: (len(g), g)))}
    columns = [(0, 0, 0, 0), *((rows[g[:-1]], g[-1], *grams[g]) for g in rows if g)]
    ngrams = StoredNgrams.pack(Ngrams(*map(np.array, zip(*columns, strict=True))))
    with opened(german.path) as stored:
        msgspec.structs.replace(stored, language=ngrams).save(tmp_path / "random")
    model = keyfst.Model(tmp_path / "random").native

    walks = ([chance.randrange(8) for _ in range(6)] for _ in range(300))
    for tokens in itertools.chain(map(list, grams), walks):
        said = (BEGIN, *tokens)
        expected = sum(backed_off(grams, said[:at], said[at]) for at in range(1, len(said)))
        assert model.score(model.start(), tokens)[0] == pytest.approx(expected, abs=1e-3)


def test_german_is_prepared_within_its_size():
    assert len(keyfst.Model("de").prepared) <= 40e6
