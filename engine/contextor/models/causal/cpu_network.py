"""Serve the context model through onnxruntime, in int8.

The graph is built from the checkpoint at loading, so the package holds the weights only once. Its
products round as `RotatedInt8Linear`'s do, and for the same reasons. tests/test_causal.py compares
it with the torch network.
"""

import math
import mmap
from itertools import count
from typing import Any

import numpy as np
import onnxruntime
import torch
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

from contextor.inference.hadamard import BLOCK, hadamard
from contextor.models.causal.reader import Floats, Reading
from contextor.models.causal.shape import Shape
from contextor.models.causal.weights import Matrix, Weights

_MICROSOFT = "com.microsoft"
_ROWS_AT_ONCE = 1024  # Of a matrix in float, which takes four times the memory.
_HIDDEN = np.float32(-1e30)
_INPUTS = {
    **dict.fromkeys(("states", "bias"), TensorProto.FLOAT),
    **dict.fromkeys(("positions", "rows"), TensorProto.INT64),
    **dict.fromkeys(("last", "length"), TensorProto.INT32),
}


class CpuNetwork:
    chunk, read_ahead, can_branch, can_rewind = 128, 4, True, True

    def __init__(self, shape: Shape, weights: Weights, threads: int) -> None:
        """Empties `weights`, so that they are never in memory in both forms."""
        words = weights["words.weight"]
        assert isinstance(words, Matrix)
        self.most_tokens, self._words = shape.most_tokens, words
        self._session = _Graph(shape, weights).session(threads)
        self._binding = self._session.io_binding()
        # Pages that no token has reached take no memory.
        size = 1, shape.shared_heads, shape.most_tokens, shape.head
        pages = mmap.mmap(-1, 2 * shape.layers * math.prod(size) * np.float32().itemsize)
        self._cache = np.frombuffer(pages, np.float32).reshape(-1, *size)
        self._binding.bind_output("result")
        for number, part in enumerate(self._cache):  # As both, so that it grows in place.
            place = "cpu", 0, np.float32, size, part.ctypes.data
            self._binding.bind_input(f"past{number}", *place)
            self._binding.bind_output(f"present{number}", *place)

    def read(self, reading: Reading) -> Floats:
        length, rows = reading.visible.shape[1], reading.rows
        inputs = {
            "states": self._words.rows(list(reading.tokens))[None],
            "bias": np.where(reading.visible, np.float32(0), _HIDDEN)[None, None],
            "positions": np.array([reading.positions], np.int64),
            "rows": np.array(rows or [0], np.int64),
            "last": np.array([length - 1], np.int32),
            "length": np.array([length], np.int32),
        }
        for name, value in inputs.items():
            self._binding.bind_cpu_input(name, value)
        result = np.empty((1, len(inputs["rows"]), self._words.height), np.float32)
        self._binding.bind_output("result", "cpu", 0, np.float32, result.shape, result.ctypes.data)
        self._session.run_with_iobinding(self._binding)
        return result[0, : len(rows)]


