"""Reading GPT-2 checkpoints without PyTorch. No code in a checkpoint is ever run."""

from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np

from keyfst import files
from keyfst.arrays import Array
from keyfst.errors import InputError, needs_extra
from keyfst.pinyin.gpt.prompts import Habits, Vocabulary

with needs_extra("gpt"):
    import safetensors.numpy

PINYIN_WEIGHTS = "pinyin_embedding.safetensors"
_CURE = "give a Hugging Face GPT-2 checkpoint with a BERT vocab.txt, or use --gpt none"
_DOWNLOAD_CURE = "check the name and the connection and try again, or give a folder"
MODEL_TYPES = ("gpt2", "pinyingpt")  # The second is the paper's name for its GPT-2.
MATRICES = ("attn.c_attn", "attn.c_proj", "mlp.c_fc", "mlp.c_proj")
# Weights take 7 of their 8 bits: with all 8, AVX2's integer products can overflow.
QUANTISED_RANGE = 63


class Config(msgspec.Struct):
    model_type: str = "gpt2"
    n_layer: int = 12
    n_head: int = 12
    n_embd: int = 768
    layer_norm_epsilon: float = 1e-5
    activation_function: str = "gelu_new"
    scale_attn_weights: bool = True
    scale_attn_by_inverse_layer_idx: bool = False
    pinyin: Habits | None = None


class _Index(msgspec.Struct):
    weight_map: dict[str, str]


@dataclass
class Checkpoint:
    """`weights` has GPT-2's names. Beside an 8-bit matrix stands its `.scale`, for each output."""

    name: str
    config: Config
    vocabulary: Vocabulary
    weights: dict[str, Array]

    def _input_axes(self) -> dict[str, int]:
        """For each matrix that can be quantised."""
        axes = {f"h.{n}.{name}.weight": 0 for n in range(self.config.n_layer) for name in MATRICES}
        axes |= {"wte.weight": 1, "lm_head.weight": 1}
        return {name: axis for name, axis in axes.items() if name in self.weights}

    def float_weights(self) -> dict[str, Array]:
        weights = {name: array.astype(np.float32) for name, array in self.weights.items()}
        for name, axis in self._input_axes().items():
            if f"{name}.scale" in weights:
                weights[name] *= np.expand_dims(weights.pop(f"{name}.scale"), axis)
        return weights

    def save_quantised(self, path: files.StrPath) -> None:
        exact = self.float_weights()
        weights: dict[str, Array] = {name: exact[name].astype(np.float16) for name in exact}
        for name, axis in self._input_axes().items():
            scale = np.abs(exact[name]).max(axis, keepdims=True).clip(min=1e-12) / QUANTISED_RANGE
            weights[name] = np.round(exact[name] / scale).astype(np.int8)
            weights[f"{name}.scale"] = scale.ravel()
        described = msgspec.json.encode((self.config, self.vocabulary.tokens)).decode()
        with files.replacing(path) as file:
            file.write(safetensors.numpy.save(weights, {"keyfst": described}))


def load_checkpoint(name: files.StrPath) -> Checkpoint:
    """The bundled model, a quantised file, a folder, or a name on the Hugging Face hub."""
    bundled = {path.stem: path for path in (files.DATA / "models").glob("*.safetensors")}
    path = bundled.get(str(name), Path(name))
    try:
        if path.is_file():
            with safetensors.safe_open(path, "np") as file:
                described = (file.metadata() or {})["keyfst"]
            config, tokens = msgspec.json.decode(described, type=tuple[Config, list[str]])
            vocabulary = Vocabulary(tokens, config.pinyin or Habits())
            return Checkpoint(path.stem, config, vocabulary, safetensors.numpy.load_file(path))
        folder = locate(name)
        config, vocabulary = read_description(folder)
        return Checkpoint(path.name, config, vocabulary, _read_weights(folder))
    except (KeyError, TypeError, safetensors.SafetensorError, msgspec.DecodeError) as error:
        raise InputError(f"cannot be read as a checkpoint ({error}); {_CURE}", name) from error


