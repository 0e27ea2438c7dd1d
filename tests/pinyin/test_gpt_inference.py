"""The GPT's savings: work kept between letters, a partial softmax, and a cached graph."""

import os
import subprocess
import sys

import numpy as np
import pytest

from keyfst.pinyin import Converter
from keyfst.pinyin.gpt.checkpoint import load_checkpoint
from keyfst.pinyin.gpt.network import KeyValueCache, Network
from keyfst.pinyin.gpt.tree import RECENT_SEARCHES, PrefixTree

CONTEXT = "今天的天气很好，"
TYPED = "womenxiawuyiqiqugongyuanlisanburanhouzaizhaoyijiafandianchifan"


@pytest.fixture(scope="module")
def converter():
    return Converter(gpt="zh-gpt")


@pytest.fixture(scope="module")
def floats():
    """Integer products round by what is read together, and floats do not."""
    checkpoint = load_checkpoint("zh-gpt")
    checkpoint.weights = checkpoint.float_weights()
    return Network(checkpoint)


@pytest.fixture
def tokens_read(monkeypatch):
    counts, forward = [], KeyValueCache.forward
    monkeypatch.setattr(
        KeyValueCache,
        "forward",
        lambda own, x, masks: counts.append(len(x)) or forward(own, x, masks),
    )
    return counts


def scores_after(tree, network, text, characters):
    root = tree.read(network.vocabulary.prompt(text, "", (), ()).steps())
    return tree.scores([root], np.array([*map(network.vocabulary.number, characters)]))[0]


def test_a_tree_that_grows_and_forgets_scores_as_a_new_one(floats):
    tree = PrefixTree(floats)
    long = "我们去" * 30
    for text in ("我们" * 40, long, long + "北", *[long] * RECENT_SEARCHES, long + "南", "他"):
        expected = scores_after(PrefixTree(floats), floats, text, "京的我")
        assert scores_after(tree, floats, text, "京的我") == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(("text", "characters"), [("中国的首都是北", "京方鲸"), ("他很尴", "尬的")])
def test_the_partial_softmax_is_near_the_whole_one(floats, text, characters):
    quick = Network(load_checkpoint("zh-gpt"))
    assert quick.is_rare[quick.vocabulary.number("尬")]
    expected = scores_after(PrefixTree(floats), floats, text, characters)
    found = scores_after(PrefixTree(quick), quick, text, characters)
    assert found[0] == pytest.approx(expected[0], abs=0.1)
    assert found == pytest.approx(expected, rel=0.05, abs=0.1)


def test_a_letter_reads_only_what_is_new(converter, tokens_read):
    stream = converter.stream(CONTEXT)
    for letter in TYPED:
        tokens_read.clear()
        stream.type(letter)
        best = stream.candidates()[0].text
    for_the_letter = sum(tokens_read)
    tokens_read.clear()
    assert best == converter.convert(TYPED, CONTEXT).text
    assert best.startswith("我们下午一起去公园里散步")
    assert for_the_letter < sum(tokens_read) / 4


def test_a_shared_converter_keeps_nothing(converter, tokens_read):
    first = converter.convert(TYPED, CONTEXT).candidates
    calls = len(tokens_read)
    converter.stream(CONTEXT).type(TYPED[:20])
    tokens_read.clear()
    again = converter.convert(TYPED, CONTEXT).candidates
    assert [(c.text, c.cost) for c in again] == [(c.text, c.cost) for c in first]
    assert len(tokens_read) == calls


def test_a_name_in_the_context_is_written_the_same_way(converter):
    assert converter.convert("liming shi laoshi", "他叫李铭，").text == "李铭是老师"
    assert converter.convert("liming shi laoshi", "他叫李明，").text == "李明是老师"


def test_a_new_sentence_costs_about_what_a_first_one_does(converter):
    first, later = (converter.convert("ta zou le", before) for before in ("", "天黑了。"))
    assert later.candidates[0].cost == pytest.approx(first.candidates[0].cost, abs=2)
    assert "她走了" in [c.text for c in converter.convert("ta zou le", "他来了。").candidates[:3]]


def test_a_damaged_or_unwritable_cache_only_costs_time(tmp_path, monkeypatch):
    def scores():
        network = Network(load_checkpoint("zh-gpt"))
        return scores_after(PrefixTree(network), network, "北", "京").tolist()

    monkeypatch.setenv("KEYFST_CACHE", str(tmp_path))
    expected = scores()
    [entry] = tmp_path.iterdir()
    whole = entry.read_bytes()
    entry.write_bytes(whole[:-9])
    assert (scores(), entry.read_bytes()) == (expected, whole)
    monkeypatch.setenv("KEYFST_CACHE", str(entry / "below a file"))
    assert scores() == expected


def test_a_second_start_imports_little_and_leaves_no_trace(converter, tmp_path):
    program = (
        "import sys; from keyfst.pinyin import Converter; Converter().convert('nihao');"
        "print(*sorted({'onnx', 'onnxruntime', 'ml_dtypes', 'torch'} & set(sys.modules)))"
    )
    home = {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    environment = {k: v for k, v in os.environ.items() if not k.startswith("ORT_")} | home
    imported = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)
    assert (imported.split(), list(tmp_path.iterdir())) == (["onnxruntime"], [])
