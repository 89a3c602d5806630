"""A trained policy as an ONNX model, written layer by layer from its plain weights."""

import json
import math
import os
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import BotyardError, import_extra
from ...make import Seating, make_world
from ...policies import loading
from ...policies.network import STRIDE, Layer
from ...policies.run_folder import read_run
from ...policies.trained import NetworkPolicy
from ...stages.files import new_file, require_room
from ...version import __version__

OPSET, IR_VERSION = 17, 8  # of 2022, so that old runtimes on robots can read it


def export(
    run: str | os.PathLike[str], out: str | os.PathLike[str], *, overwrite: bool = False
) -> None:
    """Write a trained policy as an ONNX model. It needs no torch.

    Args:
        run: A run folder, or an id for its pretrained policy.
        out: An `.onnx` file.
        overwrite: Replace the file if it exists.
    """
    out = Path(os.path.expanduser(out))  # noqa: PTH111
    if out.suffix.lower() != ".onnx":
        raise BotyardError(f"{out}: a model's name must end in .onnx")
    require_room(out, overwrite)
    onnx = import_extra("onnx", "onnx")
    folder = loading.run_or_pretrained(run)
    record = read_run(folder)
    options = Seating.split(record["options"])[1] | {"action_repeat": 1}
    policy: Any = loading.load(folder, make_world(record["env"], **options))
    model = onnx.helper.make_model(
        _graph_of(policy, Graph(onnx)),
        opset_imports=[onnx.helper.make_opsetid("", OPSET)],
        ir_version=IR_VERSION,
        producer_name="botyard",
        producer_version=__version__,
    )
    facts = {"env": record["env"], "forms": policy.forms, "features": policy.config.features}
    facts["repeat"] = policy.config.action_repeat
    onnx.helper.set_model_props(model, {"botyard": json.dumps(facts)})
    with new_file(out, overwrite) as scratch:
        scratch.write_bytes(model.SerializeToString())


class Graph:
    """Collects nodes. An operand is the name of a value, or else a constant."""

    def __init__(self, onnx: Any) -> None:
        self._onnx = onnx
        self._parts: dict[str, list[Any]] = {
            k: [] for k in ("nodes", "inputs", "outputs", "weights")
        }

    def __call__(self, operator: str, *operands: Any, **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in operands]
        result = attributes.pop("name", f"{operator}_{len(self._parts['nodes'])}")
        node = self._onnx.helper.make_node(operator, names, [result], **attributes)
        self._parts["nodes"].append(node)
        return result

    def _constant(self, value: Any) -> str:
        array, name = np.asarray(value), f"constant_{len(self._parts['weights'])}"
        array = array.astype(np.float32 if array.dtype.kind == "f" else np.int64)
        self._parts["weights"].append(self._onnx.numpy_helper.from_array(array, name))
        return name

    def columns(self, values: str, first: int, stop: int) -> str:
        return self("Slice", values, [first], [stop], [1])

    def cast(self, values: str, dtype: Any) -> str:
        return self("Cast", values, to=self._onnx.helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))

    def input(self, name: str, dtype: Any, *shape: int) -> str:
        self._declare("inputs", name, dtype, shape)
        return name

    def output(self, name: str, values: str, dtype: Any, *shape: int) -> None:
        self._declare("outputs", self("Identity", values, name=name), dtype, shape)

    def _declare(self, side: str, name: str, dtype: Any, shape: tuple[int, ...]) -> None:
        helper = self._onnx.helper
        kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._parts[side].append(helper.make_tensor_value_info(name, kind, ["seats", *shape]))

    def finished(self) -> Any:
        nodes, inputs, outputs, weights = self._parts.values()
        return self._onnx.helper.make_graph(nodes, "policy", inputs, outputs, weights)


