"""Describing a computation to ONNX Runtime.

The weights stay outside the description, which is thus small and depends on their shapes alone. Its
serialised form is cached, since importing `onnx` takes longer than all the rest of loading a GPT.
"""

import os
from contextlib import suppress
from typing import Any

import msgspec
import numpy as np
import xxhash

from keyfst import files
from keyfst.arrays import Array
from keyfst.errors import InputError, needs_extra
from keyfst.model import cache

# Else the import itself starts a thread and a database of events, before any call can refuse them.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

with needs_extra("gpt"):
    import onnxruntime

CONTRIBUTED = "com.microsoft"
_DIGEST_BYTES = 8


class _Node(msgspec.Struct):
    operator: str
    inputs: list[str]
    outputs: list[str]
    attributes: dict[str, Any]


class _Description(msgspec.Struct):
    nodes: list[_Node] = []
    inputs: dict[str, str] = {}  # With their types.
    outputs: list[str] = []
    constants: dict[str, tuple[str, tuple[int, ...]]] = {}  # With their types and shapes.
    operator_sets: dict[str, int] = msgspec.field(default_factory=lambda: {"": 17, CONTRIBUTED: 1})


class Computation:
    """Built operator by operator. Each value is known by its name."""

    def __init__(self) -> None:
        self._described = _Description()
        self._constants: dict[str, Array] = {}

    def input(self, name: str, dtype: str = "float32") -> str:
        self._described.inputs[name] = dtype
        return name

    def apply(
        self, operator: str, *inputs: str | Array, also: tuple[str, ...] = (), **attributes: Any
    ) -> str:
        """Returns the first result. Those named in `also` follow it, and are outputs."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        result = f"value{len(self._described.nodes)}"
        self._described.nodes.append(_Node(operator, names, [result, *also], attributes))
        self._described.outputs += also
        return result

    def output(self, name: str, value: str) -> None:
        self._described.nodes.append(_Node("Identity", [value], [name], {}))
        self._described.outputs.append(name)

    def session(self, threads: int) -> onnxruntime.InferenceSession:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = threads, 4
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.enable_mem_pattern = False  # It would be planned anew for nearly every call.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        values = [*map(onnxruntime.OrtValue.ortvalue_from_numpy, self._constants.values())]
        options.add_external_initializers(list(self._constants), values)
        return onnxruntime.InferenceSession(
            _cached(self._described), options, ["CPUExecutionProvider"]
        )

    def _constant(self, value: Array) -> str:
        name = f"constant{len(self._constants)}"
        array = np.ascontiguousarray(value, np.int8 if value.dtype == np.int8 else np.float32)
        self._constants[name] = array
        self._described.constants[name] = array.dtype.name, array.shape
        return name


def _cached(described: _Description) -> bytes:
    entry = cache.directory() / f"{xxhash.xxh3_128_hexdigest(msgspec.json.encode(described))}.graph"
    with suppress(OSError):
        kept = entry.read_bytes()
        if kept[:_DIGEST_BYTES] == xxhash.xxh3_64_digest(kept[_DIGEST_BYTES:]):
            return kept[_DIGEST_BYTES:]
    serialised = _serialised(described)
    with suppress(OSError, InputError):  # A read-only or full cache only costs time.
        entry.parent.mkdir(0o700, parents=True, exist_ok=True)
        with files.replacing(entry) as file:
            file.write(xxhash.xxh3_64_digest(serialised) + serialised)
    return serialised


def _serialised(described: _Description) -> bytes:
    with needs_extra("gpt"):
        from onnx import TensorProto, helper

    def type_of(dtype: str) -> int:
        return helper.np_dtype_to_tensor_dtype(np.dtype(dtype))

    def placeholder(name: str, dtype: str, shape: tuple[int, ...]) -> TensorProto:
        tensor = TensorProto(name=name, data_type=type_of(dtype), dims=shape)
        tensor.data_location = TensorProto.EXTERNAL
        tensor.external_data.add(key="location", value="memory")
        return tensor

    graph = helper.make_graph(
        [
            helper.make_node(n.operator, n.inputs, n.outputs, **n.attributes)
            for n in described.nodes
        ],
        "keyfst",
        [helper.make_tensor_value_info(n, type_of(t), None) for n, t in described.inputs.items()],
        [helper.make_tensor_value_info(n, TensorProto.FLOAT, None) for n in described.outputs],
        [placeholder(name, *form) for name, form in described.constants.items()],
    )
    versions = [helper.make_opsetid(*version) for version in described.operator_sets.items()]
    return helper.make_model(graph, opset_imports=versions, ir_version=8).SerializeToString()
