"""Writes ONNX graphs whose matrices are in int8.

A few tokens and channels of a transformer are hundreds of times larger than the rest, and one scale for all of them
ruins the result. So an orthogonal matrix spreads each channel over a block, and each token is divided by its own peak.
"""

from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper
from scipy.linalg import hadamard

from vqa.encoders.vectors import Vectors

BLOCK = 32
SPREAD: Vectors = (hadamard(BLOCK) / BLOCK**0.5).astype(np.float32)

_LARGEST = 63  # weights keep to seven bits, because sums of eight overflow on CPUs without VNNI


class GraphWriter:
    """Values are named by strings, and any other operand becomes a constant."""

    def __init__(self) -> None:
        self._graph, self._numbers = helper.make_graph([], "model", [], []), count()

    def input(self, name: str, dtype: type = np.float32) -> str:
        self._graph.input.append(
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(np.dtype(dtype)), None)
        )
        return name

    def __call__(self, operator: str, *operands: Any, **attributes: Any) -> str:
        """An operator of ONNX Runtime's own is given as "microsoft.Name"."""
        domain, _, operator = operator.rpartition(".")
        inputs = [value if isinstance(value, str) else self._constant(value) for value in operands]
        output = f"t{next(self._numbers)}"
        self._graph.node.append(
            helper.make_node(operator, inputs, [output], domain=domain and f"com.{domain}", **attributes)
        )
        return output

    def linear(self, x: str, weight: Vectors, bias: Vectors | None = None) -> str:
        """(N, in) to (N, out), for a (out, in) weight."""
        spread = (weight.reshape(-1, BLOCK) @ SPREAD).reshape(weight.shape)
        scales = np.abs(spread).max(axis=1) / np.float32(_LARGEST) + np.float32(1e-12)
        matrix = np.rint(spread / scales[:, None]).astype(np.int8).T
        x = self("Reshape", self("MatMul", self("Reshape", x, [-1, BLOCK]), SPREAD), [-1, weight.shape[1]])
        peak = self("Add", self("ReduceMax", self("Abs", x), [1]), 1e-12)
        # A fixed scale, so that the tokens of one call can't affect each other.
        scale, zero = np.float32(1 / 127), np.uint8(128)
        quantised = self("QuantizeLinear", self("Div", x, peak), scale, zero)
        y = self("Mul", self("microsoft.MatMulIntegerToFloat", quantised, matrix, scale, scales, zero), peak)
        return y if bias is None else self("Add", y, bias)

    def output(self, name: str, value: str) -> None:
        self._graph.node.append(helper.make_node("Identity", [value], [name]))
        self._graph.output.append(helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None))

    def save(self, path: Path) -> None:
        """The weights go beside it, in a file that the runtime maps instead of parsing."""
        sets = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        model = helper.make_model(self._graph, opset_imports=sets, ir_version=10)
        onnx.save(model, path, save_as_external_data=True, location=f"{path.stem}.weights", size_threshold=2**16)

    def _constant(self, value: Any) -> str:
        array: NDArray[Any] = np.asarray(value)
        name = f"c{next(self._numbers)}"
        self._graph.initializer.append(
            numpy_helper.from_array(array.astype(np.float32) if array.dtype == np.float64 else array, name)
        )
        return name
