"""GPT-2's forward pass, as one call of ONNX Runtime that grows a key-value cache in place."""

from typing import Any

import numpy as np

from keyfst.arrays import Array
from keyfst.errors import InputError
from keyfst.pinyin.gpt.checkpoint import Checkpoint, Config
from keyfst.pinyin.gpt.sessions import CONTRIBUTED, Computation

GELUS = {
    "gelu_new": "FastGelu",
    "gelu_pytorch_tanh": "FastGelu",
    "gelu_fast": "FastGelu",
    "gelu": "Gelu",
}
HEAD_MULTIPLE = 8  # ONNX Runtime's attention takes no other widths.
COMMON_TOKENS = 2048  # In the bundled GPT, they hold about 96% of the probability.


class Matrix:
    """Floats, or 8-bit integers with a scale for each output. An embedding's are its rows."""

    def __init__(self, weights: dict[str, Array], name: str) -> None:
        self.values = weights[f"{name}.weight"]
        self.scales = weights[f"{name}.weight.scale"] if self.values.dtype == np.int8 else None

    def rows(self, numbers: Array) -> Array:
        rows = self.values.take(numbers, 0).astype(np.float32)
        if self.scales is not None:
            rows *= self.scales[numbers, None]
        return rows


def _product(graph: Computation, x: str, matrix: Array, scales: Array | None, bias: Array) -> str:
    if scales is None:
        return graph.apply("Add", graph.apply("MatMul", x, matrix), bias)
    return graph.apply("DynamicQuantizeMatMul", x, matrix, scales, "", bias, domain=CONTRIBUTED)


