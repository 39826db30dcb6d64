"""Which nodes make up a flight, and their parameters. Launch files and `fly` both start from it."""

from typing import Any, NamedTuple

from uav_learning.errors import InputError
from uav_learning.flight.policy import shipped_policy


class NodeSpec(NamedTuple):
    name: str
    parameters: dict[str, Any]
    is_vital: bool = True  # whether the others are shut down when it exits

    @property
    def executable(self) -> str:
        return f"{self.name}_node"


def simulated_flight(
    policy: str = "",
    task: str = "",
    profile: str = "",
    route: str = "",
    limits: str = "",
    lockstep: bool = False,
    via_mavros: bool = False,
    mission: bool | None = None,
    **simulator: Any,
) -> list[NodeSpec]:
    """The simulator and a policy. With no policy file, the one shipped for the task flies."""
    policy = policy or str(shipped_policy(task or "hover", profile or "flight"))
    both = {"policy": policy, "task": task, "limits": limits, "use_sim_time": lockstep}
    mission = not (route or via_mavros) if mission is None else mission
    simulator |= {"profile": profile, "lockstep": lockstep, "mission": mission}
    if not via_mavros:
        return [
            NodeSpec("simulator", both | simulator),
            NodeSpec("policy", both | {"route": route}),
        ]
    airframe = simulator.get("airframe", "")
    return [
        NodeSpec("mavros_simulator", both | simulator),
        *real_flight(policy, task, route, limits, airframe=airframe, allow_unflown=True),
    ]


def real_flight(
    policy: str = "", task: str = "", route: str = "", limits: str = "", **bridge: Any
) -> list[NodeSpec]:
    """The bridge and a policy. Each outlives the other, so that a hand-back can finish."""
    if not policy:
        raise InputError("policy: give the path of a policy that was trained for this vehicle")
    both = {"policy": policy, "task": task, "limits": limits}
    return [
        NodeSpec("mavros_bridge", both | bridge, is_vital=False),
        NodeSpec("policy", both | {"route": route}, is_vital=False),
    ]
