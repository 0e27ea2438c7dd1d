"""The three kinds of model as PyTorch trains them, with their loss."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import msgspec

from keyfst import files
from keyfst.errors import needs_extra
from keyfst.pinyin.characters import Characters
from keyfst.pinyin.gpt.checkpoint import PINYIN_WEIGHTS, locate, read_description
from keyfst.pinyin.gpt.examples import IGNORED, Example
from keyfst.pinyin.gpt.prompts import NO_PINYIN, Habits, Vocabulary

with needs_extra("train"):
    import safetensors.torch
    import torch
    from transformers import GPT2Config, GPT2LMHeadModel, logging

logging.disable_progress_bar()

SPECIAL_TOKENS = ("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]")
MAX_CHARACTERS, HEAD_WIDTH = 7200, 64


def new_gpt(
    sentences: Sequence[str], layers: int, width: int, length: int
) -> tuple[GPT2LMHeadModel, list[str]]:
    counts: Counter[str] = Counter()
    for sentence in sentences:
        counts.update(sentence.lower())
    tokens = [*SPECIAL_TOKENS, *(character for character, _ in counts.most_common(MAX_CHARACTERS))]
    config = GPT2Config(
        vocab_size=len(tokens),
        n_positions=length,
        n_embd=width,
        n_layer=layers,
        n_head=max(1, width // HEAD_WIDTH),
        attn_pdrop=0.0,
        bos_token_id=2,
        eos_token_id=2,
    )
    return GPT2LMHeadModel(config), tokens


def load_gpt(name: files.StrPath, layers: int | None) -> tuple[GPT2LMHeadModel, list[str]]:
    """A checkpoint, cut down to its first `layers` if that is given."""
    folder = locate(name)
    config, vocabulary = read_description(folder)
    depth = min(layers or config.n_layer, config.n_layer)
    return GPT2LMHeadModel.from_pretrained(
        folder, n_layer=depth, dtype=torch.float32
    ), vocabulary.tokens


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
        self.gpt, self._characters = gpt.requires_grad_(not freeze), characters
        names = sorted(
            {syllable[:1] if habits.abbreviated else syllable for syllable in characters.syllables}
        )
        if habits.style == "concat":
            tokens = [*dict.fromkeys([*tokens, *(f"[{name}]" for name in names)])]
            table = gpt.resize_token_embeddings(
                len(tokens), mean_resizing=False
            ).weight.requires_grad_()
            if freeze:
                is_pinyin = torch.tensor(
                    [token[0] == "[" and token[1:-1] in names for token in tokens]
                )
                table.register_hook(
                    lambda gradient: gradient * is_pinyin.to(gradient.device)[:, None]
                )
        elif habits.style == "embed":
            habits = msgspec.structs.replace(habits, embedded=(NO_PINYIN, *names))
        self.vocabulary = Vocabulary(tokens, habits)
        # Zero at first, so that training starts from the plain model's predictions.
        self.pinyin_embedding = torch.nn.Parameter(
            torch.zeros(len(habits.embedded), gpt.config.n_embd)
        )
        self._rivals: dict[str, torch.Tensor] = {}

    def logits(self, examples: Sequence[Example]) -> torch.Tensor:
        """A row for each label that counts."""

        def padded(rows: list[list[int]], filler: int = 0) -> torch.Tensor:
            width = max(map(len, rows))
            return torch.tensor(
                [row + [filler] * (width - len(row)) for row in rows], device=self.gpt.device
            )

        prompts = [example.prompt for example in examples]
        inputs = self.gpt.transformer.wte(padded([prompt.tokens for prompt in prompts]))
        if self.vocabulary.habits.style == "embed":
            inputs = inputs + self.pinyin_embedding[padded([prompt.pinyins for prompt in prompts])]
        hidden = self.gpt.transformer(
            inputs_embeds=inputs,
            position_ids=padded([prompt.positions for prompt in prompts]),
            # Without a mask, positions that step back would be taken for the start of a new text.
            attention_mask=padded([[1] * len(prompt.tokens) for prompt in prompts]),
            use_cache=False,
        ).last_hidden_state
        return self.gpt.lm_head(
            hidden[padded([example.labels for example in examples], IGNORED) != IGNORED]
        )

    def forward(self, examples: Sequence[Example]) -> torch.Tensor:
        """The mean loss for each predicted character."""
        scored = [
            pair
            for e in examples
            for pair in zip(e.labels, e.syllables, strict=True)
            if pair[0] != IGNORED
        ]
        logits = self.logits(examples)
        labels = torch.tensor([label for label, _ in scored], device=logits.device)
        if self.vocabulary.habits.constrained:
            allowed = torch.stack([self._allowed(syllable) for _, syllable in scored]).to(
                logits.device
            )
            logits = logits.masked_fill(~allowed.scatter(1, labels[:, None], True), -torch.inf)
        return torch.nn.functional.cross_entropy(logits, labels)

    def _allowed(self, syllable: str | None) -> torch.Tensor:
        """The characters with this pinyin; every token, where there is none."""
        shown = self.vocabulary.shown(syllable or "")
        if shown not in self._rivals:
            self._rivals[shown] = torch.full([self.gpt.config.vocab_size], not shown)
            matching = self._characters.matching(shown, self.vocabulary.habits.abbreviated)
            numbers = {self.vocabulary.number(c) for c in matching} - {
                self.vocabulary.number("[UNK]")
            }
            self._rivals[shown][sorted(numbers)] = True
        return self._rivals[shown]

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