def _padded_head_width(config: Config) -> int:
    return -(-config.n_embd // config.n_head // HEAD_MULTIPLE) * HEAD_MULTIPLE


def _with_padded_heads(weights: dict[str, Array], config: Config) -> dict[str, Array]:
    """Zeros in queries, keys and values change no result."""
    width = config.n_embd // config.n_head
    lacking = _padded_head_width(config) - width

    def padded(name: str, array: Array) -> Array:
        is_input = name.endswith("attn.c_proj.weight")
        if not (lacking and (is_input or ".c_attn." in name)):
            return array
        axis = 0 if is_input else -1
        ends = np.arange(width, array.shape[axis] + 1, width)
        return np.insert(array, ends.repeat(lacking), 0, axis)

    return {name: padded(name, array) for name, array in weights.items()}


def _forward_pass(checkpoint: Checkpoint, head: Matrix, summed: Array) -> Computation:
    """From embeddings to hidden states, and to the log of the softmax's sum over `summed`."""
    graph, config = Computation(), checkpoint.config
    weights = _with_padded_heads(checkpoint.weights, config)

    def norm(x: str, name: str) -> str:
        parameters = weights[f"{name}.weight"], weights[f"{name}.bias"]
        return graph.apply("LayerNormalization", x, *parameters, epsilon=config.layer_norm_epsilon)

    def linear(x: str, name: str) -> str:
        matrix = Matrix(weights, name)
        return _product(graph, x, matrix.values, matrix.scales, weights[f"{name}.bias"])

    def attend(projected: str, layer: int) -> str:
        scale = (config.n_embd // config.n_head) ** -0.5 if config.scale_attn_weights else 1.0
        return graph.apply(
            "GroupQueryAttention",
            *(projected, "", ""),  # Queries, keys and values in one.
            *(graph.input(f"past{2 * layer}"), graph.input(f"past{2 * layer + 1}")),
            *(graph.input("last", "int32"), graph.input("total", "int32")),
            *("", "", ""),  # No rotary positions.
            graph.input("masks"),
            also=(f"present{2 * layer}", f"present{2 * layer + 1}"),
            domain=CONTRIBUTED,
            num_heads=config.n_head,
            kv_num_heads=config.n_head,
            scale=scale / (layer + 1 if config.scale_attn_by_inverse_layer_idx else 1),
        )

    x = graph.input("x")
    for layer in range(config.n_layer):
        name = f"h.{layer}"
        attended = attend(linear(norm(x, f"{name}.ln_1"), f"{name}.attn.c_attn"), layer)
        x = graph.apply("Add", x, linear(attended, f"{name}.attn.c_proj"))
        wide = linear(norm(x, f"{name}.ln_2"), f"{name}.mlp.c_fc")
        wide = graph.apply(GELUS[config.activation_function], wide, domain=CONTRIBUTED)
        x = graph.apply("Add", x, linear(wide, f"{name}.mlp.c_proj"))
    hidden, scales = norm(x, "ln_f"), None if head.scales is None else head.scales[summed]
    logits = _product(graph, hidden, head.values[summed].T, scales, np.zeros(len(summed)))
    # Each of these is that logarithm: a quicker way to it than ReduceLogSumExp.
    sums = graph.apply("Sub", logits, graph.apply("LogSoftmax", logits))
    graph.output("hidden", hidden)
    graph.output("sums", graph.apply("ReduceMax", sums, axes=[2], keepdims=0))
    return graph


def _likeliest(head: Matrix, count: int) -> Array:
    """Training pushes all rare tokens' rows one way, so those lie furthest along the mean row."""
    if head.scales is None:
        return np.arange(len(head.values))  # Weights in floats are for exact scores.
    mean = np.einsum("tw,t->w", head.values, head.scales)
    return np.argsort(np.einsum("tw,w->t", head.values, mean) * head.scales)[:count]


class Network:
    """Immutable, so threads may share it.

    The output layer is a third of a token's work, and nearly all of that is for the softmax's sum.
    So unless it is to be `exact`, a quantised model sums over its common tokens only, and whoever
    scores a rare one adds that.
    """

    def __init__(self, checkpoint: Checkpoint, threads: int = 1, exact: bool = False) -> None:
        self.name, self.config = checkpoint.name, checkpoint.config
        self.vocabulary, weights = checkpoint.vocabulary, checkpoint.weights
        try:
            self._tokens = Matrix(weights, "wte")
            self.head = Matrix(weights, "lm_head" if "lm_head.weight" in weights else "wte")
            self._positions = weights["wpe.weight"].astype(np.float32)
            embeds_pinyin = self.vocabulary.habits.style == "embed"
            self._pinyins = weights["pinyin_embedding.weight"] if embeds_pinyin else None
            count, width = self._tokens.values.shape
            if count < len(self.vocabulary.tokens) or width != self.config.n_embd:
                raise KeyError("an embedding for each token")
            if width % self.config.n_head:
                raise KeyError("heads of equal width")
            summed = np.arange(count) if exact else _likeliest(self.head, COMMON_TOKENS)
            self.session = _forward_pass(checkpoint, self.head, summed).session(threads)
        except KeyError as error:
            problem = f"the checkpoint is no plain GPT-2 ({error}); check its config.json"
            raise InputError(problem, self.name) from error
        self.is_rare = np.ones(count, bool)
        self.is_rare[summed] = False

    @property
    def window(self) -> int:
        return len(self._positions)

    def embed(self, tokens: Array, positions: Array, pinyins: Array) -> Array:
        x = self._tokens.rows(tokens)
        x += self._positions[positions]
        if self._pinyins is not None:
            x += self._pinyins[pinyins]
        return x


def _place(buffer: Array) -> tuple[Any, ...]:
    """Where ONNX Runtime finds this array, as a batch of one."""
    return "cpu", 0, np.float32, (1, *buffer.shape), buffer.ctypes.data


class KeyValueCache:
    """`slots` is indexed by layer and kind, by head, and then by token."""

    def __init__(self, network: Network, capacity: int) -> None:
        config, self._session = network.config, network.session
        shape = 2 * config.n_layer, config.n_head, capacity, _padded_head_width(config)
        self.slots = np.empty(shape, np.float32)
        self._binding: Any = self._session.io_binding()
        self._total, self._last = np.zeros((2, 1), np.int32)
        for name, count in (("total", self._total), ("last", self._last)):
            self._binding.bind_input(name, "cpu", 0, np.int32, count.shape, count.ctypes.data)
        for number, buffer in enumerate(self.slots):
            place = _place(buffer)
            self._binding.bind_input(f"past{number}", *place)
            self._binding.bind_output(f"present{number}", *place)

    def forward(self, x: Array, masks: Array) -> tuple[Array, Array]:
        """The hidden states and sums of new tokens, which take the last slots that `masks` spans.

        Each attends to itself and to the earlier slots for which its row of `masks` is 0.
        """
        hidden, sums = np.empty_like(x), np.empty(len(x), np.float32)
        self._total[0], self._last[0] = masks.shape[1], masks.shape[1] - 1
        masks = np.ascontiguousarray(masks)  # It must outlive the run.
        self._binding.bind_cpu_input("x", x[None])
        self._binding.bind_cpu_input("masks", masks[None, None])
        self._binding.bind_output("hidden", *_place(hidden))
        self._binding.bind_output("sums", *_place(sums))
        self._session.run_with_iobinding(self._binding)
        return hidden, sums
