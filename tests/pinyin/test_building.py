import random
from itertools import product

import numpy as np
import pytest

from keyfst.lm_build.counts import count
from keyfst.lm_build.interpolate import interpolate
from keyfst.lm_build.kneser_ney import Vocabulary, estimate
from keyfst.lm_build.ngrams import END, UNKNOWN
from keyfst.lm_build.prune import prune, recompute_backoffs
from keyfst.pinyin import readings

pytestmark = pytest.mark.filterwarnings("ignore:the corpus is too small")
SIZE = 9


def random_model(seed):
    chance = random.Random(seed)
    tokens = [*chance.choices([END, *range(3, SIZE)], range(1, SIZE - 1), k=300), END]
    tokens = [
        t for before, t in zip([END, *tokens], tokens, strict=False) if (before, t) != (END, END)
    ]
    model = estimate(count(np.array(tokens, np.int32), 3), Vocabulary.plain(SIZE, UNKNOWN)).ngrams
    model = prune(model, 60)
    recompute_backoffs(model)
    return model


def following(model, first, second):
    """Each token's probability after these two, and whether it has a trigram."""
    pair = model.find(np.array([first + 1]), np.array([second]))[0]
    histories, tokens = np.full(SIZE, pair or second + 1), np.arange(SIZE)
    return np.exp(-model.score(histories, tokens)), (model.find(histories, tokens) > 0) & (pair > 0)


def test_a_mixture_is_the_weighted_mean_and_sums_to_one():
    models, checked = [random_model(1), random_model(2)], 0
    mixture = interpolate(models, [0.3, 0.7])
    for history in product(range(3, SIZE), repeat=2):
        (a, in_a), (b, in_b), (mixed, _) = (following(m, *history) for m in (*models, mixture))
        assert mixed.sum() == pytest.approx(1)
        assert mixed[in_a | in_b] == pytest.approx((0.3 * a + 0.7 * b)[in_a | in_b])
        checked += (in_a | in_b).sum()
    assert checked > 20


def test_a_mixed_text_counts_by_its_share_and_not_its_size(run, tmp_path):
    (tmp_path / "big").write_text("我们的实验\n" * 500, "utf-8")
    (tmp_path / "small").write_text("我们的誓言\n" * 5, "utf-8")
    (tmp_path / "words").write_text("誓言\t90\n实验\t1\n", "utf-8")
    model, found = tmp_path / "zh.keyfst", []
    for share in (0.1, 0.9):
        sources = (
            tmp_path / "big",
            "--words",
            tmp_path / "words",
            "--mix",
            tmp_path / "small",
            share,
        )
        run("pinyin", "build", *sources, "--max-units", 2000, "-o", model)
        found += run("pinyin", "convert", "womendeshiyan", "-m", model, "--gpt", "none").out.split()
    assert found == ["我们的实验", "我们的誓言"]
    assert "below 1" in run("pinyin", "build", *sources[:-1], 1, "-o", model).err


@pytest.mark.parametrize(
    ("word", "best", "also"),
    [
        ("重置", "chong zhi", None),
        ("还款", "huan kuan", None),
        ("大夫", "dai fu", "da fu"),
        ("长时间", "chang shi jian", None),
        ("电力行业", "dian li hang ye", None),
        ("这儿", "zhe er", None),
        ("省略", "sheng lve", None),
    ],
)
def test_readings(word, best, also):
    assert " ".join(readings.reading(word)) == best
    assert not also or readings.shares_of(word)[tuple(also.split())] > 0.2