def _graph_of(policy: NetworkPolicy, graph: Graph) -> Any:
    network, interface, decoder = policy.network, policy.interface, policy.decoder
    values = graph.input("features", np.float32, interface.layout.size)
    if filters := [layer for layer in network.layers if layer.kind == "conv"]:
        values = _convolved(graph, filters, values, interface.image_shape, interface.layout.size)
    for layer in network.layers[len(filters) :]:
        if layer.memory_size:
            values = _recurrent(graph, layer, values)
        else:
            values = graph("Gemm", values, layer.weight, layer.bias, transB=1)
            values = values if layer.kind == "linear" else graph(layer.kind.title(), values)
    if policy.is_masked:
        mask = graph.input("mask", bool, len(decoder.penalties))
        forbidden = graph.cast(graph("Not", mask), np.float32)
        values = graph("Add", values, graph("MatMul", forbidden, decoder.penalties))
    shape, decide = decoder.space.shape or (), _choices if decoder.is_discrete else _vector
    action = graph("Reshape", decide(graph, policy, values), [-1, *shape])
    graph.output("action", action, np.int64 if decoder.is_discrete else np.float32, *shape)
    graph.output("logits" if decoder.is_discrete else "means", values, np.float32, decoder.outputs)
    return graph.finished()


def _convolved(
    graph: Graph, filters: list[Layer], values: str, shape: tuple[int, ...], size: int
) -> str:
    count, rows, columns, _ = shape
    pictures = graph("Reshape", graph.columns(values, 0, math.prod(shape)), [-1, *shape[1:]])
    pictures = graph("Transpose", pictures, perm=[0, 3, 1, 2])
    for _, weight, bias in filters:
        pictures = graph("Relu", graph("Conv", pictures, weight, bias, strides=[STRIDE] * 2))
        rows, columns = ((n - k) // STRIDE + 1 for n, k in zip((rows, columns), weight.shape[2:]))
    found = graph("Transpose", pictures, perm=[0, 2, 3, 1])
    found = graph("Reshape", found, [-1, count * rows * columns * len(bias)])
    return graph("Concat", found, graph.columns(values, math.prod(shape), size), axis=1)


def _recurrent(graph: Graph, layer: Layer, values: str) -> str:
    """As `Network.forward` does it."""
    size = layer.memory_size
    memory, units = graph.input("memory", np.float32, size), size // (1 + (layer.kind == "lstm"))
    joined = graph("Concat", values, graph.columns(memory, 0, units), axis=1)
    drive = graph("Gemm", joined, layer.weight, layer.bias, transB=1)
    gates = [graph.columns(drive, at, at + units) for at in range(0, len(layer.bias), units)]
    if layer.kind == "ugrnn":
        change = graph("Sub", graph("Tanh", gates[1]), memory)
        memory = graph("Add", memory, graph("Mul", graph("Sigmoid", gates[0]), change))
        values = graph("Concat", values, memory, axis=1)
    else:
        write, keep, candidate, show = map(graph, ("Sigmoid", "Sigmoid", "Tanh", "Sigmoid"), gates)
        kept = graph("Mul", keep, graph.columns(memory, units, size))
        cell = graph("Add", kept, graph("Mul", write, candidate))
        values = graph("Mul", show, graph("Tanh", cell))
        memory = graph("Concat", values, cell, axis=1)
    graph.output("next_memory", memory, np.float32, size)
    return values


def _choices(graph: Graph, policy: NetworkPolicy, logits: str) -> str:
    """Each pick adds its own row to the action in which every part has its first value."""
    decoder = policy.decoder
    logits = graph("Add", logits, decoder.offsets)
    if temperature := policy.config.temperature:
        uniform = graph("RandomUniformLike", logits, low=1e-7, high=1 - 1e-7)
        gumbel = graph("Neg", graph("Log", graph("Neg", graph("Log", uniform))))
        logits = graph("Add", logits, graph("Mul", gumbel, temperature))
    zeros, first = decoder.low[None].astype(int), 0
    action: Any = decoder.actions(zeros)
    for column, size in enumerate(decoder.sizes):
        picks = zeros.repeat(size, axis=0)
        picks[:, column] += range(size)
        best = graph("ArgMax", graph.columns(logits, first, first + size), axis=1, keepdims=0)
        rows = graph("Gather", decoder.actions(picks) - decoder.actions(zeros), best)
        action, first = graph("Add", rows, action), first + size
    return action


def _vector(graph: Graph, policy: NetworkPolicy, means: str) -> str:
    if temperature := policy.config.temperature:
        spread = temperature * np.exp(policy.network.log_std)
        means = graph("Add", means, graph("Mul", graph("RandomNormalLike", means), spread))
    return graph("Min", graph("Max", means, policy.decoder.low), policy.decoder.high)
