"""A trained policy, and whether it has passed."""

import dataclasses
import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

from uav_learning.control.custom import CustomController, controlled, controller_of
from uav_learning.control.law import Action, ActionScaling, ControlLaw, Percept, Profile
from uav_learning.control.laws import LAWS, usual_law
from uav_learning.control.limits import Limits, load_limits
from uav_learning.control.network import Array, Layer, Shape, forward, pack
from uav_learning.errors import InputError, concerning
from uav_learning.files.schema import to_document
from uav_learning.files.text import PathLike
from uav_learning.flight import format_1, policy_file
from uav_learning.flight.policy_file import Training
from uav_learning.flight.summary import Summary, Verdict
from uav_learning.tasks.catalogue import TASKS, TaskLike, TaskSource, find_task
from uav_learning.tasks.controllers import ControllerLike, compiled, find_controller
from uav_learning.tasks.fingerprint import fingerprint
from uav_learning.tasks.task import Demands, Task
from uav_learning.tasks.user_code import name_of
from uav_learning.vehicles.airframe import Airframe
from uav_learning.vehicles.envelope import Envelope

SHIPPED = Path(__file__).parent / "policies"
IDEAL_PROFILE = "it is for the ideal profile, which is for simulation: train with --profile flight"
UNTESTED = "it has no verdict from this release: test it with `uav-learning certify`"
VOID = (
    "its verdict is void, as its file or the code that it names has changed since: "
    "test it again with `uav-learning certify`"
)