def locate(name: files.StrPath) -> Path:
    """The checkpoint's folder, which is first downloaded if `name` is the hub's."""
    if Path(name).is_dir():
        return Path(name)
    folder = _download(name, "*.json", "vocab.txt")
    if (folder / "config.json").is_file():
        read_description(folder)  # A wrong model is refused before its far larger weights come.
        for pattern in ("*.safetensors", "pytorch_model*.bin"):
            parts = _weight_files(_download(name, pattern))
            if parts and all(map(Path.is_file, parts)):
                return folder
    # Without a connection, the hub's client returns whatever an earlier attempt left.
    raise InputError(f"the download failed (files are missing); {_DOWNLOAD_CURE}", name)


def _download(name: files.StrPath, *patterns: str) -> Path:
    with needs_extra("gpt"):
        from huggingface_hub import errors, snapshot_download
    try:
        return Path(snapshot_download(str(name), allow_patterns=list(patterns)))
    except (errors.HFValidationError, errors.RepositoryNotFoundError) as error:
        problem = "neither a folder nor a public model on the Hugging Face hub"
        raise InputError(f"{problem}; {_CURE}", name) from error
    except Exception as error:  # The hub's errors share no narrower base.
        reason = getattr(error, "strerror", None) or type(error.__cause__ or error).__name__
        raise InputError(f"the download failed ({reason}); {_DOWNLOAD_CURE}", name) from error


def read_description(folder: Path) -> tuple[Config, Vocabulary]:
    if not ((folder / "config.json").is_file() and (folder / "vocab.txt").is_file()):
        raise InputError(f"has no config.json or no vocab.txt; {_CURE}", folder)
    config = files.read_json(folder / "config.json", Config, _CURE)
    tokens = [token for _, token in files.read_lines(folder / "vocab.txt")]
    if (added := folder / "added_tokens.json").exists():
        numbers = files.read_json(added, dict[str, int], _CURE)
        tokens += sorted(set(numbers) - set(tokens), key=numbers.__getitem__)
    elif (added := folder / "additional_special_tokens.json").exists():  # As the paper released it.
        tokens += [
            token for token in files.read_json(added, list[str], _CURE) if token not in tokens
        ]
    if config.model_type not in MODEL_TYPES or not {"[CLS]", "[SEP]", "[UNK]"} <= set(tokens):
        raise InputError(f"this is no GPT-2 with a BERT vocabulary; {_CURE}", folder)
    if config.pinyin is None and "[w]" in tokens:
        # The paper's Concat model lists whole syllables too, but was trained on first letters only.
        config.pinyin = Habits("concat", abbreviated=True, constrained=True)
    return config, Vocabulary(tokens, config.pinyin or Habits())


def _weight_files(folder: Path) -> list[Path]:
    """One file, or the shards that an index lists."""
    for name in ("model.safetensors", "pytorch_model.bin"):
        if (folder / name).exists():
            return [folder / name]
        if (index := folder / f"{name}.index.json").exists():
            shards = files.read_json(index, _Index, _CURE).weight_map.values()
            return sorted({folder / Path(shard).name for shard in shards})
    return []


def _read_weights(folder: Path) -> dict[str, Array]:
    with needs_extra("gpt"):
        import ml_dtypes  # Teaches numpy bfloat16. It is slow to import.

    if not (parts := _weight_files(folder)):
        raise InputError(f"has no model.safetensors or pytorch_model.bin; {_CURE}", folder)
    weights = {}
    for part in [*parts, *folder.glob(PINYIN_WEIGHTS)]:
        if not part.is_file():
            raise InputError(f"lacks the shard {part.name}; copy the whole checkpoint", folder)
        read = safetensors.numpy.load_file if part.suffix == ".safetensors" else _read_pickled
        for name, array in read(part).items():
            widened = array.astype(np.float32) if array.dtype == ml_dtypes.bfloat16 else array
            weights[name.removeprefix("transformer.")] = widened
    return weights


def _read_pickled(path: Path) -> dict[str, Array]:
    import pickle

    with needs_extra("train"):
        import torch
    try:
        tensors = torch.load(path, map_location="cpu", weights_only=True)
    except (pickle.UnpicklingError, RuntimeError, EOFError) as error:
        raise InputError(
            "is damaged, or holds more than weights; convert it to safetensors", path
        ) from error
    return {name: tensor.float().numpy() for name, tensor in tensors.items()}
