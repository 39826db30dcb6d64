"""From someone else's network or controller to an ordinary policy."""

import os
from pathlib import Path
from typing import Any, get_args

import numpy as np

from uav_learning.control.custom import controlled, passing_layer
from uav_learning.control.law import Profile
from uav_learning.control.network import Layer, forward, pack
from uav_learning.errors import InputError, concerning
from uav_learning.exchange import sb3_import
from uav_learning.exchange.extras import needing_onnx
from uav_learning.exchange.normalisation import normalised
from uav_learning.exchange.signals import Foreign, Signal
from uav_learning.files.text import PathLike
from uav_learning.flight.policy import Policy
from uav_learning.tasks.catalogue import TaskLike, TaskSource, find_task
from uav_learning.tasks.controllers import ControllerLike, compiled, find_controller, is_controller
from uav_learning.tasks.task import Task
from uav_learning.vehicles.airframe import Airframe

MAX_WEIGHTS = 180_000  # a policy file holds little more
MAX_WEIGHT = 1e6
CHECKS, TOLERANCE = 32, 1e-3


def import_policy(
    model: Any,
    task: TaskLike | None = None,
    airframe: Airframe | PathLike | None = None,
    profile: str | None = None,
    normalisation: Any = None,
    output: str | None = None,
) -> Policy:
    """Make a policy of a network from one of our Gymnasium environments, or of a controller.

    Args:
        model: The path of an ONNX file; a Stable-Baselines3 model; or a `CustomController`, as
            a class or as `FILE.py:CLASS`.
        task: The environment's task. A model that still holds its environment needs none of
            `task`, `airframe`, `profile` and `normalisation`.
        airframe: The environment's airframe; by default, the task's.
        profile: By default, the one whose observation has the network's size; for a controller,
            `flight`.
        normalisation: The `VecNormalize` that it was trained behind, or the path of its file.
        output: The name of an ONNX file's action, if several outputs could be that.

    Returns:
        A policy with no verdict, which `certify` gives.

    Raises:
        InputError: The network has an operator or a shape that a policy cannot have.
    """
    if is_controller(model):
        if normalisation is not None or output is not None:
            raise InputError("normalisation and output are for a network, and not a controller")
        return _of_controller(model, task, airframe, profile or "flight")
    is_file = isinstance(model, str | os.PathLike)
    if not (is_file or hasattr(model, "get_vec_normalize_env")):
        raise InputError(
            "import_policy takes an ONNX file, a Stable-Baselines3 model or a controller's class, "
            f"not a {type(model).__name__}"
        )
    if not is_file and (trained := sb3_import.trained_task(model)):
        task, airframe = task or type(trained), airframe or trained.airframe
        profile = profile or trained.profile
    source = _source(task)
    tasks = [source.make(airframe, each) for each in ([profile] if profile else get_args(Profile))]

    with concerning(model if is_file else f"the {type(model).__name__} model"):
        if is_file:
            with needing_onnx():
                from uav_learning.exchange.onnx_import import read_onnx
            network = read_onnx(Path(model), output)
        else:
            network = sb3_import.read_sb3(model)
            normalisation = normalisation or model.get_vec_normalize_env()
        made = _fitting(source, tasks, network.inputs)
        if normalisation is not None:
            network = normalised(network, normalisation)
        elif not is_file:
            sb3_import.check_unnormalised(model, made.observation_names)
        return Policy.of(source, made, _layers(network, made))


def _source(task: TaskLike | None) -> TaskSource:
    if task is None:
        raise InputError("task: name the task that it is for")
    return find_task(task)


def _of_controller(
    controller: ControllerLike,
    task: TaskLike | None,
    airframe: Airframe | PathLike | None,
    profile: str,
) -> Policy:
    source = _source(task)
    made = source.make(airframe, profile)
    made.law = controlled(made.law, compiled(find_controller(controller), made.law))
    return Policy.of(source, made, (passing_layer(made.law),))


def _fitting(source: TaskSource, tasks: list[Task], inputs: int) -> Task:
    fitting = [task for task in tasks if len(task.observation_names) == inputs]
    if len(fitting) != 1:
        sizes = " and ".join(
            f"{len(t.observation_names)} in the {t.profile} profile" for t in tasks
        )
        advice = "name the profile" if fitting else "train it on this release's environment"
        raise InputError(f"it takes {inputs} numbers, and {source.name} has {sizes}: {advice}")
    return fitting[0]


def _layers(network: Foreign, task: Task) -> tuple[Layer, ...]:
    with np.errstate(all="ignore"):
        layers = network.traced(Signal.observation(network.inputs)).layers()
    weights = pack(layers)
    if weights.size > MAX_WEIGHTS:
        raise InputError(f"it has {weights.size:,} weights, over the limit of {MAX_WEIGHTS:,}")
    if not (np.abs(weights) <= MAX_WEIGHT).all():
        raise InputError(f"it has a weight that is NaN or over {MAX_WEIGHT:,.0f}")

    # Near rest and far from it, so that neither a small slip nor a clipped range goes unseen.
    resting = task.law.resting_vector
    scatter = np.random.default_rng(0).normal(size=(CHECKS, network.inputs))
    rows = (resting + scatter * np.geomspace(0.01, 3.0, CHECKS)[:, None]).astype(np.float32)
    error = np.abs(forward(layers, rows) - np.clip(network.run(rows), -1.0, 1.0)).max()
    if not error <= TOLERANCE:
        raise InputError(f"it is more than a chain of layers: as one, it is out by {error:.2g}")
    return layers
