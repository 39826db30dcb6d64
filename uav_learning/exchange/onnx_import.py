"""A feed-forward network from an ONNX file."""

import math
from pathlib import Path
from typing import Any

import onnx
import onnx.inliner

from uav_learning.control.network import ACTIONS
from uav_learning.errors import InputError, unknown
from uav_learning.exchange.onnx_graph import MAX_NUMBERS, Network, failing_as, shape_of
from uav_learning.exchange.signals import Foreign
from uav_learning.files.text import read_bytes

MAX_BYTES = 50_000_000


def read_onnx(path: Path, output: str | None = None) -> Foreign:
    """Only what leads to the action is read, so a value head may hold any operator."""
    model = _parsed(path)
    graph = model.graph
    constants = {each.name for each in graph.initializer}
    inputs = [each for each in graph.input if each.name not in constants]
    if len(inputs) != 1:
        raise InputError(
            f"has the inputs {_names(inputs)}; a policy takes one, the observation, and keeps no "
            "state of its own"
        )
    _keep_only(graph, _action(graph, inputs[0], output))
    network = Network(_with_weights(model, path.expanduser().parent), inputs[0])
    return Foreign(network.inputs, network.traced, network.run)


def _parsed(path: Path) -> Any:
    content = read_bytes(path, MAX_BYTES)
    if content.startswith(b"PK"):
        raise InputError(
            "is a zip, as Stable-Baselines3 and PyTorch save, and loading one can run code: load "
            "it yourself and call uav_learning.import_policy, or export it as ONNX"
        )
    with failing_as("is not an ONNX file, or is cut short"):
        model = onnx.load_model_from_string(content)
        if not (model.graph.node and model.graph.output and model.opset_import):
            raise InputError("is not an ONNX file, or is cut short")
        return onnx.inliner.inline_local_functions(model) if model.functions else model


def _action(graph: Any, observation: Any, name: str | None) -> Any:
    outputs = {each.name: each for each in graph.output}
    if name is not None:
        if name not in outputs:
            raise unknown("output", name, outputs)
        return outputs[name]
    if len(outputs) == 1:
        return graph.output[0]
    rank = min(len(shape_of(observation)), 2)  # a log-probability has one axis fewer
    fitting = [
        each
        for each in graph.output
        if len(shape_of(each)) >= rank and shape_of(each)[-1:] in ([ACTIONS], [0])
    ]
    if len(fitting) != 1:
        raise InputError(f"has the outputs {_names(graph.output)}: name the action with --output")
    return fitting[0]


def _keep_only(graph: Any, output: Any) -> None:
    needed = {output.name}
    for index, node in reversed(list(enumerate(graph.node))):
        if needed.isdisjoint(node.output):
            del graph.node[index]
        else:
            needed.update(filter(None, node.input))
    for items, kept in ((graph.initializer, needed), (graph.output, {output.name})):
        for index in reversed(range(len(items))):
            if items[index].name not in kept:
                del items[index]


def _with_weights(model: Any, folder: Path) -> Any:
    if sum(math.prod(each.dims) for each in model.graph.initializer) > MAX_NUMBERS:
        raise InputError(f"has over {MAX_NUMBERS:,} weights")
    with failing_as("its weights are in a second file, which must lie beside it"):
        onnx.load_external_data_for_model(model, str(folder))
    return model


def _names(values: Any) -> str:
    return ", ".join(repr(each.name) for each in values) or "none"