@dataclasses.dataclass(frozen=True, eq=False, kw_only=True)
class Policy:
    """Call it on one observation, or on a batch, for actions between -1 and 1.

    It comes from `train`, `load_policy` or `import_policy`, and never changes.

    Attributes:
        task: The name of the task that it is for, with `airframe` and `profile`.
        observation: The names of its inputs, in order, as `actions` are of its outputs.
        layers: Its network, with the output layer last. A linear policy has only that.
        held_out: Its results on episodes that training never saw, once it has been tested.
        verdict: What those tests found. Ask `passed` and `reasons`, which check its seal.
    """

    task: str
    task_sha256: str | None = None  # the fingerprint of a user's task
    controller: str | None = None  # a user's class, which flies in place of a network
    controller_sha256: str | None = None
    airframe: Airframe
    profile: Profile
    demands: Demands
    limits: Limits | None = None  # that it was tested under, unless they were the defaults
    constants: Any  # the law's; None only for a format 1 file whose task has not been named
    observation: tuple[str, ...]
    actions: tuple[str, ...]
    action_scaling: ActionScaling
    layers: tuple[Layer, ...]
    training: Training | None = None
    held_out: Summary | None = None
    verdict: Verdict | None = None
    source: TaskSource | None = None  # unset for a user's task whose file has not been named
    controller_kind: type[CustomController] | None = None  # likewise

    @staticmethod
    def of(
        source: TaskSource, task: Task, layers: tuple[Layer, ...], training: Training | None = None
    ) -> "Policy":
        controller = controller_of(task.law)
        return Policy(
            task=source.name,
            controller=name_of(controller.kind) if controller else None,
            controller_sha256=controller.sha256 if controller else None,
            controller_kind=controller.kind if controller else None,
            task_sha256=None if source.is_built_in else fingerprint(task),
            airframe=task.airframe,
            profile=task.profile,
            demands=task.demands,
            limits=None if task.limits == load_limits(task.airframe) else task.limits,
            constants=task.law.constants,
            observation=task.observation_names,
            actions=task.action_names,
            action_scaling=task.law.scaling,
            layers=layers,
            training=training,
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

    def decide(self, percept: Percept) -> Action:
        """Its part in `ControlLaw.step`."""
        return tuple(self(percept.observation).tolist())

    @property
    def gains(self) -> Array:
        """The output layer, with a row for each action."""
        return self.layers[-1].gains

    @property
    def shape(self) -> Shape:
        return Shape.of(self.layers)

    @property
    def weights(self) -> Array:
        return pack(self.layers)

    @property
    def law(self) -> ControlLaw:
        """Its control law, with the usual observation. `make_task().law` has its task's."""
        constants = self.constants or usual_law(self.airframe, self.profile).constants
        return LAWS[self.airframe.kind](self.airframe, self.profile, self.action_scaling, constants)

    @property
    def envelope(self) -> Envelope:
        """The conditions that it is tested in."""
        return self.airframe.envelope.with_wind(self.demands.wind_share)

    @property
    def digest(self) -> str:
        """A hash of everything that decides how it flies."""
        weights = (self.weights.astype("<f4") + np.float32(0.0)).tobytes().hex()  # -0 is 0
        task = self.task, self.task_sha256, self.profile, self.demands
        law = self.constants, self.action_scaling, self.observation, self.actions, self.shape
        return _hash(
            task, self.airframe, law, weights, *filter(None, [self.limits, self.controller_sha256])
        )

    @property
    def reasons(self) -> tuple[str, ...]:
        """Why it has not `passed`, each with what to do."""
        if self.profile != "flight":
            return (IDEAL_PROFILE,)
        if self.verdict is None:
            return (UNTESTED,)
        return self.verdict.reasons if self.verdict == self._sealed(self.verdict) else (VOID,)

    @property
    def passed(self) -> bool:
        """Whether it passed its tests with exactly these weights, this airframe and this law."""
        return not self.reasons

    def with_verdict(self, verdict: Verdict) -> "Policy":
        """The policy with a verdict that is sealed to it as it is now."""
        return dataclasses.replace(self, verdict=self._sealed(verdict))

    @property
    def named_source(self) -> TaskSource:
        if self.source is None:
            raise InputError(
                f"this policy is for the task {self.task}, whose code runs only when you name "
                f"its file: give the task as PATH/{self.task}"
            )
        return self.source

    def make_task(self, airframe: Airframe | None = None) -> Task:
        """The task that it was trained on, under its own law; optionally for another airframe."""
        law = dataclasses.replace(self.law, airframe=airframe or self.airframe)
        stored = law, self.demands
        task = self.named_source.make(law.airframe, self.profile, stored=stored, limits=self.limits)
        if self.controller is None:
            return task
        if self.controller_kind is None:
            raise InputError(
                f"this policy is the controller {self.controller}, whose code runs only when you "
                f"name its file: give the controller as PATH/{self.controller}"
            )
        task.law = controlled(task.law, compiled(self.controller_kind, task.law))
        return task

    def flight_limits(self, given: Limits | PathLike | None = None) -> Limits:
        """The limits that it was tested under, with whatever a limits file changes."""
        return load_limits(self.airframe, given, self.limits)

    def under(self, limits: Limits) -> "Policy":
        """The policy with its law fitted to other limits. Its verdict does not carry over."""
        is_same = limits.max_tilt_deg == self.flight_limits().max_tilt_deg
        law = self.law if is_same else self.law.tilting_to(limits.max_tilt_deg)
        return dataclasses.replace(self, limits=limits, constants=law.constants)

    def save(self, path: PathLike, overwrite: bool = False) -> None:
        """Write the whole file or none of it. An existing one is refused, unless `overwrite`."""
        code = "source", "controller_kind"
        fields = {name: value for name, value in vars(self).items() if name not in code}
        policy_file.write(path, fields, self.passed, overwrite)

    def _sealed(self, verdict: Verdict) -> Verdict:
        seal = _hash(self.digest, self.held_out, dataclasses.replace(verdict, seal=""))
        return dataclasses.replace(verdict, seal=seal)


def load_policy(
    path: PathLike, task: TaskLike | None = None, controller: ControllerLike | None = None
) -> Policy:
    """Read a policy file. It runs no code but that which you name.

    Args:
        path: The file.
        task: For a policy of your own task, its class or `FILE.py:CLASS`.
        controller: For a policy that is your own controller, its class or `FILE.py:CLASS`.

    Returns:
        The policy. If it needs code that was not named, it can be read but not flown. If that
        code's arithmetic has changed since its verdict, it has not `passed`.
    """
    with concerning(path):
        policy = Policy(**policy_file.read(path))
        if controller is not None:
            policy = dataclasses.replace(policy, controller_kind=_named_kind(policy, controller))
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
        if policy.constants is None:
            policy = _from_format_1(policy)
        if policy.controller and controller is None:
            return policy
        made = policy.make_task()
        _check_fit(policy, made)
        if found := controller_of(made.law):
            policy = dataclasses.replace(policy, controller_sha256=found.sha256)
        if source.is_built_in:
            return policy
        return dataclasses.replace(policy, task_sha256=fingerprint(made))


def require_policy(given: object, caller: str) -> None:
    """For public functions, which are often given a path by mistake."""
    if not isinstance(given, Policy):
        raise InputError(f"{caller} takes a Policy; read a file with load_policy first")


def shipped_policy(task: str, profile: str = "flight") -> Path:
    path = SHIPPED / f"{task}.{profile}.yaml"
    if not path.is_file():
        raise InputError(
            f"no policy is shipped for task {task!r} in profile {profile!r}; the tasks are "
            f"{', '.join(TASKS)}, and the profiles flight and ideal"
        )
    return path


def _from_format_1(policy: Policy) -> Policy:
    """The policy with the law that it was trained through, and no gain on the newer entries."""
    task = policy.named_source.make(policy.airframe, policy.profile)
    policy = dataclasses.replace(policy, constants=format_1.constants(policy.task, task))
    names, known = policy.make_task().observation_names, len(policy.observation)
    if names[:known] != policy.observation:
        return policy
    layers, places = list(policy.layers), [known] * (len(names) - known)
    for index in {0, len(layers) - 1}:  # the layers that read the observation
        layers[index] = layers[index]._replace(gains=np.insert(layers[index].gains, places, 0, 1))
    return dataclasses.replace(policy, observation=names, layers=tuple(layers))


def _named_kind(policy: Policy, controller: ControllerLike) -> type[CustomController]:
    if policy.controller is None:
        raise InputError(
            "controller: this policy is a network; `uav-learning import` makes one of a controller"
        )
    kind = find_controller(controller)
    if kind.__name__ != policy.controller.rpartition(":")[2]:
        raise InputError(f"controller: the policy is {policy.controller}, not this {name_of(kind)}")
    return kind


def _check_fit(policy: Policy, task: Task) -> None:
    """Gains mean nothing with another observation or other actions."""
    setting = f"{policy.task} in the {policy.profile} profile"
    if policy.observation != task.observation_names:
        raise InputError(f"observation: {setting} has {', '.join(task.observation_names)}")
    if policy.actions != task.action_names:
        raise InputError(f"actions: {setting} has {', '.join(task.action_names)}")


def _hash(*parts: Any) -> str:
    # A number hashes alike whether it was typed as 1 or as 1.0.
    document = json.loads(json.dumps(to_document(parts)), parse_int=float)
    return hashlib.sha256(json.dumps(document, sort_keys=True).encode()).hexdigest()
