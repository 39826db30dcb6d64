"""The keys of a policy file, to and from the fields of a `Policy`."""

import dataclasses
import math
from typing import Annotated, Any

import numpy as np

from uav_learning.control.law import CONTROL_PERIOD_S, ActionScaling, Profile
from uav_learning.control.laws import LAWS
from uav_learning.control.limits import Limits
from uav_learning.control.network import ACTIONS, ActivationName, Array, Layer
from uav_learning.errors import InputError, concerning
from uav_learning.files.schema import (
    FORMAT_VERSION,
    Between,
    checked,
    convert,
    read_document,
    to_document,
)
from uav_learning.files.text import PathLike, write_file
from uav_learning.files.yaml_text import format_yaml
from uav_learning.flight import format_1
from uav_learning.flight.summary import Summary, Verdict
from uav_learning.settings import Settings
from uav_learning.tasks.task import Demands
from uav_learning.vehicles.airframe import airframe_from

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


@dataclasses.dataclass(frozen=True)
class _Layer:
    gains: tuple[tuple[Weight, ...], ...]
    offsets: tuple[Weight, ...]
    activation: ActivationName = "clip"


@dataclasses.dataclass(frozen=True, kw_only=True)
class _PolicyFile:
    """The keys, in order. The last is a required list, so no shortened file can load.

    Format 1 has no `verdict`, `demands` or `law`.
    """

    task: str
    task_sha256: str | None = None
    controller: str | None = None
    controller_sha256: str | None = None
    profile: Profile
    passed: bool
    verdict: Verdict | None = None
    demands: Demands = dataclasses.field(default_factory=Demands)
    limits: Limits | None = None
    held_out: Summary | None
    training: Training | None
    airframe: dict[str, Any]
    control_period_s: float
    law: dict[str, Any] | None = None
    action_scaling: ActionScaling
    observation: tuple[str, ...]
    actions: tuple[str, ...]
    hidden_layers: tuple[_Layer, ...] = ()
    gains: dict[str, PerAction]
    offsets: PerAction


def write(path: PathLike, fields: dict[str, Any], passed: bool, overwrite: bool) -> None:
    *hidden, output = fields.pop("layers")
    inputs = _output_inputs(fields["observation"], [len(layer.offsets) for layer in hidden])
    file = _PolicyFile(
        passed=passed,
        control_period_s=CONTROL_PERIOD_S,
        law=fields.pop("constants"),
        hidden_layers=tuple(_Layer(_shortest(g), _shortest(o), name) for g, o, name in hidden),
        gains=dict(zip(inputs, _shortest(output.gains.T), strict=True)),
        offsets=_shortest(output.offsets),
        **fields,
    )
    write_file(path, format_yaml({"format_version": FORMAT_VERSION} | to_document(file)), overwrite)


def read(path: PathLike) -> dict[str, Any]:
    """Errors do not name the file: call this inside `concerning(path)`."""
    document = read_document(path)
    if "gains" not in document:
        raise InputError("gains: is missing, so this is not a policy file, or it is cut short")
    file: _PolicyFile = convert(_PolicyFile, document)
    if not math.isclose(file.control_period_s, CONTROL_PERIOD_S):
        raise InputError(f"control_period_s: policies run every {CONTROL_PERIOD_S} s")
    try:
        with concerning("airframe"):
            airframe = airframe_from(file.airframe)
    except InputError as error:
        raise InputError(f"{error}. After any edit, run `uav-learning certify`") from None
    if file.law is None:
        airframe = format_1.airframe(airframe)
    verdict = file.verdict
    if verdict and file.law is None:
        raise InputError("law: is missing")
    if verdict and file.passed == bool(verdict.reasons):  # `passed` was edited
        verdict = dataclasses.replace(verdict, seal="")
    made = {"airframe": airframe, "verdict": verdict, "layers": _layers(file)}
    made["constants"] = checked("law", LAWS[airframe.kind].constants_kind | None, file.law)
    used = ("passed", "control_period_s", "law", "hidden_layers", "gains", "offsets")
    return {key: value for key, value in vars(file).items() if key not in used} | made


def _layers(file: _PolicyFile) -> tuple[Layer, ...]:
    widths = [len(layer.offsets) for layer in file.hidden_layers]
    for layer, inputs in zip(file.hidden_layers, [len(file.observation), *widths], strict=False):
        if not layer.offsets or [len(row) for row in layer.gains] != [inputs] * len(layer.offsets):
            raise InputError(f"hidden_layers: expected a row of {inputs} gains for each offset")
    names = _output_inputs(file.observation, widths)
    # A network need not read the observation directly, and in format 1 none does.
    gains = dict.fromkeys(file.observation if widths else (), (0.0,) * ACTIONS) | file.gains
    if unmatched := sorted(set(names) ^ set(gains)):
        raise InputError(f"gains: needs one line for each input, but {unmatched[0]} differs")
    output = _Layer(tuple(zip(*(gains[name] for name in names), strict=True)), file.offsets)
    return tuple(
        Layer(np.array(each.gains, np.float32), np.array(each.offsets, np.float32), each.activation)
        for each in (*file.hidden_layers, output)
    )


def _output_inputs(observation: tuple[str, ...], widths: list[int]) -> list[str]:
    return [*observation, *(f"hidden_{unit}" for unit in range(widths[-1] if widths else 0))]


def _shortest(values: Array) -> Any:
    """Lists of the shortest decimals that read back as the same float32."""
    return (values.astype(np.float32).astype(str).astype(float) + 0.0).tolist()
