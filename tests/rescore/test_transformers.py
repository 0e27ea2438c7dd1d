"""The causal and masked scorers, against plain calls of small random models."""

import json
import os
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest

from keyfst import InputError
from keyfst.rescore import Choice, Rescorer

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

WORDS = "[PAD] [UNK] [CLS] [SEP] [MASK] it is was a very long day not so good one in on the table to ##p ##s ##n . [ ]".split()
SIZES = {
    "vocab_size": len(WORDS),
    "hidden_size": 16,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "initializer_range": 0.5,
}
CHOICES = [
    Choice("it is ", ("on", "in", "on top", "ton"), " the table."),
    Choice("", ("it", "its", "a"), " is on"),
    Choice("it is on the ", ("table", "tables", "top"), ""),
]


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.setattr("keyfst.rescore.hub.quickest_type", lambda _: torch.float32)

    def saved(kind, loader, **settings):
        torch.manual_seed(0)
        model = loader.from_config(transformers.AutoConfig.for_model(kind, **SIZES, **settings))
        model.save_pretrained(tmp_path)
        (tmp_path / "vocab.txt").write_text("\n".join(WORDS))
        tokenizer = transformers.BertTokenizerFast.from_pretrained(tmp_path)
        tokenizer.save_pretrained(tmp_path)
        return model.eval(), tokenizer

    return saved


def differences(rows):
    return [cost - row[0] for row in rows for cost in row]


@pytest.mark.parametrize(("kind", "trees"), [("gpt2", True), ("llama", True), ("bloom", False)])
def test_causal_costs(saved, tmp_path, kind, trees):
    model, tokenizer = saved(kind, transformers.AutoModelForCausalLM)

    def cost(text):
        tokens = torch.tensor([tokenizer(text).input_ids[:-1]])
        return model(tokens, labels=tokens).loss.item() * (tokens.shape[1] - 1)

    expected = differences([list(map(cost, choice.texts)) for choice in CHOICES])
    scorer = Rescorer(tmp_path).scorer
    assert scorer.reads_trees == trees
    for scorer.batch_tokens in (1000, 5):
        assert differences(scorer.costs(CHOICES)) == pytest.approx(expected, abs=1e-3)
    assert (
        len(scorer.costs([Choice("it is " * 5000, ("a", "a day " * 2000), " on" * 5000)])[0]) == 2
    )


def test_masked_costs(saved, tmp_path):
    model, tokenizer = saved("bert", transformers.AutoModelForMaskedLM, intermediate_size=16)

    def cost(text, token):
        tokens = tokenizer(text, return_tensors="pt")
        at = tokens.input_ids[0].tolist().index(tokenizer.mask_token_id)
        return -model(**tokens).logits[0, at].log_softmax(-1)[WORDS.index(token)].item()

    one, two = "it is [MASK] the table.", "it is [MASK] [MASK] the table."
    expected = [
        cost(one, "on"),
        cost(one, "in"),
        cost(two, "to") + cost("it is to [MASK] the table.", "##n"),
    ]
    scorer = pickle.loads(pickle.dumps(Rescorer(tmp_path))).scorer
    with ThreadPoolExecutor(4) as pool:
        for costs in pool.map(scorer.costs, [CHOICES] * 8):
            assert [costs[0][at] for at in (0, 1, 3)] == pytest.approx(expected, abs=1e-3)
    assert tokenizer.mask_token_id not in scorer.encode(["it is [MASK]"])[0]
    assert (
        len(scorer.costs([Choice("it is " * 5000, ("a", "a day " * 2000), " on" * 5000)])[0]) == 2
    )


def test_code_in_a_checkpoint_is_never_run(run, tmp_path):
    config = {
        "model_type": "own",
        "auto_map": {"AutoConfig": "own.Config", "AutoModelForCausalLM": "own.Model"},
    }
    (tmp_path / "config.json").write_text(json.dumps(config))
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    failed = run("correct", "-m", "en", "--rescore", tmp_path, "hello", stdin="y\n")
    assert (failed.status, "never runs" in failed.err) == (2, True)
    assert not (tmp_path / "ran").exists()


def test_what_is_no_language_model_is_refused(saved, tmp_path):
    with pytest.raises(InputError, match="cannot be loaded"):
        Rescorer(tmp_path)
    saved("bert", transformers.AutoModel, intermediate_size=16)
    with pytest.raises(InputError, match="lacks weights"):
        Rescorer(tmp_path)
    transformers.T5Config().save_pretrained(tmp_path)
    with pytest.raises(InputError, match="no causal or masked"):
        Rescorer(tmp_path)


@pytest.mark.skipif(bool(os.environ.get("HF_HUB_OFFLINE")), reason="it downloads a model")
def test_a_model_from_the_hub(run):
    lines = "the cat chased the mouse and the dog ate the bpne\nsee https://a.io/teh,  then 3.50!\n"
    corrected = run(
        "correct",
        "-m",
        "en",
        "--rescore",
        "distilbert/distilgpt2",
        "--format",
        "jsonl",
        stdin=lines,
    )
    results = list(map(json.loads, corrected.out.splitlines()))
    assert [result["text"] for result in results] == [
        "The cat chased the mouse and the dog ate the bone",
        "See https://a.io/teh,  then 3.50!",
    ]
    assert results[0]["models"] == ["en", "distilgpt2"]
    choice = Choice("The capital of France is ", ("Paris", "parts", "pairs"), " and it is large")
    [[right, *wrong]] = Rescorer("distilbert/distilgpt2").scorer.costs([choice])
    assert right < min(wrong) - 3
