"""Whether this policy may fly this vehicle. Each failure has a remedy."""

import dataclasses
import math
from collections.abc import Iterator

from uav_learning.autopilots.rules import Parameters
from uav_learning.flight.bridge.hover import HoverMeter
from uav_learning.flight.bridge.options import Options
from uav_learning.flight.bridge.telemetry import Telemetry
from uav_learning.flight.policy import Policy
from uav_learning.vehicles.airframe import Airframe
from uav_learning.vehicles.multirotor import Multirotor

HOVER_THRUST_RATIOS = (0.7, 1.4)


def verdict_problems(policy: Policy) -> Iterator[str]:
    if reasons := policy.reasons:
        yield f"the policy has not passed, as {'; and '.join(reasons)}"


def policy_problems(policy: Policy, options: Options) -> Iterator[str]:
    trained, vehicle = policy.airframe, options.vehicle
    yield from verdict_problems(policy)
    notes = {"name": "", "source": "", "estimated": ()}
    if dataclasses.replace(vehicle, **notes) != dataclasses.replace(trained, **notes):  # type: ignore[arg-type]
        yield (
            f"the policy is for the airframe {trained.name}, which differs from this vehicle's, "
            f"{vehicle.name}: train with this vehicle's airframe file"
        )
    looser = options.limits.looser_than(policy.flight_limits())
    if looser and isinstance(trained, Multirotor):
        yield (
            f"the policy was tested with a lower {' and '.join(looser)}: "
            "give this limits file to `uav-learning certify --limits`, or to train"
        )
    # The rate loop's speed is its gain over the inertia, and a guess can be several times out.
    # A fixed wing's is set by the air's damping, and its envelope covers the guess.
    is_guessed = isinstance(trained, Multirotor) and "inertia_kgm2" in trained.estimated
    if is_guessed and not options.allow_unmeasured:
        yield (
            "the vehicle's rate loop is unknown, as its file's inertia is only an estimate: fly "
            "the calibration flight, and train on the file that identify writes"
        )


def position_source_problems(airframe: Airframe, values: Parameters) -> Iterator[str]:
    """The other way round is safe: a policy for GPS was tested on the worse estimate."""
    if isinstance(airframe, Multirotor) and not airframe.gps and airframe.firmware.uses_gps(values):
        yield (
            "the policy was trained for motion capture, and the autopilot is not set up for it: "
            "put gps: true in the airframe file, and train again"
        )


def reduced_wind_mps(policy: Policy) -> float:
    """The wind that the policy passed for, if that is less than its airframe's envelope has."""
    return policy.envelope.wind_mps if policy.demands.wind_share < 1.0 else math.inf


def hover_problems(hover: HoverMeter, now_s: float) -> Iterator[str]:
    if (ratio := hover.ratio(now_s)) is None:
        yield "the hover thrust is not measured yet: let the autopilot hover for two seconds"
    elif hover.is_thrust_unreported(now_s):
        yield (
            "the autopilot reports zero thrust in ATTITUDE_TARGET, so the hover cannot be "
            "measured: hover in its position mode, or update its firmware"
        )
    elif not HOVER_THRUST_RATIOS[0] <= ratio <= HOVER_THRUST_RATIOS[1]:
        yield (
            f"hovering takes {ratio:.2f} times the thrust that the airframe file predicts: "
            "correct its mass_kg or hover_throttle, and train again"
        )


def wind_problems(heard: Telemetry, now_s: float, passed_wind_mps: float) -> Iterator[str]:
    if passed_wind_mps == math.inf:
        return
    wind_mps = heard.hover.wind_mps(now_s) if heard.hover else heard.wind_mps.median
    if wind_mps > passed_wind_mps:
        sign = "hover" if heard.hover else "airspeed"
        yield (
            f"the {sign} shows {wind_mps:.1f} m/s of wind, and the policy passed for "
            f"{passed_wind_mps:.1f}: wait for calmer air"
        )
