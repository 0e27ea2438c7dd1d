import json
import random

import numpy as np
import pytest

import keyfst
from keyfst.pinyin import Case, Converter
from keyfst.pinyin.characters import Characters
from keyfst.pinyin.gpt.checkpoint import load_checkpoint
from keyfst.pinyin.gpt.prompts import Habits, Vocabulary

torch = pytest.importorskip("torch")

from transformers import GPT2Config, GPT2LMHeadModel  # noqa: E402

from keyfst.pinyin.gpt import training  # noqa: E402
from keyfst.pinyin.gpt.examples import IGNORED, Example, draw_row, pack  # noqa: E402
from keyfst.pinyin.gpt.torch_model import PinyinGpt  # noqa: E402

TOKENS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *"我窝们门他她它是市，"]
SYLLABLE_TOKENS = ["[ta]", "[men]", "[shi]", "[wo]"]
CASE = Case(context="是，", pinyin="ta men shi wo")
STYLES = [
    Habits(),
    Habits("concat"),
    Habits("concat", True, True),
    Habits("embed"),
    Habits("embed", False, True),
]


@pytest.fixture(scope="module")
def zh():
    return keyfst.Model("zh")


@pytest.fixture(scope="module")
def random_model(zh):
    characters = Characters(zh)

    def make(habits, width=64, **options):
        torch.manual_seed(0)
        config = GPT2Config(
            vocab_size=len(TOKENS),
            n_positions=32,
            n_embd=width,
            n_layer=2,
            n_head=2,
            initializer_range=0.1,
            bos_token_id=2,
            eos_token_id=2,
        )
        model = PinyinGpt(GPT2LMHeadModel(config), TOKENS, habits, characters, **options).eval()
        torch.nn.init.normal_(model.pinyin_embedding)
        return model

    return make


@pytest.fixture(scope="module")
def bundled_gpt(zh):
    return Converter(zh)


def example_of(model, text, case=CASE):
    syllables = case.pinyin.split()
    prompt = model.vocabulary.prompt(case.context, text[:-1], ["shi", None], syllables)
    unscored = len(prompt.tokens) - len(text)
    return Example(
        prompt,
        [IGNORED] * unscored + [TOKENS.index(c) for c in text],
        [None] * unscored + syllables,
    )


def batch_of(model, *examples):
    return pack([examples], model.vocabulary, 32)


def test_concat_gives_each_character_its_pinyins_position():
    vocabulary = Vocabulary([*TOKENS, "[w]", "[m]"], Habits("concat", abbreviated=True))
    prompt = vocabulary.prompt("他是", "我们", (), ["wo", "men"])
    assert [
        vocabulary.tokens[t] for t in prompt.tokens
    ] == "[CLS] 他 是 [SEP] [w] [m] [SEP] 我 们".split()
    assert prompt.positions == [0, 1, 2, 3, 4, 5, 6, 4, 5]


def test_embed_adds_the_next_characters_pinyin():
    vocabulary = Vocabulary(TOKENS, Habits("embed", embedded=("[unk]", "men", "ta", "wo")))
    assert vocabulary.prompt("他，", "我", ["ta", None], ["wo", "men"]).pinyins == [2, 0, 3, 1]


def test_the_constrained_loss_is_a_softmax_over_homophones(random_model):
    model = random_model(Habits("concat", constrained=True))
    example = example_of(model, "她们是我")
    logits = model.logits(batch_of(model, example)).detach().numpy()
    rivals = (("她他它"), ("们门"), ("是市"), ("我窝"))
    losses = [
        np.log(np.exp(row[[TOKENS.index(c) for c in group]]).sum()) - row[TOKENS.index(group[0])]
        for row, group in zip(logits, rivals, strict=True)
    ]
    assert model(batch_of(model, example)).item() == pytest.approx(np.mean(losses), abs=1e-5)


def test_examples_in_one_row_do_not_see_each_other(random_model):
    model = random_model(Habits("concat"))
    short = example_of(model, "他", Case(context="", pinyin="ta"))
    together = model.logits(batch_of(model, example_of(model, "她们是我"), short))
    assert torch.allclose(together[-1:], model.logits(batch_of(model, short)), atol=1e-5)


def test_the_training_pass_is_that_of_transformers(random_model):
    model = random_model(Habits())
    example = example_of(model, "她们是我")
    expected = model.gpt(torch.tensor([example.prompt.tokens])).logits[0, -4:]
    assert torch.allclose(model.logits(batch_of(model, example)), expected, atol=1e-5)


