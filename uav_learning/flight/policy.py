"""A trained policy, and its file."""

import dataclasses
import math
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import numpy.typing as npt

from uav_learning.errors import InputError, concerning
from uav_learning.files.schema import (
    FORMAT_VERSION,
    Between,
    convert,
    read_document,
    to_document,
)
from uav_learning.files.text import PathLike, write_file
from uav_learning.files.yaml_text import format_yaml
from uav_learning.flight.network import Array, Layer, Shape, forward, pack
from uav_learning.flight.summary import Summary
from uav_learning.settings import Settings
from uav_learning.tasks.catalogue import TASKS, TaskLike, TaskSource, find_task
from uav_learning.tasks.fingerprint import fingerprint
from uav_learning.tasks.task import CONTROL_PERIOD_S, ActionScaling, Profile, Task
from uav_learning.vehicles.airframe import Airframe, airframe_from

SHIPPED = Path(__file__).parent / "policies"
Weight = Annotated[float, Between(-1e6, 1e6)]
PerAction = tuple[Weight, Weight, Weight, Weight]


@dataclasses.dataclass(frozen=True)
class Training:
    """How a policy was found: enough to find it again."""

    release: str
    seed: int
    settings: Settings
    generations_run: int
    env_steps: int


@dataclasses.dataclass(frozen=True, eq=False, kw_only=True)
class Policy:
    """Call it on one observation, or on a batch, for actions between -1 and 1."""

    task: str
    task_sha256: str | None = None
    airframe: Airframe
    profile: Profile
    observation: tuple[str, ...]
    actions: tuple[str, ...]
    action_scaling: ActionScaling
    layers: tuple[Layer, ...]
    training: Training | None = None
    held_out: Summary | None = None
    source: TaskSource | None = None  # unset for a user's task whose file has not been named

    @staticmethod
    def of(source: TaskSource, task: Task, layers: tuple[Layer, ...]) -> "Policy":
        return Policy(
            task=source.name,
            task_sha256=None if source.is_built_in else fingerprint(task),
            airframe=task.airframe,
            profile=task.profile,
            observation=task.observation_names,
            actions=task.action_names,
            action_scaling=task.scaling,
            layers=layers,
            source=source,
        )

    def __call__(self, observation: npt.ArrayLike) -> Array:
        inputs = np.asarray(observation, dtype=np.float32)
        if inputs.shape[-1:] != (len(self.observation),):
            raise InputError(
                f"this policy, for {self.task} in the {self.profile} profile, takes observations "
                f"of {len(self.observation)} numbers, not of shape {inputs.shape}"
            )
        return forward(self.layers, inputs)

    @property
    def gains(self) -> Array:
        """The output layer, with a row for each action."""
        return self.layers[-1].gains

    @property
    def shape(self) -> Shape:
        return Shape(len(self.observation), tuple(len(layer.offsets) for layer in self.layers[:-1]))

    @property
    def weights(self) -> Array:
        return pack(self.layers)

    @property
    def passed(self) -> bool:
        """Whether it is fit for a real vehicle, by its held-out results."""
        return self.profile == "flight" and bool(self.held_out and not self.held_out.shortfalls())

    def make_task(self, airframe: Airframe | None = None) -> Task:
        """The task that it was trained on, optionally with the airframe changed."""
        if self.source is None:
            raise InputError(
                f"this policy is for the task {self.task}, whose code runs only when you name "
                f"its file: give the task as PATH/{self.task}"
            )
        return self.source.make(airframe or self.airframe, self.profile)

    def save(self, path: PathLike, overwrite: bool = False) -> None:
        document = {"format_version": FORMAT_VERSION} | to_document(_PolicyFile.of(self))
        write_file(path, format_yaml(document), overwrite)


def load_policy(path: PathLike, task: TaskLike | None = None) -> Policy:
    """Read a policy file. A user's own task is loaded only if `task` names its file."""
    with concerning(path):
        document = read_document(path)
        if "gains" not in document:
            raise InputError("gains: is missing, so this is not a policy file, or it is cut short")
        policy: Policy = convert(_PolicyFile, document).policy()
        if task is None and policy.task_sha256 is not None:
            return policy
        if task is None and policy.task not in TASKS:
            raise InputError(f"task: {policy.task!r} is not one of {', '.join(TASKS)}")
        source = find_task(task or policy.task)
        # A user's file may have been renamed; the class is what counts.
        same_class = source.name.rpartition(":")[2] == policy.task.rpartition(":")[2]
        if not same_class or source.is_built_in != (policy.task_sha256 is None):
            raise InputError(f"task: the policy is for {policy.task}, not this {source.name}")
        policy = dataclasses.replace(policy, source=source)
        _check_fit(policy, policy.make_task())
        return policy


