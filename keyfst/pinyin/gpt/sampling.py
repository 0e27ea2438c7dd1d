"""New sentences from a GPT. They pass what it has learned on to an n-gram or a smaller GPT."""

import random
from collections.abc import Iterator, Sequence
from functools import partial

from keyfst import files
from keyfst.errors import InputError, needs_extra
from keyfst.pinyin.gpt.prompts import Vocabulary
from keyfst.pinyin.gpt.torch_model import best_device, load_gpt, logits_of, through

with needs_extra("train"):
    import torch
    from transformers import GPT2LMHeadModel

OPENING, LONGEST = 3, 64  # In characters. A longer sentence is cut off.
SWEEP_EVERY = 8  # Steps between dropping the sentences that have ended.
GPU_CACHE_SHARE, CPU_BATCH = 0.45, 128


def sample(
    checkpoint: files.StrPath,
    models: Sequence[str],
    count: int,
    seed: int = 0,
    device: str | None = None,
) -> Iterator[str]:
    """`count` sentences. Each opens as one of `models` does, which steers it to that subject."""
    gpt, tokens = load_gpt(checkpoint)
    vocabulary, chance = Vocabulary(tokens), random.Random(seed)
    if "[w]" in tokens:
        raise InputError("this model needs pinyin; sample from a plain one", checkpoint)
    gpt.to(best_device(device)).eval().requires_grad_(False)
    batch = CPU_BATCH
    if gpt.device.type == "cuda":
        cache_bytes = gpt.bfloat16().config.n_layer * 2 * LONGEST * gpt.config.n_embd * 2
        memory = torch.cuda.get_device_properties(gpt.device).total_memory
        batch = int(GPU_CACHE_SHARE * memory / cache_bytes)
    torch.manual_seed(seed)
    end = vocabulary.number("[CLS]")
    codes = torch.tensor([ord(token) if len(token) == 1 else 0 for token in tokens])
    for done in range(0, count, batch):
        openings = [
            [*map(vocabulary.number, opening), *[end] * (OPENING - len(opening))]
            for opening in (s[:OPENING] for s in chance.choices(models, k=min(batch, count - done)))
        ]
        written = _continued(gpt, torch.tensor(openings), end, codes > 0)
        characters = codes.to(gpt.device)[written] * ((written == end).cumsum(1) == 0)
        rows = characters.int().cpu().numpy().view(f"U{written.shape[1]}")
        yield from (row.replace("\0", "") for row in rows.ravel().tolist())


def _continued(
    gpt: GPT2LMHeadModel, openings: torch.Tensor, end: int, is_character: torch.Tensor
) -> torch.Tensor:
    """A row of tokens for each opening. What follows an `end` means nothing."""
    body, config = gpt.transformer, gpt.config
    size, length = len(openings), min(LONGEST, config.n_positions)
    written = torch.full((size, 1 + length), end, device=gpt.device)
    written[:, 1 : 1 + OPENING] = openings
    barred = torch.ones(config.vocab_size, dtype=torch.bool, device=gpt.device)
    barred[: len(is_character)], barred[end] = ~is_character, False
    shape = config.n_layer, 2, size, config.n_head, length, config.n_embd // config.n_head
    caches = torch.empty(shape, dtype=gpt.dtype, device=gpt.device)
    rows = torch.arange(size, device=gpt.device)
    for step in range(length):
        x = body.wte(written[rows, step, None]) + body.wpe.weight[step]
        for layer, cache in zip(body.h, caches, strict=True):
            x = through(layer, x, partial(_attend, cache[:, : len(rows)], step))
        if step >= OPENING:
            logits = logits_of(gpt, x[:, 0]).float().masked_fill_(barred, -torch.inf)
            # The greatest of the log probabilities, with Gumbel noise on each, is a fair draw.
            logits -= torch.empty_like(logits).exponential_().log_()
            written[rows, step + 1] = logits.argmax(1)
        if step % SWEEP_EVERY == SWEEP_EVERY - 1:
            going = (written[rows, 1 : step + 2] != end).all(1).nonzero()[:, 0]
            if not len(going):
                break
            rows = rows[going]
            for cache in caches:
                cache[:, : len(going), :, : step + 1] = cache[:, going, :, : step + 1]
    return written[:, 1:]


def _attend(
    cache: torch.Tensor, step: int, queries: torch.Tensor, keys: torch.Tensor, values: torch.Tensor
) -> torch.Tensor:
    cache[0, :, :, step], cache[1, :, :, step] = keys[:, :, 0], values[:, :, 0]
    keys, values = cache[:, :, :, : step + 1]
    return (queries @ keys.mT).softmax(-1) @ values
