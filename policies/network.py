"""A trained network as plain weights, which NumPy runs."""

import math
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..envs.core.records import Array

STRIDE = 2  # of every convolution
#: For each recurrent kind of layer: the weight's rows for each unit, and the values that it keeps.
RECURRENT = {"ugrnn": (2, 1), "lstm": (4, 2)}
KINDS = ("conv", "relu", "tanh", "linear", *RECURRENT)


class Layer(NamedTuple):
    """A dense layer's weight is (outputs, inputs), and its kind names its activation.

    A convolution's is (outputs, inputs, rows, columns), and ReLU follows it. A recurrent layer's
    has its gates one above another, and takes its inputs and then its own last outputs.
    """

    kind: str
    weight: Array
    bias: Array

    @property
    def memory_size(self) -> int:
        gates, kept = RECURRENT.get(self.kind, (1, 0))
        return kept * len(self.bias) // gates


class Network(NamedTuple):
    """Layers, of which at most one is recurrent.

    Convolutions come first. They go over each picture that the inputs begin with, and their results
    take its place.
    """

    layers: list[Layer]
    #: For continuous actions, the spread of each part; otherwise empty.
    log_std: Array

    @property
    def memory_size(self) -> int:
        return sum(layer.memory_size for layer in self.layers)

    def widened(self, more: int, inputs: int) -> "Network":
        """Return it with no weight on some `more` inputs, which are the last of all `inputs`."""
        layers, first = list(self.layers), sum(layer.kind == "conv" for layer in self.layers)
        weight = layers[first].weight
        end = inputs if layers[first].kind == "lstm" else weight.shape[1] + more
        layers[first] = layers[first]._replace(weight=with_more_inputs(weight, more, end))
        return self._replace(layers=layers)

    def forward(
        self, values: Array, memory: Array, image_shape: tuple[int, ...] = ()
    ) -> tuple[Array, Array]:
        """Return the outputs and the next memory, with a row for each row of `values`."""
        if filters := [layer for layer in self.layers if layer.kind == "conv"]:
            values = _convolve(filters, values, image_shape)
        for kind, weight, bias in self.layers[len(filters) :]:
            if kind == "ugrnn":
                memory = _ugrnn(weight, bias, values, memory)
                values = np.hstack([values, memory])
            elif kind == "lstm":
                values, memory = _lstm(weight, bias, values, memory)
            else:
                values = values @ weight.T
                values += bias
                if kind == "relu":
                    np.maximum(values, 0, out=values)
                elif kind == "tanh":
                    np.tanh(values, out=values)
        return values, memory


def with_more_inputs(weight: Array, more: int, end: int) -> Array:
    """Insert some columns of zeros, to end at a place."""
    return np.insert(weight, [min(end - more, weight.shape[1])] * more, 0, axis=1)


def _convolve(filters: list[Layer], values: Array, image_shape: tuple[int, ...]) -> Array:
    pictures, rest = np.split(values, [math.prod(image_shape)], axis=1)
    pictures = pictures.reshape(-1, *image_shape[1:])
    for _, weight, bias in filters:
        windows = sliding_window_view(pictures, weight.shape[2:], (1, 2))
        pictures = np.tensordot(windows[:, ::STRIDE, ::STRIDE], weight, ([3, 4, 5], [1, 2, 3]))
        pictures = np.maximum(pictures + bias, 0)
    width = image_shape[0] * math.prod(pictures.shape[1:])
    return np.hstack([pictures.reshape(len(values), width), rest])


def _ugrnn(weight: Array, bias: Array, values: Array, memory: Array) -> Array:
    """The update-gate RNN of Collins and others (2017): a GRU with no reset gate."""
    gate, candidate = np.hsplit(np.hstack([values, memory]) @ weight.T + bias, 2)
    return memory + _sigmoid(gate) * (np.tanh(candidate) - memory)


def _lstm(weight: Array, bias: Array, values: Array, memory: Array) -> tuple[Array, Array]:
    """The gates are in torch's order."""
    hidden, cell = np.hsplit(memory, 2)
    write, keep, candidate, show = np.hsplit(np.hstack([values, hidden]) @ weight.T + bias, 4)
    cell = _sigmoid(keep) * cell + _sigmoid(write) * np.tanh(candidate)
    hidden = _sigmoid(show) * np.tanh(cell)
    return hidden, np.hstack([hidden, cell])


def _sigmoid(values: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(0.5 * values)  # this form cannot overflow