def shipped_policy(task: str, profile: str = "flight") -> Path:
    path = SHIPPED / f"{task}.{profile}.yaml"
    if not path.is_file():
        raise InputError(
            f"no policy is shipped for task {task!r} in profile {profile!r}; the tasks are "
            f"{', '.join(TASKS)}, and the profiles flight and ideal"
        )
    return path


def _check_fit(policy: Policy, task: Task) -> None:
    """Gains mean nothing with another observation or other scales, so refuse any difference."""
    setting = f"{policy.task} in the {policy.profile} profile"
    if policy.observation != task.observation_names:
        raise InputError(f"observation: {setting} has {', '.join(task.observation_names)}")
    if policy.actions != task.action_names:
        raise InputError(f"actions: {setting} has {', '.join(task.action_names)}")
    stored, derived = (
        np.hstack(dataclasses.astuple(s)) for s in (policy.action_scaling, task.scaling)
    )
    if not np.allclose(stored, derived, rtol=1e-5, atol=0.0):
        raise InputError(
            "action_scaling: does not fit the airframe in this file; "
            "to change the airframe, train again"
        )


@dataclasses.dataclass(frozen=True)
class _HiddenLayer:
    gains: tuple[tuple[Weight, ...], ...]
    offsets: tuple[Weight, ...]


@dataclasses.dataclass(frozen=True, kw_only=True)
class _PolicyFile:
    """The keys, in order. The last is a required list, so no shortened file can load."""

    task: str
    task_sha256: str | None = None
    profile: Profile
    passed: bool
    held_out: Summary | None
    training: Training | None
    airframe: dict[str, Any]
    control_period_s: float
    action_scaling: ActionScaling
    observation: tuple[str, ...]
    actions: tuple[str, ...]
    hidden_layers: tuple[_HiddenLayer, ...] = ()
    gains: dict[str, PerAction]
    offsets: PerAction

    @staticmethod
    def of(policy: Policy) -> "_PolicyFile":
        *hidden, output = policy.layers
        inputs = _output_inputs(policy.observation, [len(layer.offsets) for layer in hidden])
        return _PolicyFile(
            task=policy.task,
            task_sha256=policy.task_sha256,
            profile=policy.profile,
            passed=policy.passed,
            held_out=policy.held_out,
            training=policy.training,
            airframe=to_document(policy.airframe),
            control_period_s=CONTROL_PERIOD_S,
            action_scaling=policy.action_scaling,
            observation=policy.observation,
            actions=policy.actions,
            hidden_layers=tuple(_HiddenLayer(*map(_shortest, layer)) for layer in hidden),
            gains=dict(zip(inputs, _shortest(output.gains.T), strict=True)),
            offsets=_shortest(output.offsets),
        )

    def policy(self) -> Policy:
        if not math.isclose(self.control_period_s, CONTROL_PERIOD_S):
            raise InputError(f"control_period_s: policies run every {CONTROL_PERIOD_S} s")
        with concerning("airframe"):
            airframe = airframe_from(self.airframe)
        policy = Policy(
            task=self.task,
            task_sha256=self.task_sha256,
            airframe=airframe,
            profile=self.profile,
            observation=self.observation,
            actions=self.actions,
            action_scaling=self.action_scaling,
            layers=self._layers(),
            training=self.training,
            held_out=self.held_out,
        )
        if policy.passed != self.passed:
            raise InputError("passed: disagrees with the profile and the held_out results")
        return policy

    def _layers(self) -> tuple[Layer, ...]:
        widths = [len(layer.offsets) for layer in self.hidden_layers]
        for layer, inputs in zip(
            self.hidden_layers, [len(self.observation), *widths], strict=False
        ):
            if not layer.offsets or [len(row) for row in layer.gains] != [inputs] * len(
                layer.offsets
            ):
                raise InputError(f"hidden_layers: expected a row of {inputs} gains for each offset")
        names = _output_inputs(self.observation, widths)
        if unmatched := sorted(set(names) ^ set(self.gains)):
            raise InputError(f"gains: needs one line for each input, but {unmatched[0]} differs")
        output = list(zip(*(self.gains[name] for name in names), strict=True)), self.offsets
        pairs = [*((layer.gains, layer.offsets) for layer in self.hidden_layers), output]
        return tuple(Layer(*(np.array(part, np.float32) for part in pair)) for pair in pairs)


def _output_inputs(observation: tuple[str, ...], widths: list[int]) -> list[str]:
    return [f"hidden_{unit}" for unit in range(widths[-1])] if widths else list(observation)


def _shortest(values: Array) -> Any:
    """Lists of the shortest decimals that read back as the same float32."""
    return (values.astype(np.float32).astype(str).astype(float) + 0.0).tolist()
