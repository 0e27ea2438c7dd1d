"""The three kinds of model as PyTorch trains them, with their loss."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import msgspec
import numpy as np

from keyfst import files
from keyfst.arrays import Array
from keyfst.errors import InputError, needs_extra
from keyfst.pinyin import readings
from keyfst.pinyin.characters import Characters
from keyfst.pinyin.gpt.checkpoint import PINYIN_WEIGHTS, load_checkpoint
from keyfst.pinyin.gpt.examples import IGNORED, Batch, Sentence
from keyfst.pinyin.gpt.prompts import NO_PINYIN, Habits, Vocabulary

with needs_extra("train"):
    import safetensors.torch
    import torch
    from torch.nn import functional
    from transformers import GPT2Config, GPT2LMHeadModel, logging

logging.disable_progress_bar()

SPECIAL_TOKENS = ("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]")
MAX_TOKENS, HEAD_WIDTH = 7232, 64
ALIGNMENT = 64  # A GPU multiplies several times faster if sizes are multiples of this.

# From queries, keys and values, each by row, head and token, to what each token takes from them.
Attention = Callable[[torch.Tensor, torch.Tensor, torch.Tensor], torch.Tensor]


def new_gpt(
    sentences: Sequence[Sentence], layers: int, width: int, length: int
) -> tuple[GPT2LMHeadModel, list[str]]:
    counts = Counter("".join(map("".join, sentences)).lower())
    tokens = [*SPECIAL_TOKENS, *(character for character, _ in counts.most_common())][:MAX_TOKENS]
    shape = {"n_embd": width, "n_layer": layers, "n_head": max(1, width // HEAD_WIDTH)}
    return _gpt(tokens, vocab_size=len(tokens), n_positions=length, **shape), tokens


def load_gpt(name: files.StrPath, layers: int | None = None) -> tuple[GPT2LMHeadModel, list[str]]:
    """A checkpoint, cut down to its first `layers` if that is given."""
    checkpoint = load_checkpoint(name)
    weights, settings = checkpoint.float_weights(), msgspec.structs.asdict(checkpoint.config)
    del settings["model_type"], settings["pinyin"]
    settings["n_layer"] = min(layers or settings["n_layer"], settings["n_layer"])
    try:
        head = weights.setdefault("lm_head.weight", weights["wte.weight"])
        gpt = _gpt(
            checkpoint.vocabulary.tokens,
            vocab_size=len(head),
            n_positions=len(weights["wpe.weight"]),
            n_inner=len(weights["h.0.mlp.c_fc.bias"]),
            tie_word_embeddings=np.array_equal(head, weights["wte.weight"]),
            **settings,
        )
        gpt.load_state_dict(
            {n: torch.tensor(weights[n.removeprefix("transformer.")]) for n in gpt.state_dict()}
        )
    except (KeyError, RuntimeError) as error:
        raise InputError(f"this is no plain GPT-2 ({error}); check its config.json", name) from None
    return gpt, checkpoint.vocabulary.tokens


def _gpt(tokens: list[str], **settings: object) -> GPT2LMHeadModel:
    start = tokens.index("[CLS]")
    return GPT2LMHeadModel(
        GPT2Config(attn_pdrop=0.0, bos_token_id=start, eos_token_id=start, **settings)
    )


def best_device(name: str | None) -> torch.device:
    name = name or ("cuda" if torch.cuda.is_available() else "cpu")
    try:
        return torch.empty(0, device=name).device
    except (RuntimeError, AssertionError) as error:
        raise InputError(f"cannot use the device {name!r} ({error}); try cpu") from None


def through(layer: torch.nn.Module, x: torch.Tensor, attention: Attention) -> torch.Tensor:
    """One of GPT-2's layers, with an attention of the caller's, to which it scales the queries."""
    heads = layer.attn
    projected = heads.c_attn(layer.ln_1(x)).unflatten(2, (3, heads.num_heads, -1))
    queries, keys, values = projected.permute(2, 0, 3, 1, 4)
    scale = heads.head_dim**-0.5 if heads.scale_attn_weights else 1
    if heads.scale_attn_by_inverse_layer_idx:
        scale /= heads.layer_idx + 1
    attended = attention(queries * scale, keys, values).transpose(1, 2).flatten(2)
    x = x + heads.resid_dropout(heads.c_proj(attended))
    return x + layer.mlp(layer.ln_2(x))


def _masked_layer(layer: torch.nn.Module, x: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    attention = partial(functional.scaled_dot_product_attention, attn_mask=mask, scale=1.0)
    return through(layer, x, attention)


def logits_of(gpt: GPT2LMHeadModel, x: torch.Tensor) -> torch.Tensor:
    """From the last layer's output."""
    head = gpt.lm_head.weight
    aligned = functional.pad(head, (0, 0, 0, -len(head) % ALIGNMENT))
    return functional.linear(gpt.transformer.ln_f(x), aligned)[..., : len(head)]


def _mean_loss(
    gpt: GPT2LMHeadModel, x: torch.Tensor, batch: Batch[torch.Tensor], rivals: torch.Tensor | None
) -> torch.Tensor:
    logits, labels = logits_of(gpt, x).float(), batch.labels[..., None]
    is_label = torch.arange(logits.shape[-1], device=x.device) == labels
    own = (logits * is_label).sum(-1)
    if rivals is not None:
        logits = logits.masked_fill(~(rivals[batch.rivals] | is_label), -torch.inf)
    scored = batch.labels != IGNORED
    return ((logits.logsumexp(-1) - own) * scored).sum() / scored.sum()


