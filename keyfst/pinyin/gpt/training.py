"""The training loop. A run is seeded, and goes on from where it was interrupted."""

import logging
import math
import os
import random
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from keyfst import files
from keyfst.arrays import Array
from keyfst.errors import InputError, needs_extra
from keyfst.model import Model
from keyfst.pinyin.characters import Characters
from keyfst.pinyin.gpt.examples import Batch, Sentence, draw_row, pack
from keyfst.pinyin.gpt.prompts import Habits, Style, Vocabulary
from keyfst.pinyin.gpt.torch_model import PinyinGpt, best_device, load_gpt, new_gpt
from keyfst.pinyin.words import cut_all
from keyfst.rescore.hub import quickest_type

with needs_extra("train"):
    import torch

log = logging.getLogger(__name__)

STATE = "training-state.pt"
WEIGHT_DECAY, MAX_GRADIENT = 0.15, 1.0
NEW_RATE, TUNING_RATE = 4e-3, 4e-4
# How many sentences choose a new model's characters, and how many start its pinyin embeddings.
VOCABULARY_SENTENCES, PINYIN_SENTENCES = 1_500_000, 20_000
MAX_FEEDERS = 8  # Processes that draw examples for a GPU.


@dataclass(frozen=True)
class Recipe:
    """The default shape is the bundled GPT's."""

    base: str | None = None  # A checkpoint to start from.
    style: Style = "plain"
    abbreviated: bool = False
    constrained: bool = False
    freeze: bool = False
    layers: int | None = None  # 6 from scratch; else all of the base's.
    width: int = 384
    length: int = 128
    batch: int = 512
    steps: int = 6000
    warmup: int = 100
    rate: float | None = None  # NEW_RATE from scratch, and TUNING_RATE from a base.
    dropout: float = 0.1
    seed: int = 0

    def __post_init__(self) -> None:
        if self.freeze and (self.style == "plain" or not self.base):
            raise InputError(
                "freezing leaves nothing to learn; give a base, and the style concat or embed"
            )
        if (
            min(self.width, self.batch, self.layers or 1) < 1
            or self.length < 8
            or min(self.steps, self.warmup) < 0
        ):
            raise InputError("sizes must be positive, and the length at least 8")
        if not (0 <= self.dropout < 1 and 0 <= (self.rate or 0) < math.inf):
            raise InputError("the dropout must be from 0 to below 1, and the rate positive")

    @property
    def habits(self) -> Habits:
        return Habits(self.style, self.abbreviated, self.constrained)

    def rate_at(self, step: int) -> float:
        peak = self.rate or (TUNING_RATE if self.base else NEW_RATE)
        if step < self.warmup:
            return peak * (step + 1) / self.warmup
        return (
            peak * (1 + math.cos(math.pi * (step - self.warmup) / (self.steps - self.warmup))) / 2
        )


def read_sentences(texts: Sequence[files.StrPath]) -> list[str]:
    sentences = [
        s for path in texts for _, line in files.read_lines(path) if (s := "".join(line.split()))
    ]
    if not sentences:
        raise InputError("there is no text; give Chinese text with a sentence on each line")
    return sentences


def train(
    texts: Sequence[files.StrPath],
    recipe: Recipe,
    folder: Path,
    save_every: int = 200,
    device: str | None = None,
) -> list[float]:
    """Train, write a checkpoint into `folder`, and return each step's loss."""
    if (folder / "config.json").exists() and not (folder / STATE).exists():
        raise InputError("already holds a model; choose another folder", folder)
    sentences = read_sentences(texts)
    feeders = _feeders(best_device(device))
    words = cut_all(sentences, feeders or 1) if recipe.habits.needs_pinyin else sentences
    return train_on(words, recipe, folder, save_every, device)


