"""Loading and running a Hugging Face model. No code in a checkpoint is ever run."""

import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from keyfst.errors import InputError, needs_extra
from keyfst.inputs import note_input
from keyfst.rescore.protocol import Scorer
from keyfst.rescore.sources import CURE

with needs_extra("rescore"):
    import torch
    import transformers

UNKNOWN_TOKEN_COST = 10.0  # The unknown token stands for many texts, and this is one of them.
# Tokens in one call: a processor is at full speed with few, and a GPU needs many.
BATCH_TOKENS = {"cpu": 320, "gpu": 4096}
_SAFELY = {"trust_remote_code": False}

Wanted = tuple[int, int, int]  # A row and a column of the output, and the token to score there.


def load_transformer(source: str | Path) -> Scorer:
    """`source` is a name on the hub, or a folder."""
    from keyfst.rescore.causal import CausalScorer
    from keyfst.rescore.masked import MaskedScorer

    if isinstance(source, Path):
        for file in source.iterdir():
            note_input(file)
    with _explained(source):
        config = transformers.AutoConfig.from_pretrained(source, **_SAFELY)
    if not config.is_encoder_decoder:
        is_decoder = getattr(config, "is_decoder", False)
        if type(config) in transformers.MODEL_FOR_MASKED_LM_MAPPING and not is_decoder:
            return MaskedScorer(source, transformers.AutoModelForMaskedLM)
        if type(config) in transformers.MODEL_FOR_CAUSAL_LM_MAPPING:
            return CausalScorer(source, transformers.AutoModelForCausalLM)
    raise InputError(f"{config.model_type} is no causal or masked language model; {CURE}", source)


class Transformer:
    """A model and its tokeniser, on the best device and in the quickest number format."""

    def __init__(self, source: str | Path, loader: Any) -> None:
        self._source, self.name = source, Path(source).name
        self.device = torch.accelerator.current_accelerator(check_available=True) or torch.device(
            "cpu"
        )
        self.batch_tokens = BATCH_TOKENS["cpu" if self.device.type == "cpu" else "gpu"]
        with _explained(source):
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(
                source, split_special_tokens=True, **_SAFELY
            )
            self.model, loading = loader.from_pretrained(
                source,
                dtype=quickest_type(self.device),
                weights_only=True,
                output_loading_info=True,
                **_SAFELY,
            )
        if missing := sorted(loading["missing_keys"]):
            problem = f"it lacks weights that a language model needs, such as {missing[0]}"
            raise InputError(f"{problem}; give a model that predicts words", source)
        if len(self.tokenizer) <= len(self.tokenizer.all_special_ids):
            raise InputError("it has no tokeniser; copy the whole checkpoint", source)
        self.model.to(self.device).eval()
        self.window = getattr(self.model.config, "max_position_embeddings", None) or 1024
        self._tokenising, self._wanted = threading.Lock(), threading.local()
        if head := self.model.get_output_embeddings():
            head.register_forward_pre_hook(self._only_wanted)

    def __reduce__(self) -> tuple[Callable[[str | Path], Scorer], tuple[str | Path]]:
        return load_transformer, (self._source,)

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        with self._tokenising:
            return self.tokenizer(list(texts), add_special_tokens=False, verbose=False)["input_ids"]

    def padded(self, rows: Sequence[Sequence[int]]) -> dict[str, Any]:
        width, padding = max(map(len, rows)), self.tokenizer.pad_token_id or 0
        tokens = [[*row, *[padding] * (width - len(row))] for row in rows]
        seen = torch.arange(width) < torch.tensor([[len(row)] for row in rows])
        return {"input_ids": torch.tensor(tokens), "attention_mask": seen.long()}

    def summed_costs(self, groups: Sequence[Sequence[Wanted]], **inputs: Any) -> list[float]:
        """Run the model, and give the total cost of each group of tokens."""
        places: dict[tuple[int, int], int] = {}
        wanted = [each for group in groups for each in group]
        if not wanted:
            return [0.0] * len(groups)
        numbers = [places.setdefault((row, column), len(places)) for row, column, _ in wanted]
        tokens = torch.tensor([token for _, _, token in wanted], device=self.device)
        self._wanted.places = rows, columns = tuple(map(list, zip(*places, strict=True)))
        with torch.inference_mode():
            logits = self.model(**{k: v.to(self.device) for k, v in inputs.items()}).logits
            narrowed = self._wanted.places is None
            logits = (logits[0] if narrowed else logits[rows, columns]).float()
            costs = logits.logsumexp(-1)[numbers] - logits[numbers, tokens]
            if self.tokenizer.unk_token_id is not None:
                costs += UNKNOWN_TOKEN_COST * (tokens == self.tokenizer.unk_token_id)
        each_cost = iter(costs.tolist())
        return [sum(islice(each_cost, len(group))) for group in groups]

    def _only_wanted(self, _: object, inputs: tuple[Any, ...]) -> tuple[Any]:
        """The last layer may be most of a model, and most positions have no use for it."""
        (rows, columns), self._wanted.places = self._wanted.places, None
        return (inputs[0][rows, columns][None],)


def quickest_type(device: Any) -> Any:
    """Sixteen bits, where the hardware multiplies them itself."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        abilities: dict[str, bool] = getattr(torch.cpu, "get_capabilities", dict)()
        native = device.type == "cpu" and abilities.get("avx512_bf16", False)
    return torch.bfloat16 if native else torch.float32


@contextmanager
def _explained(source: str | Path) -> Iterator[None]:
    """One message in place of the library's reports and errors."""
    logs = transformers.logging
    verbosity, bars = logs.get_verbosity(), logs.is_progress_bar_enabled()
    logs.set_verbosity_error()
    if not sys.stderr.isatty():
        logs.disable_progress_bar()
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:  # Those of the hub, the loaders and the readers share no base.
        if "trust_remote_code" in str(error):
            problem = "it needs code of its own, which keyfst never runs; choose another model"
            raise InputError(problem, source) from error
        reason = str(error).strip().partition("\n")[0].rstrip(".")
        cure = CURE if isinstance(source, Path) else f"check the connection, and {CURE}"
        raise InputError(f"cannot be loaded ({reason}); {cure}", source) from error
    finally:
        logs.set_verbosity(verbosity)
        if bars:
            logs.enable_progress_bar()
