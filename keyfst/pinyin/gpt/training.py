"""The training loop. A run is seeded, and goes on from where it was interrupted."""

import logging
import math
import random
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from keyfst import files
from keyfst.errors import InputError, needs_extra
from keyfst.model import Model
from keyfst.pinyin.characters import Characters
from keyfst.pinyin.gpt.examples import draw_example
from keyfst.pinyin.gpt.prompts import Habits, Style
from keyfst.pinyin.gpt.torch_model import PinyinGpt, load_gpt, new_gpt

with needs_extra("train"):
    import torch

log = logging.getLogger(__name__)

STATE = "training-state.pt"
WEIGHT_DECAY, MAX_GRADIENT = 0.1, 1.0


@dataclass(frozen=True)
class Recipe:
    """The defaults are those of the base model that the bundled GPT derives from."""

    base: str | None = None  # A checkpoint to start from.
    style: Style = "plain"
    abbreviated: bool = False
    constrained: bool = False
    freeze: bool = False
    layers: int | None = None  # 6 from scratch; else all of the base's.
    width: int = 384
    length: int = 128
    batch: int = 192
    steps: int = 19_569
    warmup: int = 300
    rate: float | None = None  # 1.5e-3 from scratch, and the paper's 5e-5 from a base.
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

    def rate_at(self, step: int) -> float:
        peak = self.rate or (5e-5 if self.base else 1.5e-3)
        if step < self.warmup:
            return peak * (step + 1) / self.warmup
        return (
            peak * (1 + math.cos(math.pi * (step - self.warmup) / (self.steps - self.warmup))) / 2
        )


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
    sentences = [
        s for path in texts for _, line in files.read_lines(path) if (s := "".join(line.split()))
    ]
    if not sentences:
        raise InputError(
            "there is no text to train on; give Chinese text with a sentence on each line"
        )
    torch.manual_seed(recipe.seed)
    gpt, tokens = (
        load_gpt(recipe.base, recipe.layers)
        if recipe.base
        else new_gpt(sentences, recipe.layers or 6, recipe.width, recipe.length)
    )
    habits = Habits(recipe.style, recipe.abbreviated, recipe.constrained)
    model = PinyinGpt(gpt, tokens, habits, Characters(Model("zh")), recipe.freeze)
    model.to(device or ("cuda" if torch.cuda.is_available() else "cpu")).train()
    learning = [parameter for parameter in model.parameters() if parameter.requires_grad]
    optimiser = torch.optim.AdamW(
        [
            {
                "params": [p for p in learning if p.dim() > 1],
                "weight_decay": 0 if recipe.freeze else WEIGHT_DECAY,
            },
            {"params": [p for p in learning if p.dim() == 1], "weight_decay": 0},
        ]
    )

    identity = asdict(recipe) | {"characters": sum(map(len, sentences))}
    losses: list[float] = []
    if (folder / STATE).exists():
        state = torch.load(folder / STATE, map_location="cpu", weights_only=True)
        if state["identity"] != identity:
            raise InputError(
                "holds an unfinished run with other settings or text; repeat them, or move it",
                folder,
            )
        model.load_state_dict(state["model"])
        optimiser.load_state_dict(state["optimiser"])
        losses = state["losses"]
    folder.mkdir(parents=True, exist_ok=True)

    length = min(recipe.length, gpt.config.n_positions)
    for step in files.progress(range(len(losses), recipe.steps), "steps"):
        # Each step has its own seed, so a resumed run repeats an unbroken one exactly.
        chance = random.Random(f"{recipe.seed} {step}")
        torch.manual_seed(chance.getrandbits(63))
        loss = model(
            [draw_example(sentences, model.vocabulary, length, chance) for _ in range(recipe.batch)]
        )
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(learning, MAX_GRADIENT)
        for group in optimiser.param_groups:
            group["lr"] = recipe.rate_at(step)
        optimiser.step()
        losses.append(loss.item())
        if len(losses) % save_every == 0:
            log.info("Step %d: loss %.3f", len(losses), sum(losses[-save_every:]) / save_every)
            state = {
                "identity": identity,
                "model": model.state_dict(),
                "optimiser": optimiser.state_dict(),
                "losses": losses,
            }
            with files.replacing(folder / STATE) as file:
                torch.save(state, file)

    with TemporaryDirectory(dir=folder) as scratch:
        model.save(Path(scratch))
        # The configuration comes last: only with it is the folder a checkpoint.
        for path in sorted(Path(scratch).iterdir(), key=lambda path: path.name == "config.json"):
            path.replace(folder / path.name)
    (folder / STATE).unlink(missing_ok=True)
    return losses
