"""From a record to what is known of the vehicle, and advice on learning the rest."""

import dataclasses
import itertools
from typing import NamedTuple

import numpy as np

from uav_learning.control.network import Array
from uav_learning.identification.drag import LEAST_DRAG_EXPLAINED, checked_drag, travelling
from uav_learning.identification.fitting.grid import STEP_S, on_grid
from uav_learning.identification.fitting.solver import Check, Estimate, misfit
from uav_learning.identification.hover import hover_span
from uav_learning.identification.lead import fit_position_lead
from uav_learning.identification.model.priors import DRAG, MOTOR_LAG_S, QUADRATIC, THRUST
from uav_learning.identification.noise import fit_noise
from uav_learning.identification.record import AXES, Record
from uav_learning.identification.response import (
    Response,
    fit_response,
    is_too_slow,
    logged_rate_hz,
)
from uav_learning.vehicles.envelope import Range
from uav_learning.vehicles.rigid_body import GRAVITY_MPS2

# What the model leaves out, added to each interval: the scatter within one flight cannot show it.
MODEL_ERROR, HOVER_ERROR = 0.04, 0.008
REPORTED_ERROR = 0.08  # a report of the autopilot's target does not say just when it changed
MOST_CLIPPED = 0.5
LAG_ERROR_S = 0.002
DELAY_ERROR_S = 0.002
# An interval this narrow is telling, however small the value in it.
SMALL_LAG_S, SMALL_DRAG_PER_S, SMALL_LEAD_S = 0.012, 0.15, 0.03
SHORT_PIECE_S = 8.0
WIDEST_SHARE = 0.5  # a wider interval says no more than the default does

VAGUE = f"its interval is wider than ±{WIDEST_SHARE:.0%}"

MANOEUVRES = {
    DRAG: ("Drag", "With a position fix, fly to and fro at 4 m/s, reversing every 2 s"),
    THRUST: ("The thrust slope", "Climb and descend sharply for 10 s"),
    "roll": ("The roll response", "In calm air, flick the stick left and right for 15 s"),
    "pitch": ("The pitch response", "In calm air, flick the stick forward and back for 15 s"),
    "yaw": ("The yaw response", "Turn to and fro for 10 s, with a quarter of the stick"),
}


class Turn(NamedTuple):
    """One axis of the rate loop."""

    gain_per_s: Estimate  # angular acceleration for each unit of rate error, in hover
    delay_s: Estimate | None  # dead time, beyond the motors' lag
    damping_per_s: Estimate


@dataclasses.dataclass(frozen=True)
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
    doubts: dict[str, str]  # why a channel that was fitted is unknown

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
        return [*self.record.notes, *_advice(self)]


def identify(record: Record) -> Identification:
    """Raises `InputError` for a record that does not even tell the hover throttle."""
    grid = on_grid(record)
    response = fit_response(record, grid)
    hover = response.motion.estimates["hover_throttle"]
    span = hover_span(response.vehicle, response.free_flight)  # a mean outside it is in doubt
    whole_per_s, drag_check = checked_drag(response, band := travelling(grid))
    whole_per_s = _if_telling(whole_per_s and whole_per_s.widened(MODEL_ERROR))
    checks = {name: channel.check for name, channel in response.channels.items()}
    doubts = {name: _doubt(response, name) for name in checks}
    if drag_check:
        checks[DRAG] = drag_check
        doubts[DRAG] = misfit(response.motion, drag_check, LEAST_DRAG_EXPLAINED) or VAGUE
    lead_s = response.passed("yaw").get("yaw_lead_s")
    return Identification(
        record,
        grid.times_s,
        hover.widened(HOVER_ERROR, amount=hover.value - float(np.clip(hover.value, *span))),
        span,
        _if_telling(_thrust_slope_mps2(response)),
        _motor_lag_s(response),
        whole_per_s,
        *_drags(response, whole_per_s),
        {axis: turn for axis in AXES if (turn := _turn(response, axis))},
        lead_s and lead_s.at_least(0.0),
        _if_telling(fit_position_lead(record, grid, band), SMALL_LEAD_S),
        fit_noise(record, grid),
        checks,
        doubts,
    )


def _motor_lag_s(response: Response) -> Estimate | None:
    if not (lag_s := response.motor_lag_s):
        return None
    lag_s = lag_s.widened(_timing_error(response.vehicle.record), LAG_ERROR_S)
    return _if_telling(lag_s.at_least(MOTOR_LAG_S.least), SMALL_LAG_S)


