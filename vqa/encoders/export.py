"""Exports a tower to ONNX with its transformer's matrices, and any convolutional backbone, in int8."""

import logging
import re
import warnings
from collections.abc import Mapping
from pathlib import Path

import onnx
import onnxruntime
import torch
from onnxruntime.quantization import CalibrationDataReader, QuantFormat, QuantType, quantize_dynamic, quantize_static
from torch import Tensor, nn

from vqa.encoders.calibration import dead_leaves
from vqa.encoders.int8 import BLOCK, SPREAD

# Weights keep to seven bits, because sums of eight overflow on CPUs without VNNI.
_WEIGHTS = {"weight_type": QuantType.QInt8, "per_channel": True, "reduce_range": True}
_CALIBRATION_PICTURES = 8


class _Evened(nn.Module):
    """The same function as a linear layer, with inputs that suit int8, as `int8.py` explains."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.spread = torch.tensor(SPREAD)
        self.quantised = nn.Parameter(self._spread(linear.weight.detach()).T.contiguous())
        self.bias = linear.bias

    def _spread(self, x: Tensor) -> Tensor:
        return (x.reshape(-1, BLOCK) @ self.spread).reshape(x.shape)

    def forward(self, x: Tensor) -> Tensor:
        x = self._spread(x)
        peak = x.abs().amax(dim=-1, keepdim=True) + 1e-12
        y = (x / peak) @ self.quantised * peak
        return y if self.bias is None else y + self.bias


def export(tower: nn.Module, folder: Path) -> None:
    """Writes `model.onnx`, for batches of one."""
    for name, layer in list(tower.float().named_modules()):
        if (
            isinstance(layer, nn.Linear)
            and re.search(r"\.(encoder|decoder|transformer)\.layers?\.", name)
            and layer.in_features % BLOCK == 0
        ):
            tower.set_submodule(name, _Evened(layer))
    example, plain = tower.example(), folder / "float.onnx"
    sizes = {name: {axis: f"{name}_{axis}" for axis in axes} for name, (_, axes) in example.items()}
    quiet = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"), torch.no_grad():
            inputs = tuple(tensor for tensor, _ in example.values())
            torch.onnx.export(
                tower.eval(),
                inputs,
                plain,
                input_names=list(example),
                dynamic_axes=sizes,
                opset_version=20,
                dynamo=False,
            )
        model = _with_int8_backbone(plain) if getattr(tower, "has_backbone", False) else onnx.load(plain)
        products = [n.name for n in model.graph.node if n.op_type == "MatMul" and n.input[1].endswith(".quantised")]
        quantize_dynamic(model, folder / "model.onnx", ["MatMul"], nodes_to_quantize=products, **_WEIGHTS)
    finally:
        logging.disable(quiet)
    plain.unlink()


class _Leaves(CalibrationDataReader):
    def __init__(self) -> None:
        self._feeds = ({"pictures": picture} for picture in dead_leaves(_CALIBRATION_PICTURES))

    def get_next(self) -> Mapping[str, object] | None:
        return next(self._feeds, None)


def _with_int8_backbone(file: Path) -> onnx.ModelProto:
    """Convolutions are quick only with fixed ranges. The runtime first folds the batch norms into them."""
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(file)
    onnxruntime.InferenceSession(file.read_bytes(), options, providers=["CPUExecutionProvider"])
    quantize_static(
        file,
        file,
        _Leaves(),
        quant_format=QuantFormat.QOperator,
        op_types_to_quantize=["Conv", "Add", "Relu", "MaxPool"],
        nodes_to_quantize=[node.name for node in onnx.load(file).graph.node if "backbone/model" in node.name],
        activation_type=QuantType.QUInt8,
        **_WEIGHTS,
    )
    return onnx.load(file)
