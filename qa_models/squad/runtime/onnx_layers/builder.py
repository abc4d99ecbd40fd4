"""Lets an ONNX graph be written as arithmetic."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import numpy.typing as npt
import onnx
from onnx import helper, numpy_helper

_OPSET, _IR_VERSION = 20, 9  # The first with Gelu. ONNX Runtime has them from 1.17.


class Value:
    """A tensor of a graph. Arithmetic on it adds nodes, and arrays and numbers become constants."""

    __array_ufunc__ = None  # NumPy then leaves `array + value` to `__radd__`.

    def __init__(self, graph: Graph, name: str) -> None:
        self.graph, self.name = graph, name

    def __add__(self, other: Any) -> Value:
        return self.graph.Add(self, other)

    def __mul__(self, other: Any) -> Value:
        return self.graph.Mul(self, other)

    def __matmul__(self, other: Any) -> Value:
        return self.graph.MatMul(self, other)

    __radd__, __rmul__ = __add__, __mul__

    def transpose(self, *axes: int) -> Value:
        return self.graph.Transpose(self, perm=axes)

    def reshape(self, *shape: int) -> Value:
        """A 0 keeps the length of that axis."""
        return self.graph.Reshape(self, shape)

    def expand(self, axis: int) -> Value:
        """Inserts an axis of length 1."""
        return self.graph.Unsqueeze(self, [axis])

    def cast(self, dtype: npt.DTypeLike) -> Value:
        return self.graph.Cast(self, to=_type(dtype))


class Graph:
    """Collects nodes. Each ONNX operator is a method, as in `graph.Softmax(x, axis=-1)`."""

    def __init__(self, numbers: Iterator[int] | None = None) -> None:
        self._numbers = numbers or itertools.count()
        self._nodes: list[onnx.NodeProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []
        self._constants: list[onnx.TensorProto] = []

    def __getattr__(self, operator: str) -> Callable[..., Any]:
        def add(*inputs: Any, outputs: int = 1, **attributes: Any) -> Value | list[Value]:
            results = [self._new_value() for _ in range(outputs)]
            names = [self._name(one) for one in inputs], [result.name for result in results]
            self._nodes.append(helper.make_node(operator, *names, **attributes))
            return results if outputs > 1 else results[0]

        return add

    def input(self, name: str, dtype: npt.DTypeLike, shape: Sequence[int | str] | None) -> Value:
        """Declares an input. An axis of any length is given as its name."""
        self._inputs.append(helper.make_tensor_value_info(name, _type(dtype), shape))
        return Value(self, name)

    def body(self) -> Graph:
        """Returns a graph for the body of a loop, which may use this one's values."""
        return Graph(self._numbers)

    def state(self) -> Value:
        """Declares a body's next input."""
        return self.input(self._new_value().name, np.float32, None)

    def finish_body(self, outputs: Sequence[Value]) -> onnx.GraphProto:
        """Returns this graph as the attribute that a loop's node takes."""
        return self._finish({self._new_value().name: (output, None) for output in outputs})

    def finish(self, outputs: Mapping[str, tuple[Value, Sequence[int | str]]]) -> bytes:
        """Returns the content of an `.onnx` file, given each output's name, value and shape."""
        opsets = [helper.make_opsetid("", _OPSET)]
        return helper.make_model(
            self._finish(outputs), opset_imports=opsets, ir_version=_IR_VERSION
        ).SerializeToString()

    def _finish(self, outputs: Mapping[str, tuple[Value, Any]]) -> onnx.GraphProto:
        declared = []
        for name, (value, shape) in outputs.items():
            self._nodes.append(helper.make_node("Identity", [value.name], [name]))
            declared.append(helper.make_tensor_value_info(name, _type(np.float32), shape))
        return helper.make_graph(self._nodes, "qa-models", self._inputs, declared, self._constants)

    def _new_value(self) -> Value:
        return Value(self, f"v{next(self._numbers)}")

    def _name(self, given: Any) -> str:
        if given is None:  # An optional input that is left out.
            return ""
        if isinstance(given, Value):
            return given.name
        array = np.asarray(given)
        array = array.astype(np.float32) if array.dtype.kind == "f" else array
        self._constants.append(numpy_helper.from_array(array, self._new_value().name))
        return self._constants[-1].name


def _type(dtype: npt.DTypeLike) -> int:
    return helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