def _drags(
    response: Response, whole_per_s: Estimate | None
) -> tuple[Estimate | None, Estimate | None, Estimate | None]:
    """Level, vertical and quadratic. Only a wide range of airspeeds sets the last apart."""
    motion = response.quadratic_motion
    level, vertical, quadratic = (
        motion.estimates[name].widened(MODEL_ERROR).at_least(0.0)
        for name in ("drag_per_s", "vertical_drag_per_s", QUADRATIC)
    )
    if whole_per_s and quadratic.low and _if_telling(quadratic) and not motion.implausible:
        return level, vertical, quadratic
    return whole_per_s, _if_telling(_vertical_drag_per_s(response), SMALL_DRAG_PER_S), None


def _vertical_drag_per_s(response: Response) -> Estimate | None:
    """A tilted vehicle feels it in level flight too, so it needs a position fix."""
    motion, has_fix = response.motion, response.vehicle.grid.navigating.mean() > 0.9
    if motion.implausible or not (has_fix and response.passed(THRUST)):
        return None
    return motion.estimates["vertical_drag_per_s"].widened(MODEL_ERROR).at_least(0.0)


def _thrust_slope_mps2(response: Response) -> Estimate | None:
    if not (estimates := response.passed(THRUST)):
        return None
    values = response.vehicle.assumed
    curve = response.vehicle.motors.curve(values)
    slope_mps2 = GRAVITY_MPS2 * curve.gain_at(values["hover_throttle"])
    return estimates["thrust_slope"].scaled(slope_mps2 / curve.slope).widened(MODEL_ERROR)


def _timing_error(record: Record) -> float:
    return REPORTED_ERROR if record.origin == "reported" else MODEL_ERROR


def _if_telling(estimate: Estimate | None, amount: float = 0.0) -> Estimate | None:
    return estimate if estimate and estimate.is_within(WIDEST_SHARE, amount) else None


def _turn(response: Response, axis: str) -> Turn | None:
    record, estimates = response.vehicle.record, response.passed(axis)
    if not (estimates and (gains := record.tuning.rate_gains)):
        return None
    gain = estimates[f"{axis}_authority_radps2"].scaled(gains.p[AXES.index(axis)])
    clipped = response.vehicle.motors.clipped_share(axis, response.vehicle.assumed)
    delay_s = estimates[f"{axis}_delay_s"].widened(amount=DELAY_ERROR_S)
    turn = Turn(
        gain.widened(_timing_error(record)).widened(clipped / 2),
        # A report of the target comes late itself, by a time that the log does not hold.
        None if record.origin == "reported" else delay_s.at_least(0.0),
        estimates[f"{axis}_damping_per_s"],
    )
    return turn if _if_telling(turn.gain_per_s) and clipped < MOST_CLIPPED else None


def _doubt(response: Response, name: str) -> str:
    """What to blame, if this channel gives no value."""
    if cause := response.channels[name].misfit:
        return cause
    vehicle = response.vehicle
    if name in AXES and vehicle.motors.clipped_share(name, vehicle.assumed) >= MOST_CLIPPED:
        return "the motors were at their limits, so fly it more gently"
    return VAGUE


def _advice(found: Identification) -> list[str]:
    record, advice, tried = found.record, [], [DRAG, THRUST]
    if is_too_slow(record):
        tried.remove(THRUST)
        advice.append(
            f"Setpoints or rates are logged at {logged_rate_hz(record):.0f} Hz, too slowly to show "
            "the motors. Use the autopilot's own log, with its default logging or faster."
        )
    elif not record.tuning.rate_gains:
        advice.append("The log's parameters hold no rate gains, so the rate loop is unknown.")
    else:
        tried += AXES
        if not found.motor_lag_s:
            advice.append("Motor lag is unknown: sharp flicks in roll and pitch show it best.")
    piece_s = found.used_s / (1 + np.count_nonzero(np.diff(found.times_s) > 2 * STEP_S))
    if piece_s < SHORT_PIECE_S:
        advice.append(
            f"Dropouts or landings cut the flight into pieces of about {piece_s:.0f} s, too short "
            "to show much. Against dropouts, use a faster SD card or link."
        )
    for name in itertools.filterfalse(found.known, tried):
        cause = found.doubts.get(name, "too little of it in this flight")
        advice.append(f"{MANOEUVRES[name][0]} is unknown ({cause}). {MANOEUVRES[name][1]}.")
    return advice