class PinyinGpt(torch.nn.Module):
    """A GPT, with whatever its style adds. With `freeze`, only those additions learn."""

    def __init__(
        self,
        gpt: GPT2LMHeadModel,
        tokens: list[str],
        habits: Habits,
        characters: Characters,
        freeze: bool = False,
    ) -> None:
        super().__init__()
        self.gpt, self._known_tokens = gpt.requires_grad_(not freeze), len(tokens)
        self._layer, self._loss = _masked_layer, _mean_loss
        names = sorted({s[:1] if habits.abbreviated else s for s in characters.syllables})
        if habits.needs_pinyin:
            habits = msgspec.structs.replace(habits, embedded=(NO_PINYIN, *names))
        if habits.style == "concat":
            tokens = [*dict.fromkeys([*tokens, *(f"[{name}]" for name in names)])]
            table = gpt.resize_token_embeddings(len(tokens), mean_resizing=False).weight
            if freeze:
                is_pinyin = torch.tensor([t[0] == "[" and t[1:-1] in names for t in tokens])
                table.requires_grad_().register_hook(
                    lambda gradient: gradient * is_pinyin.to(gradient.device)[:, None]
                )
        self.vocabulary = Vocabulary(tokens, habits)
        rows = len(habits.embedded) if habits.style == "embed" else 0
        self.pinyin_embedding = torch.nn.Parameter(torch.zeros(rows, gpt.config.n_embd))
        rivals = self._rivals(characters) if habits.constrained else None
        self.register_buffer("rivals", rivals, persistent=False)

    def _rivals(self, characters: Characters) -> torch.Tensor:
        """For each pinyin, the tokens that are read so; for none, every token."""
        habits = self.vocabulary.habits
        rivals = torch.zeros(len(habits.embedded), self.gpt.config.vocab_size, dtype=torch.bool)
        for row, name in zip(rivals, habits.embedded, strict=True):
            row[[*map(self.vocabulary.number, characters.matching(name, habits.abbreviated))]] = (
                True
            )
        rivals[:, self.vocabulary.number("[UNK]")] = False
        rivals[0] = True
        return rivals

    def start_pinyin(self, sentences: Sequence[Sentence]) -> None:
        """Make each new pinyin's embedding the mean of its characters', as these use them."""
        vocabulary, table = self.vocabulary, self.gpt.transformer.wte.weight.data
        uses = np.zeros((len(vocabulary.habits.embedded), len(table)), np.float32)
        for word, count in Counter(word for words in sentences for word in words).items():
            for character, syllable in zip(word, readings.word_syllables(word), strict=True):
                uses[vocabulary.pinyin_number(syllable), vocabulary.number(character)] += count
        uses += uses.sum(axis=0) / uses.sum()  # One use of an average token, for an unused pinyin.
        means = torch.tensor(uses / uses.sum(axis=1, keepdims=True)) @ table
        if vocabulary.habits.style == "embed":  # What all share would only shift the input.
            average = torch.tensor(uses.sum(axis=0) / uses.sum()) @ table
            self.pinyin_embedding.data = means - average
            return
        for name, mean in zip(vocabulary.habits.embedded, means, strict=True):
            if (token := vocabulary.number(f"[{name}]")) >= self._known_tokens:
                table[token] = mean

    def set_dropout(self, share: float) -> None:
        self.gpt.config.embd_pdrop = self.gpt.config.resid_pdrop = share
        for module in self.gpt.modules():
            if isinstance(module, torch.nn.Dropout):
                module.p = share

    def speed_up(self) -> None:
        """Compile one layer for all, and the loss. It pays on a GPU."""
        self._layer, self._loss = (
            torch.compile(function, dynamic=False) for function in (_masked_layer, _mean_loss)
        )

    def _on_device(self, batch: Batch[Array]) -> Batch[torch.Tensor]:
        return Batch(*torch.from_numpy(np.stack(batch)).to(self.gpt.device).long())

    def _hidden(self, batch: Batch[torch.Tensor]) -> torch.Tensor:
        body = self.gpt.transformer
        x = body.wte(batch.tokens) + body.wpe(batch.positions)
        if self.vocabulary.habits.style == "embed":
            x = x + functional.embedding(batch.pinyins, self.pinyin_embedding)
        x = body.drop(x)
        mask = (batch.examples[:, None, :, None] == batch.examples[:, None, None, :]).tril()
        for layer in body.h:
            x = self._layer(layer, x, mask)
        return x

    def logits(self, arrays: Batch[Array]) -> torch.Tensor:
        """A row for each label that counts."""
        batch = self._on_device(arrays)
        return logits_of(self.gpt, self._hidden(batch)[batch.labels != IGNORED])

    def forward(self, arrays: Batch[Array]) -> torch.Tensor:
        """The mean loss for each predicted character."""
        batch = self._on_device(arrays)
        hidden = self._hidden(batch)
        if not hidden.is_cuda:  # A GPU gains more from shapes that never change.
            scored = batch.labels != IGNORED
            hidden, batch = hidden[scored], Batch(*(field[scored] for field in batch))
        return self._loss(self.gpt, hidden, batch, self.rivals)

    def save(self, folder: Path) -> None:
        """As a Hugging Face checkpoint, which `transformers` loads too."""
        self.gpt.config.pinyin = msgspec.to_builtins(self.vocabulary.habits)
        self.gpt.save_pretrained(folder)
        tokens = self.vocabulary.tokens
        (folder / "vocab.txt").write_text("".join(f"{token}\n" for token in tokens), "utf-8")
        (folder / "tokenizer_config.json").write_text(
            '{"tokenizer_class": "BertTokenizer", "do_lower_case": true}'
        )
        if self.vocabulary.habits.style == "embed":
            safetensors.torch.save_file(
                {"pinyin_embedding.weight": self.pinyin_embedding.detach().cpu()},
                folder / PINYIN_WEIGHTS,
            )