class _Graph:
    def __init__(self, shape: Shape, weights: Weights) -> None:
        self._shape, self._weights = shape, weights
        self._nodes: list[NodeProto] = []
        self._constants: dict[str, TensorProto] = {}
        self._matrices: dict[str, NDArray[np.int8]] = {}
        self._names = (f"v{number}" for number in count())
        angles = shape.angles()
        self._cos, self._sin = self._constant(np.cos(angles)), self._constant(np.sin(angles))
        states = "states"
        for layer in range(shape.layers):
            states = self._layer(states, layer)
        states = self._normed(self._op("Gather", states, "rows", axis=1), "norm")
        logits = self._product(states, "words")
        self._nodes.append(helper.make_node("LogSoftmax", [logits], ["result"]))

    def session(self, threads: int) -> onnxruntime.InferenceSession:
        parts = range(2 * self._shape.layers)
        inputs = _INPUTS | {f"past{number}": TensorProto.FLOAT for number in parts}
        outputs = dict.fromkeys(["result", *(f"present{n}" for n in parts)], TensorProto.FLOAT)
        constants = [*self._constants.values(), *(_external(*m) for m in self._matrices.items())]
        graph = helper.make_graph(
            self._nodes, "model", _values(inputs), _values(outputs), constants
        )
        sets = [helper.make_opsetid("", 21), helper.make_opsetid(_MICROSOFT, 1)]
        model = helper.make_model(graph, opset_imports=sets, ir_version=10)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = threads, 3
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.enable_mem_pattern = False  # Every shape differs.
        # Or the originals of the packed weights would stay in its arena.
        options.add_session_config_entry("session.use_device_allocator_for_initializers", "1")
        # Or its threads would spin on while torch's need the cores.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        values = list(map(onnxruntime.OrtValue.ortvalue_from_numpy, self._matrices.values()))
        options.add_external_initializers(list(self._matrices), values)
        onnxruntime.disable_telemetry_events()
        return onnxruntime.InferenceSession(
            model.SerializeToString(), options, providers=["CPUExecutionProvider"]
        )

    def _layer(self, states: str, layer: int) -> str:
        shape, name, op = self._shape, f"layers.{layer}", self._op
        heads = self._product(self._normed(states, f"{name}.attention_norm"), f"{name}.qkv")
        mixed, parts = next(self._names), (2 * layer, 2 * layer + 1)
        inputs = [heads, "", "", *(f"past{part}" for part in parts), "last", "length"]
        attention = helper.make_node(
            "GroupQueryAttention",
            [*inputs, self._cos, self._sin, "positions", "bias"],
            [mixed, *(f"present{part}" for part in parts)],
            domain=_MICROSOFT,
            num_heads=shape.heads,
            kv_num_heads=shape.shared_heads,
            do_rotary=1,
        )
        self._nodes.append(attention)
        states = op("Add", states, self._product(mixed, f"{name}.out"))
        both = self._product(self._normed(states, f"{name}.mlp_norm"), f"{name}.gate_up")
        gate, up = next(self._names), next(self._names)
        self._nodes.append(helper.make_node("Split", [both], [gate, up], axis=-1, num_outputs=2))
        inner = op("Mul", op("QuickGelu", gate, alpha=1.0, domain=_MICROSOFT), up)  # That is SiLU.
        return op("Add", states, self._product(inner, f"{name}.down"))

    def _normed(self, states: str, name: str) -> str:
        scale = self._constant(np.asarray(self._weights.pop(f"{name}.weight")))
        return self._op("SimplifiedLayerNormalization", states, scale, epsilon=self._shape.epsilon)

    def _product(self, inputs: str, name: str) -> str:
        op, constant = self._op, self._constant
        stored = self._weights.pop(f"{name}.weight")
        assert isinstance(stored, Matrix)
        matrix, scales = _rotated_int8(stored)
        self._matrices[name], width = matrix, len(matrix)
        rotation = hadamard(math.gcd(width, BLOCK))
        blocks = op("Reshape", inputs, constant(np.array([-1, len(rotation)], np.int64)))
        turned = op("MatMul", blocks, constant(rotation))
        turned = op("Reshape", turned, constant(np.array([1, -1, width], np.int64)))
        largest = op("ReduceMax", op("Abs", turned), constant(np.array([-1], np.int64)))
        step = constant(np.array(1 / _levels(), np.float32))
        zero = constant(np.array(_levels() + 1, np.uint8))
        rounded = op("QuantizeLinear", op("Div", turned, largest), step, zero)
        factors = rounded, name, step, constant(scales), zero
        return op("Mul", op("MatMulIntegerToFloat", *factors, domain=_MICROSOFT), largest)

    def _op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        self._nodes.append(helper.make_node(kind, inputs, [next(self._names)], **attributes))
        return str(self._nodes[-1].output[0])

    def _constant(self, value: NDArray[Any]) -> str:
        key = f"{value.dtype}{value.shape}{value.tobytes().hex()}"
        if key not in self._constants:
            self._constants[key] = numpy_helper.from_array(value, next(self._names))
        return self._constants[key].name


def _levels() -> int:
    """Of an input, each side of zero. With eight bits, x86's sums overflow unless it has VNNI."""
    has = torch.cpu.get_capabilities().get
    return 127 if has("avx512_vnni") or has("avx_vnni") else 63


def _rotated_int8(
    matrix: Matrix,
) -> tuple[NDArray[np.int8], Floats]:  # [inputs, outputs], [outputs]
    height, width = matrix.height, matrix.width
    rounded, scales = np.empty((width, height), np.int8), np.empty(height, np.float32)
    rotation = hadamard(math.gcd(width, BLOCK))
    for start in range(0, height, _ROWS_AT_ONCE):
        span = slice(start, start + _ROWS_AT_ONCE)
        rows = (matrix.rows(span).reshape(-1, len(rotation)) @ rotation).reshape(-1, width)
        scales[span] = np.abs(rows).max(1).clip(1e-12) / 127
        rows /= scales[span, None]
        rounded[:, span] = np.rint(rows, out=rows).astype(np.int8).T
    return rounded, scales


def _external(name: str, matrix: NDArray[np.int8]) -> TensorProto:
    """A stand-in: in the graph's own bytes, the weights would be in memory twice more."""
    tensor = TensorProto(
        name=name, dims=matrix.shape, data_type=TensorProto.INT8, data_location=TensorProto.EXTERNAL
    )
    tensor.external_data.add(key="location", value=name)
    return tensor


def _values(types: dict[str, Any]) -> list[ValueInfoProto]:
    return [helper.make_tensor_value_info(name, kind, None) for name, kind in types.items()]
