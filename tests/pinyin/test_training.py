from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

import keyfst
from keyfst.pinyin import Case, Converter
from keyfst.pinyin.gpt.checkpoint import load_checkpoint

torch = pytest.importorskip("torch")

from keyfst.pinyin.gpt import training  # noqa: E402

TINY = training.Recipe(layers=1, width=32, length=16, batch=8, steps=60, warmup=5, rate=0.01)


@pytest.fixture(scope="module")
def zh():
    return keyfst.Model("zh")


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """A folder with a text and its model, and the losses."""
    folder = tmp_path_factory.mktemp("trained")
    (folder / "text").write_text("她门市窝\n" * 3 + "她门市他们是我\n", "utf-8")
    return folder, training.train([folder / "text"], replace(TINY, steps=150), folder / "model")


def test_a_tiny_model_learns(zh, trained):
    converter = Converter(zh, gpt=trained[0] / "model", gpt_alone=True)
    assert converter.convert_case(Case(pinyin="ta men shi wo")).text == "她门市窝"


def test_an_interrupted_run_resumes_exactly(trained, tmp_path, monkeypatch):
    folder, losses = trained

    def interrupted(steps, _):
        yield from steps[:25]
        raise KeyboardInterrupt

    recipe = replace(TINY, steps=150)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(training.files, "progress", interrupted)
        training.train([folder / "text"], recipe, tmp_path, save_every=10)
    assert training.train([folder / "text"], recipe, tmp_path) == losses


def test_samples_follow_the_text_that_was_learned(run, trained):
    folder, _ = trained
    command = "pinyin", "sample", folder / "text", "--gpt", folder / "model", "--count", 400
    lines = run(*command).out.splitlines()
    assert lines == run(*command).out.splitlines() != run(*command, "--seed", 1).out.splitlines()
    assert Counter(lines).most_common(2) == [
        ("她门市窝", pytest.approx(300, abs=40)),
        ("她门市他们是我", pytest.approx(100, abs=40)),
    ]


def test_pinyin_starts_from_its_characters_in_a_quantised_base(trained, tmp_path):
    base = load_checkpoint(trained[0] / "model")
    base.save_quantised(tmp_path / "base")
    recipe = replace(TINY, base=str(tmp_path / "base"), style="concat", steps=0)
    training.train_on([["他"], ["她"], ["她"], ["我"]] * 500, recipe, tmp_path / "tuned")
    tuned = load_checkpoint(tmp_path / "tuned")
    he, she = base.weights["wte.weight"][[*map(base.vocabulary.number, "他她")]]
    found = tuned.weights["wte.weight"][tuned.vocabulary.number("[ta]")]
    assert np.allclose(found, (he + 2 * she) / 3, atol=0.01)


def test_concat_learns_to_read_the_pinyin_ahead(zh, tmp_path):
    """In this language, only a sentence's last syllable tells which homophones open it.

    Its 64 openings are too many for the paper's beam of 16, so a plain model has mostly lost the
    right one by the time that it could tell.
    """
    homophones = "是市事式", "力立利历", "记计技际"
    endings = "我你他好天人山水", "王马牛羊风云花草"
    syllables = (
        "wo ni ta hao tian ren shan shui".split(),
        "wang ma niu yang feng yun hua cao".split(),
    )
    cases = []
    for a, b in np.ndindex(8, 8):
        places = a % 4, b % 4, a // 4 + b // 4 * 2
        opening = "".join(group[at] for group, at in zip(homophones, places, strict=True))
        pinyin = f"shi li ji {syllables[0][a]} {syllables[1][b]}"
        cases.append(Case(pinyin=pinyin, text=opening + endings[0][a] + endings[1][b]))
    right = {}
    for style in ("plain", "concat"):
        recipe = replace(TINY, style=style, layers=2, width=64, length=24, steps=300, dropout=0)
        training.train_on([[case.text] for case in cases], recipe, tmp_path / style)
        converter = Converter(zh, gpt=tmp_path / style, gpt_alone=True)
        right[style] = sum(converter.convert_case(case).text == case.text for case in cases)
    assert right["concat"] >= 60
    assert right["plain"] <= 32