def test_targets_are_sampled_as_in_the_paper():
    vocabulary, chance = Vocabulary(TOKENS, Habits("concat")), random.Random(0)
    examples = [draw_row([["我们"] * 400], vocabulary, 128, chance)[0] for _ in range(200)]
    words = np.array([sum(label != IGNORED for label in e.labels) // 2 for e in examples])
    assert max(len(e.prompt.tokens) for e in examples) == 128
    assert (words.max(), (words < 5).mean()) == (25, pytest.approx(0.5, abs=0.1))


@pytest.mark.parametrize(
    ("habits", "width"), [*((h, 64) for h in STYLES), (Habits(), 42)], ids=repr
)
def test_cached_scores_match_pytorch(random_model, zh, tmp_path, habits, width):
    model = random_model(habits, width)
    model.save(tmp_path)
    result = Converter(zh, gpt=tmp_path, gpt_alone=True).convert_case(
        CASE, abbreviate=habits.abbreviated
    )
    assert (len(result.candidates), result.models) == (10, (tmp_path.name,))
    for candidate in result.candidates:
        assert candidate.cost == pytest.approx(
            4 * model(batch_of(model, example_of(model, candidate.text))).item(), abs=1e-3
        )
    assert len(Converter(zh, gpt=tmp_path).convert("ta men shi wo " * 10, "是" * 99).text) == 40


@pytest.mark.parametrize("width", [64, 42])
def test_quantised_scores_match_transformers(random_model, zh, tmp_path, width):
    random_model(Habits(), width).save(tmp_path)
    load_checkpoint(tmp_path).save_quantised(tmp_path / "small")
    plain = GPT2LMHeadModel.from_pretrained(tmp_path)
    for candidate in (
        Converter(zh, gpt=tmp_path / "small", gpt_alone=True).convert_case(CASE).candidates
    ):
        tokens = torch.tensor(
            [[TOKENS.index(token) for token in ("[CLS]", *CASE.context, *candidate.text)]]
        )
        scores = plain(tokens[:, :-1]).logits.log_softmax(-1).gather(2, tokens[:, 1:, None])
        assert candidate.cost == pytest.approx(-scores[0, -4:].sum().item(), abs=0.15)


def test_the_papers_release_format_is_recognised(random_model, zh, tmp_path):
    model = random_model(Habits("concat", True, True))
    model.save(tmp_path)
    expected = Converter(zh, gpt=tmp_path, gpt_alone=True).convert_case(CASE)
    config = json.loads((tmp_path / "config.json").read_text())
    (tmp_path / "config.json").write_text(
        json.dumps(config | {"pinyin": None, "model_type": "pinyingpt"})
    )
    (tmp_path / "vocab.txt").write_text("\n".join(TOKENS), "utf-8")
    (tmp_path / "additional_special_tokens.json").write_text(
        json.dumps([*model.vocabulary.tokens[len(TOKENS) :], *SYLLABLE_TOKENS])
    )
    (tmp_path / "model.safetensors").unlink()
    model.gpt.resize_token_embeddings(
        len(model.vocabulary.tokens) + len(SYLLABLE_TOKENS), mean_resizing=False
    )
    torch.save(model.gpt.state_dict(), tmp_path / "pytorch_model.bin")
    found = Converter(zh, gpt=tmp_path, gpt_alone=True).convert_case(CASE)
    assert {c.text: c.cost for c in found.candidates} == pytest.approx(
        {c.text: c.cost for c in expected.candidates}, abs=1e-4
    )


def test_sharded_bfloat16_weights_load(random_model, tmp_path):
    model = random_model(Habits())
    model.save(tmp_path)
    (tmp_path / "model.safetensors").unlink()
    model.gpt.bfloat16().save_pretrained(tmp_path, max_shard_size="50KB")
    weights = load_checkpoint(tmp_path).weights
    for name, tensor in model.gpt.transformer.state_dict().items():
        assert np.array_equal(weights[name], tensor.float().numpy())
    next(tmp_path.glob("model-00002-*")).unlink()
    with pytest.raises(keyfst.InputError, match="lacks the shard model-00002"):
        load_checkpoint(tmp_path)


@pytest.mark.parametrize("left_in_the_cache", [False, True])
def test_a_failed_download_says_so(random_model, tmp_path, monkeypatch, left_in_the_cache):
    random_model(Habits()).save(tmp_path)
    (tmp_path / "model.safetensors").unlink()

    def download(name, allow_patterns):
        if left_in_the_cache or "vocab.txt" in allow_patterns:
            return tmp_path
        raise ConnectionResetError

    monkeypatch.setattr("huggingface_hub.snapshot_download", download)
    with pytest.raises(keyfst.InputError, match="someone/model: the download failed"):
        load_checkpoint("someone/model")


@pytest.mark.parametrize("style", ["concat", "embed"])
def test_freezing_trains_only_the_pinyin(random_model, tmp_path, style):
    random_model(Habits()).save(tmp_path / "base")
    (tmp_path / "text").write_text("他们是我们\n", "utf-8")
    recipe = training.Recipe(
        str(tmp_path / "base"), style, freeze=True, layers=1, batch=4, steps=20, warmup=0, rate=0.03
    )
    losses = training.train([tmp_path / "text"], recipe, tmp_path / "tuned")
    before, after = (load_checkpoint(tmp_path / name).weights for name in ("base", "tuned"))
    assert "h.1.ln_1.weight" not in after
    assert all(
        np.array_equal(before[name], after[name][: len(before[name])])
        for name in after
        if name in before
    )
    assert np.mean(losses[-5:]) < np.mean(losses[:5])


def test_the_bundled_gpt_is_on_by_default(bundled_gpt):
    result = bundled_gpt.convert("ta de fu qin", "玛丽是个好女儿，每天都去看望")
    assert (result.text, result.models) == ("她的父亲", ("zh", "zh-gpt"))


@pytest.mark.parametrize(
    ("typed", "text"),
    [
        ("", ""),
        ("pengy,3 ge", "朋友，3个"),
        ("zhognguo vv", "中国vv"),
        ("women," * 100, "我们，" * 100),
    ],
)
def test_the_gpt_takes_whatever_the_first_pass_takes(bundled_gpt, typed, text):
    assert bundled_gpt.convert(typed, "很长的上文。" * 100).text == text


def test_a_character_outside_the_gpts_vocabulary_can_be_typed(random_model, zh, tmp_path):
    random_model(Habits()).save(tmp_path)
    assert Converter(zh, gpt=tmp_path).convert("zhongguo").text == "中国"


def test_an_incompatible_checkpoint_names_the_cure(run, tmp_path):
    assert "BERT vocab.txt" in run("pinyin", "convert", "wo", "--gpt", tmp_path).err
    (tmp_path / "config.json").write_text('{"model_type": "llama"}')
    (tmp_path / "vocab.txt").write_text("a")
    assert "no GPT-2" in run("pinyin", "convert", "wo", "--gpt", tmp_path).err
