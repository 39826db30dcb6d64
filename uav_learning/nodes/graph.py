"""Which nodes make up a flight, and their parameters. Launch files and `fly` both start from it."""

from typing import Any, NamedTuple

from uav_learning.flight.policy import shipped_policy


class NodeSpec(NamedTuple):
    name: str
    parameters: dict[str, Any]

    @property
    def executable(self) -> str:
        return f"{self.name}_node"


def simulated_flight(
    policy: str = "",
    task: str = "",
    profile: str = "",
    route: str = "",
    lockstep: bool = False,
    **simulator: Any,
) -> list[NodeSpec]:
    """The simulator and a policy. With no policy file, the one shipped for the task flies."""
    policy = policy or str(shipped_policy(task or "hover", profile or "flight"))
    both = {"policy": policy, "task": task, "use_sim_time": lockstep}
    simulator |= {"profile": profile, "lockstep": lockstep, "mission": not route}
    return [NodeSpec("simulator", both | simulator), NodeSpec("policy", both | {"route": route})]
