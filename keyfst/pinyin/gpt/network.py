"""GPT-2's forward pass over a tree of prefixes.

ONNX Runtime runs everything between two attentions. Attention itself stays in numpy, where the
key-value cache can be shared by all prefixes and grown in place.
"""

from typing import Any

import numpy as np

from keyfst.arrays import Array
from keyfst.errors import InputError, needs_extra
from keyfst.pinyin.gpt.checkpoint import Checkpoint

with needs_extra("gpt"):
    import onnxruntime
    from onnx import TensorProto, helper, numpy_helper

GELUS = {
    "gelu_new": "FastGelu",
    "gelu_pytorch_tanh": "FastGelu",
    "gelu_fast": "FastGelu",
    "gelu": "Gelu",
}
CONTRIBUTED = "com.microsoft"


class _Stage:
    """Builds one ONNX graph from a checkpoint's weights."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._weights, self._config = checkpoint.weights, checkpoint.config
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def apply(
        self, operator: str, *inputs: str | Array, domain: str | None = None, **attributes: Any
    ) -> str:
        names = []
        for value in inputs:
            if not isinstance(value, str):
                array = value if value.dtype == np.int8 else value.astype(np.float32)
                self._constants.append(
                    numpy_helper.from_array(array, f"constant{len(self._constants)}")
                )
            names.append(value if isinstance(value, str) else self._constants[-1].name)
        output = f"value{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [output], domain=domain, **attributes))
        return output

    def norm(self, x: str, name: str) -> str:
        weight, bias = self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]
        return self.apply(
            "LayerNormalization", x, weight, bias, epsilon=self._config.layer_norm_epsilon
        )

    def linear(self, x: str, name: str, transposed: bool = False) -> str:
        matrix = (
            self._weights[f"{name}.weight"].T if transposed else self._weights[f"{name}.weight"]
        )
        bias = self._weights.get(f"{name}.bias", np.zeros(matrix.shape[1]))
        if matrix.dtype != np.int8:
            return self.apply("Gemm", x, matrix, bias)
        scale = self._weights[f"{name}.weight.scale"]
        return self.apply("DynamicQuantizeMatMul", x, matrix, scale, "", bias, domain=CONTRIBUTED)

    def session(
        self, inputs: list[str], outputs: list[str], threads: int
    ) -> onnxruntime.InferenceSession:
        def matrices(names: list[str]) -> list[Any]:
            return [
                helper.make_tensor_value_info(name, TensorProto.FLOAT, [None, None])
                for name in names
            ]

        graph = helper.make_graph(
            self._nodes, "stage", matrices(inputs), matrices(outputs), self._constants
        )
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(CONTRIBUTED, 1)]
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = threads, 4
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        model = helper.make_model(graph, opset_imports=versions, ir_version=8)
        return onnxruntime.InferenceSession(
            model.SerializeToString(), options, ["CPUExecutionProvider"]
        )


class Network:
    """Immutable, so threads may share it."""

    def __init__(self, checkpoint: Checkpoint, threads: int = 1) -> None:
        self.name, self.config, self.vocabulary = (
            checkpoint.name,
            checkpoint.config,
            checkpoint.vocabulary,
        )
        onnxruntime.disable_telemetry_events()
        weights = checkpoint.weights
        try:
            self._tokens, self._token_scales = (
                weights["wte.weight"],
                weights.get("wte.weight.scale"),
            )
            self._positions = weights["wpe.weight"].astype(np.float32)
            self._pinyins = (
                weights["pinyin_embedding.weight"]
                if self.vocabulary.habits.style == "embed"
                else None
            )
            self.stages = [
                self._stage(checkpoint, n, threads) for n in range(self.config.n_layer + 1)
            ]
            if (
                len(self._tokens) < len(self.vocabulary.tokens)
                or self._tokens.shape[1] != self.config.n_embd
            ):
                raise KeyError("an embedding for each token")
        except KeyError as error:
            problem = f"the checkpoint is no plain GPT-2 ({error}); check its config.json"
            raise InputError(problem, self.name) from error

    @property
    def window(self) -> int:
        return len(self._positions)

    def embed(self, tokens: Array, positions: Array, pinyins: Array) -> Array:
        x = self._tokens[tokens].astype(np.float32)
        if self._token_scales is not None:
            x *= self._token_scales[tokens, None]
        x += self._positions[positions]
        if self._pinyins is not None:
            x += self._pinyins[pinyins]
        return x

    def _stage(
        self, checkpoint: Checkpoint, layer: int, threads: int
    ) -> onnxruntime.InferenceSession:
        """From the attention of the layer before to the queries, keys and values of this one."""
        stage, x, inputs = _Stage(checkpoint), "x", ["x"]
        if layer > 0:
            before = f"h.{layer - 1}"
            inputs.append("attended")
            x = stage.apply("Add", x, stage.linear("attended", f"{before}.attn.c_proj"))
            wide = stage.linear(stage.norm(x, f"{before}.ln_2"), f"{before}.mlp.c_fc")
            wide = stage.apply(GELUS[self.config.activation_function], wide, domain=CONTRIBUTED)
            x = stage.apply("Add", x, stage.linear(wide, f"{before}.mlp.c_proj"))
        if layer < self.config.n_layer:
            projected = stage.linear(stage.norm(x, f"h.{layer}.ln_1"), f"h.{layer}.attn.c_attn")
            return stage.session(inputs, [stage.apply("Identity", x), projected], threads)
        head = "lm_head" if "lm_head.weight" in checkpoint.weights else "wte"
        logits = stage.linear(stage.norm(x, "ln_f"), head, transposed=True)
        return stage.session(inputs, [stage.apply("LogSoftmax", logits)], threads)


class PrefixTree:
    """One input's key-value cache. Each token is a node, and attends to its ancestors."""

    def __init__(self, network: Network, capacity: int) -> None:
        config = network.config
        self._network, self._size = network, 0
        self._cache = np.empty(
            (config.n_layer, 2, config.n_head, capacity, config.n_embd // config.n_head), np.float32
        )
        self._masks = np.empty((capacity, capacity), np.float32)

    def start(self, x: Array) -> tuple[int, Array]:
        """Read a prompt. Returns its last node, and the next token's log probabilities."""
        masks = self._masks[: len(x)]
        masks[:] = np.where(np.tri(len(x), len(self._masks)), 0, -np.inf)
        return len(x) - 1, self._forward(x, slice(-1, None))

    def extend(self, parents: Array, x: Array) -> tuple[Array, Array]:
        """Add a child to each parent. Returns the children, and what may follow each."""
        nodes = np.arange(self._size, self._size + len(x))
        self._masks[nodes] = self._masks[parents]
        self._masks[nodes, nodes] = 0
        return nodes, self._forward(x, slice(None))

    def _forward(self, x: Array, wanted: slice) -> Array:
        config, stages = self._network.config, self._network.stages
        first, count = self._size, len(x)
        self._size = end = first + count
        masks, feeds = self._masks[first:end, :end], {"x": x}
        for layer, cache in enumerate(self._cache):
            x, projected = stages[layer].run(None, feeds)
            projected = projected.reshape(count, 3, config.n_head, -1).transpose(1, 2, 0, 3)
            cache[:, :, first:end] = projected[1:]
            scores = projected[0] @ cache[0, :, :end].transpose(0, 2, 1)
            scores *= (cache.shape[-1] ** -0.5 if config.scale_attn_weights else 1) / (
                layer + 1 if config.scale_attn_by_inverse_layer_idx else 1
            )
            scores += masks
            scores -= scores.max(axis=2, keepdims=True)
            np.exp(scores, out=scores)
            attended = scores @ cache[1, :, :end] / scores.sum(axis=2, keepdims=True)
            feeds = {"x": x, "attended": attended.transpose(1, 0, 2).reshape(count, -1)}
        return stages[-1].run(None, {name: value[wanted] for name, value in feeds.items()})[0]
