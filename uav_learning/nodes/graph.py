"""Which nodes make up a flight, and their parameters. Launch files and `fly` both start from it."""

from typing import Annotated, Any, NamedTuple

from uav_learning.errors import InputError
from uav_learning.files.schema import Between
from uav_learning.flight.policy import load_policy, shipped_policy
from uav_learning.vehicles.airframe import load_airframe

SystemId = Annotated[int, Between(1, 255)]
BODY_FRAME = "base_link"


class NodeSpec(NamedTuple):
    name: str
    parameters: dict[str, Any]
    is_vital: bool = True  # whether the others are shut down when it exits

    @property
    def executable(self) -> str:
        return f"{self.name}_node"


class MavrosSpec(NamedTuple):
    """Each method takes the vehicle's namespace."""

    fcu_url: str
    autopilot: str
    system_id: int = 1

    def namespace(self, vehicle: str, version: str) -> str:
        """The one that puts its topics under `mavros/`. From 2.15 it adds that name itself."""
        is_nesting = tuple(map(int, version.split(".")[:2])) >= (2, 15)
        return vehicle if is_nesting else f"{vehicle}/mavros"

    def parameters(self, vehicle: str) -> dict[str, Any]:
        frame = body_frame(vehicle)
        return {"fcu_url": self.fcu_url, "tgt_system": self.system_id, "base_link_frame": frame}

    def remappings(self, vehicle: str) -> list[tuple[str, str]]:
        """Its raw MAVLink topics are absolute, so two vehicles with one id would share them."""
        topics = [f"/uas{self.system_id}/mavlink_{end}" for end in ("source", "sink")]
        return [(each, f"/{vehicle.strip('/')}{each}") for each in topics if vehicle.strip("/")]


def body_frame(namespace: str) -> str:
    return f"{namespace}/{BODY_FRAME}".strip("/").replace("//", "/")


def local_discovery(distribution: str) -> dict[str, str]:
    """The environment that keeps a node on this computer.

    What is set already tells nothing of the user's wish: sourcing ROS sets the range to SUBNET.
    """
    local = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", "ROS_STATIC_PEERS": ""}
    return local | {"ROS_LOCALHOST_ONLY": "1"} if distribution == "humble" else local


def simulated_flight(
    policy: str = "",
    task: str = "",
    profile: str = "",
    route: str = "",
    limits: str = "",
    lockstep: bool = False,
    via_mavros: bool = False,
    mission: bool | None = None,
    controller: str = "",
    **simulator: Any,
) -> list[NodeSpec]:
    """The simulator and a policy. With no policy file, the one shipped for the task flies."""
    usual = "trajectory" if route else "hover"
    policy = policy or str(shipped_policy(task or usual, profile or "flight"))
    both = {"policy": policy, "task": task, "limits": limits, "use_sim_time": lockstep}
    mission = not (route or via_mavros) if mission is None else mission
    simulator |= {"profile": profile, "lockstep": lockstep, "mission": mission}
    if not via_mavros:
        return [
            NodeSpec("simulator", both | simulator),
            NodeSpec(
                "policy", both | {"route": route, "controller": controller, "planned_home": True}
            ),
        ]
    bridge: dict[str, Any] = {"allow_unmeasured": True}
    return [
        NodeSpec("mavros_simulator", both | simulator),
        *real_flight(
            policy,
            task,
            route,
            limits,
            controller,
            planned_home=True,
            airframe=simulator.get("airframe", ""),
            **bridge,
        ),
    ]


def real_flight(
    policy: str = "",
    task: str = "",
    route: str = "",
    limits: str = "",
    controller: str = "",
    planned_home: bool = False,
    **bridge: Any,
) -> list[NodeSpec]:
    """The bridge, its guard and a policy. Each outlives the others, so a hand-back can finish."""
    both = {"policy": policy, "task": task, "limits": limits}
    nodes = [
        NodeSpec("mavros_bridge", both | bridge, is_vital=False),
        NodeSpec("guard", {}, is_vital=False),
    ]
    if bridge.get("calibrate"):
        if policy or route or not bridge.get("airframe"):
            raise InputError("calibrate: give airframe, and neither policy nor route")
        return nodes
    if not policy:
        raise InputError("policy: give the path of a policy that was trained for this vehicle")
    own = {"route": route, "controller": controller, "planned_home": planned_home}
    return [*nodes, NodeSpec("policy", both | own, is_vital=False)]


def flight_with_mavros(
    fcu_url: str = "", system_id: int = 1, **given: Any
) -> list[NodeSpec | MavrosSpec]:
    nodes = real_flight(**given)
    if given.get("calibrate"):
        airframe = load_airframe(given["airframe"])
    else:
        airframe = load_policy(given["policy"], given.get("task")).airframe
    return [*nodes, MavrosSpec(fcu_url, airframe.autopilot, system_id)] if fcu_url else [*nodes]
