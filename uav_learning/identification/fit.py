"""From a record to what is known of the vehicle."""

import dataclasses
from typing import NamedTuple

import numpy as np

from uav_learning.control.network import Array
from uav_learning.identification import allowances
from uav_learning.identification.advice import MANOEUVRES, NOT_FLOWN, advice
from uav_learning.identification.drag import judge_drag, travelling
from uav_learning.identification.fitting.grid import STEP_S, on_grid
from uav_learning.identification.fitting.solver import Check, Estimate
from uav_learning.identification.hover import hover_span
from uav_learning.identification.lead import fit_position_lead
from uav_learning.identification.model.priors import DRAG, QUADRATIC, THRUST
from uav_learning.identification.noise import fit_noise
from uav_learning.identification.record import AXES, Record
from uav_learning.identification.response import Response, fit_response
from uav_learning.vehicles.envelope import Range
from uav_learning.vehicles.rigid_body import GRAVITY_MPS2

MOST_CLIPPED = 0.5  # of an axis's torque; past this, a fit shows the mixer and not the vehicle


class Turn(NamedTuple):
    """One axis of the rate loop."""

    gain_per_s: Estimate  # angular acceleration for each unit of rate error, in hover
    delay_s: Estimate | None  # dead time, beyond the motors' lag
    damping_per_s: Estimate


@dataclasses.dataclass(frozen=True, kw_only=True)
class Identification:
    """None stands for what the log cannot tell."""

    record: Record
    times_s: Array  # of the flight that was used, and of the checks
    hover_throttle: Estimate
    hover_span: Range  # over the flight
    thrust_slope_mps2: Estimate | None  # for each unit of throttle, in hover
    motor_lag_s: Estimate | None
    whole_drag_per_s: Estimate | None  # at the speeds flown, with any quadratic part
    drag_per_s: Estimate | None
    vertical_drag_per_s: Estimate | None
    quadratic_drag_per_m: Estimate | None
    turns: dict[str, Turn]  # of the axes that are known
    yaw_lead_s: Estimate | None  # rotors that speed up kick the body round before their drag does
    position_lead_s: Estimate | None  # of the estimate's position over its velocity
    noise: dict[str, Estimate | None]
    checks: dict[str, Check]
    doubts: dict[str, str]  # the likely cause, should one of the checks have given no value

    @property
    def used_s(self) -> float:
        return len(self.times_s) * STEP_S

    @property
    def values(self) -> dict[str, Estimate | None]:
        """Everything that is reported, by name."""
        names = "hover_throttle", "thrust_slope_mps2", "motor_lag_s", "drag_per_s"
        values = {name: getattr(self, name) for name in (*names, "vertical_drag_per_s", QUADRATIC)}
        for name in ("gain_per_s", "delay_s"):
            values |= {f"{a}_{name}": getattr(self.turns.get(a), name, None) for a in AXES}
        leads = {"yaw_lead_s": self.yaw_lead_s, "position_lead_s": self.position_lead_s}
        return values | leads | self.noise

    def known(self, check: str) -> bool:
        """Whether the fit behind one of the `checks` gave a value."""
        others = {DRAG: self.drag_per_s, THRUST: self.thrust_slope_mps2}
        return check in self.turns or others.get(check) is not None

    @property
    def advice(self) -> list[str]:
        unknown = {n: self.doubts.get(n, NOT_FLOWN) for n in MANOEUVRES if not self.known(n)}
        return list(advice(self.record, self.times_s, bool(self.motor_lag_s), unknown))


def identify(record: Record) -> Identification:
    """Raises `InputError` for a record that does not even tell the hover throttle."""
    grid = on_grid(record)
    response, band = fit_response(record, grid), travelling(grid)
    drag = judge_drag(response, band)
    hover = allowances.HOVER_THROTTLE.added(response.motion.estimates["hover_throttle"])
    span = hover_span(response.vehicle, response.free_flight)
    checks = {name: channel.check for name, channel in response.channels.items()}
    doubts = {name: _doubt(response, name) for name in checks}
    if drag.check:
        checks[DRAG], doubts[DRAG] = drag.check, drag.misfit or allowances.TOO_WIDE
    lag_s, yaw_lead_s = response.motor_lag_s, response.passed("yaw").get("yaw_lead_s")
    return Identification(
        record=record,
        times_s=grid.times_s,
        # A mean that lies outside what each part of the flight shows is in doubt by as much.
        hover_throttle=hover.widened(amount=hover.value - float(np.clip(hover.value, *span))),
        hover_span=span,
        thrust_slope_mps2=_thrust_slope_mps2(response),
        motor_lag_s=lag_s and allowances.MOTOR_LAG.reported(_for_timing(lag_s, record)),
        whole_drag_per_s=drag.whole_per_s,
        drag_per_s=drag.level_per_s,
        vertical_drag_per_s=drag.vertical_per_s,
        quadratic_drag_per_m=drag.quadratic_per_m,
        turns={axis: turn for axis in AXES if (turn := _turn(response, axis))},
        yaw_lead_s=yaw_lead_s and yaw_lead_s.at_least(0.0),
        position_lead_s=fit_position_lead(record, grid, band) if band else None,
        noise=fit_noise(record, grid),
        checks=checks,
        doubts=doubts,
    )


def _thrust_slope_mps2(response: Response) -> Estimate | None:
    if not (estimates := response.passed(THRUST)):
        return None
    values, fitted = response.vehicle.assumed, estimates["thrust_exponent"]
    curve, hover = response.vehicle.motors.curve(values), values["hover_throttle"]
    slope_mps2 = GRAVITY_MPS2 * curve.exponent(hover) / hover
    return allowances.GAIN.reported(fitted.scaled(slope_mps2 / values["thrust_exponent"]))


def _for_timing(estimate: Estimate, record: Record) -> Estimate:
    return allowances.SHADOW_LOG.added(estimate) if record.origin == "reported" else estimate


def _turn(response: Response, axis: str) -> Turn | None:
    vehicle, estimates = response.vehicle, response.passed(axis)
    if not (estimates and (gains := vehicle.record.tuning.rate_gains)):
        return None
    clipped = vehicle.motors.clipped_share(axis, vehicle.assumed)
    fitted = estimates[f"{axis}_authority_radps2"].scaled(gains.p[AXES.index(axis)])
    gain_per_s = allowances.GAIN.reported(_for_timing(fitted, vehicle.record).widened(clipped / 2))
    if not gain_per_s or clipped >= MOST_CLIPPED:
        return None
    # A report of the setpoint comes late itself, by a time that the log does not hold.
    is_timed = vehicle.record.origin != "reported"
    delay_s = allowances.DELAY.added(estimates[f"{axis}_delay_s"]) if is_timed else None
    return Turn(gain_per_s, delay_s, estimates[f"{axis}_damping_per_s"])


def _doubt(response: Response, name: str) -> str:
    if cause := response.channels[name].misfit:
        return cause
    vehicle = response.vehicle
    if name in AXES and vehicle.motors.clipped_share(name, vehicle.assumed) >= MOST_CLIPPED:
        return "the motors were at their limits, so fly it more gently"
    return allowances.TOO_WIDE
