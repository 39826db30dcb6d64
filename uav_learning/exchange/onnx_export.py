"""A policy's network as an ONNX model."""

import json

import numpy as np
import onnx
from onnx import helper, numpy_helper

from uav_learning import __version__
from uav_learning.flight.policy import Policy

OPSET, IR_VERSION = 13, 7  # old enough for any runtime in use
OPERATORS = {"clip": "Clip", "tanh": "Tanh", "relu": "Relu", "elu": "Elu", "linear": "Identity"}


def onnx_bytes(policy: Policy) -> bytes:
    """From a batch of `observation` to a batch of `action`. Its metadata names their columns."""
    constants = {"low": np.array(-1.0), "high": np.array(1.0)}
    nodes, value = [], "observation"
    for number, layer in enumerate(policy.layers, start=1):
        is_output = number == len(policy.layers)
        if is_output and number > 1:
            nodes.append(helper.make_node("Concat", ["observation", value], ["joined"], axis=1))
            value = "joined"
        name = "action" if is_output else f"hidden_{number}"
        weights = {f"{name}_gains": layer.gains, f"{name}_offsets": layer.offsets}
        bounds = ["low", "high"] if layer.activation == "clip" else []
        nodes += [
            helper.make_node("Gemm", [value, *weights], [f"{name}_sums"], transB=1),
            helper.make_node(OPERATORS[layer.activation], [f"{name}_sums", *bounds], [name]),
        ]
        constants, value = constants | weights, name

    columns = {"observation": policy.observation, "action": policy.actions}
    observation, action = (
        helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, ["batch", len(names)])
        for name, names in columns.items()
    )
    tensors = [numpy_helper.from_array(v.astype(np.float32), k) for k, v in constants.items()]
    model = helper.make_model(
        helper.make_graph(nodes, "policy", [observation], [action], tensors),
        opset_imports=[helper.make_opsetid("", OPSET)],
        ir_version=IR_VERSION,
        producer_name="uav_learning",
        producer_version=__version__,
    )
    about = {"task": policy.task, "airframe": policy.airframe.name, "profile": policy.profile}
    helper.set_model_props(model, about | {k: json.dumps(v) for k, v in columns.items()})
    return model.SerializeToString()