def train_on(
    sentences: Sequence[Sentence],
    recipe: Recipe,
    folder: Path,
    save_every: int = 200,
    device: str | None = None,
) -> list[float]:
    model = _model(sentences, recipe).to(best_device(device)).train()
    place, precision = model.gpt.device.type, quickest_type(model.gpt.device)
    if place == "cuda":
        model.speed_up()
    optimisers = _optimisers(model)
    identity = asdict(recipe) | {"size": sum(map(len, sentences))}
    losses = _resume(folder, identity, [model, *optimisers])

    steps = range(len(losses), recipe.steps)
    for step, batch in zip(
        files.progress(steps, "steps"), _batches(sentences, model, recipe, steps), strict=True
    ):
        torch.manual_seed(_chance(recipe, step).getrandbits(63))
        with torch.autocast(place, torch.bfloat16, enabled=precision == torch.bfloat16):
            loss = model(batch)
        model.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), MAX_GRADIENT)
        for optimiser in optimisers:
            for group in optimiser.param_groups:
                group["lr"] = recipe.rate_at(step)
            optimiser.step()
        losses.append(loss.item())
        if len(losses) % save_every == 0:
            log.info("Step %d: loss %.3f", len(losses), sum(losses[-save_every:]) / save_every)
            parts = [part.state_dict() for part in (model, *optimisers)]
            with files.replacing(folder / STATE) as file:
                torch.save({"identity": identity, "parts": parts, "losses": losses}, file)

    with TemporaryDirectory(dir=folder) as scratch:
        model.save(Path(scratch))
        # The configuration comes last: only with it is the folder a checkpoint.
        for path in sorted(Path(scratch).iterdir(), key=lambda path: path.name == "config.json"):
            path.replace(folder / path.name)
    (folder / STATE).unlink(missing_ok=True)
    return losses


def _model(sentences: Sequence[Sentence], recipe: Recipe) -> PinyinGpt:
    def some(count: int) -> Sequence[Sentence]:
        return sentences[:: 1 + len(sentences) // count]

    torch.manual_seed(recipe.seed)
    gpt, tokens = (
        load_gpt(recipe.base, recipe.layers)
        if recipe.base
        else new_gpt(some(VOCABULARY_SENTENCES), recipe.layers or 6, recipe.width, recipe.length)
    )
    model = PinyinGpt(gpt, tokens, recipe.habits, Characters(Model("zh")), recipe.freeze)
    model.set_dropout(recipe.dropout)
    if recipe.base and recipe.style != "plain":
        model.start_pinyin(some(PINYIN_SENTENCES))
    return model


def _optimisers(model: PinyinGpt) -> list[torch.optim.Optimizer]:
    """Muon for the layers' matrices, with its steps scaled to AdamW's, which trains the rest."""
    matrices = {p for p in model.gpt.transformer.h.parameters() if p.requires_grad and p.dim() > 1}
    learning = [p for p in model.parameters() if p.requires_grad]
    rest = [p for p in learning if p not in matrices]
    groups = [
        # Decay would wear down the fixed rows of a frozen model's embeddings.
        {"params": [p for p in rest if p.dim() > 1], "weight_decay": WEIGHT_DECAY * bool(matrices)},
        {"params": [p for p in rest if p.dim() == 1], "weight_decay": 0},
    ]
    optimisers = [torch.optim.AdamW(groups, betas=(0.9, 0.95))]
    if matrices:
        in_order = [p for p in learning if p in matrices]
        optimisers.append(
            torch.optim.Muon(in_order, weight_decay=WEIGHT_DECAY, adjust_lr_fn="match_rms_adamw")
        )
    return optimisers


def _resume(
    folder: Path, identity: dict[str, object], parts: list[torch.nn.Module | torch.optim.Optimizer]
) -> list[float]:
    """Restore an unfinished run, if there is one, and return its losses."""
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / STATE).exists():
        return []
    state = torch.load(folder / STATE, map_location="cpu", weights_only=True)
    if state["identity"] != identity:
        problem = "holds an unfinished run with other settings or text; repeat them, or move it"
        raise InputError(problem, folder)
    for part, saved in zip(parts, state["parts"], strict=True):
        part.load_state_dict(saved)
    return state["losses"]


def _chance(recipe: Recipe, step: int) -> random.Random:
    """Each step has its own seed, so a resumed run repeats an unbroken one."""
    return random.Random(f"{recipe.seed} {step}")


def _feeders(device: torch.device) -> int:
    return min((os.cpu_count() or 1) - 1, MAX_FEEDERS) if device.type == "cuda" else 0


def _batches(
    sentences: Sequence[Sentence], model: PinyinGpt, recipe: Recipe, steps: range
) -> Iterable[Batch[Array]]:
    length = min(recipe.length, model.gpt.config.n_positions)
    draw = partial(_batch, sentences, model.vocabulary, recipe, length)
    return torch.utils.data.DataLoader(
        steps, batch_size=None, collate_fn=draw, num_workers=_feeders(model.gpt.device)
    )


def _batch(
    sentences: Sequence[Sentence], vocabulary: Vocabulary, recipe: Recipe, length: int, step: int
) -> Batch[Array]:
    chance = _chance(recipe, step)
    rows = [draw_row(sentences, vocabulary, length, chance) for _ in range(recipe.batch)]
    return pack(rows, vocabulary, length)
