"""A failed test in words: which test, on which axis, and what to do."""

from collections import Counter
from typing import NamedTuple

from uav_learning.flight.summary import Summary
from uav_learning.tasks.task import Ending, is_crash

CHECK_THRUST = "check mass_kg and hover_throttle; the vehicle may have too little spare thrust"
CHECK_TASK = "keep the task's starts and goals inside the supervisor's default limits"
CHECK_AIRSPEED = "raise cruise_airspeed_mps, or lower the envelope's gust_mps"
TRY_AGAIN = "train again with more generations, or run `uav-learning diagnose`"
UNMEASURED = (
    "it observes its task's extra states, which no vehicle measures: leave `state.extra` out of "
    "observe, and train again"
)


class Reason(NamedTuple):
    finding: str
    advice: str
    suits_imported: bool = False  # whether the advice holds for what was not trained here

    def __str__(self) -> str:
        return f"{self.finding}: {self.advice}"


def _check_loop(command: str) -> str:
    keys = "motor_lag_s" if command == "thrust" else f"the {command} rate_gains, motor_lag_s"
    return f"check {keys} and the envelope's delay_s in the airframe file, and train again"


# By the commonest cause of unsafe flights. The second kind would trouble any pilot.
ADVICE = {
    "floor": f"{CHECK_THRUST}. Also {CHECK_TASK}",
    "ground_contact": CHECK_THRUST,
    "tilt": _check_loop("roll and pitch"),
    "tumbled": _check_loop("roll and pitch"),
    "roll_oscillation": _check_loop("roll"),
    "pitch_oscillation": _check_loop("pitch"),
}
ADVICE_FOR_ANY_PILOT = {
    "ceiling": CHECK_TASK,
    "wall": CHECK_TASK,
    "speed": CHECK_TASK,
    "low_airspeed": CHECK_AIRSPEED,
    "stalled": CHECK_AIRSPEED,
}


def for_imported(reason: Reason, is_controller: bool) -> Reason:
    """The same finding about what was not trained here, whose faults are more likely its own."""
    if reason.suits_imported:
        return reason
    own = "retune the controller" if is_controller else "train it further, and import it again"
    return Reason(reason.finding, own, suits_imported=True)


def untried(reason: Reason) -> Reason:
    """The same finding about commands that a policy was never trained on."""
    finding = f"on the largest commands that the node accepts, {reason.finding}"
    return Reason(finding, "train again, on those")


def too_few(episodes: int, needed: int) -> str:
    return f"it was tested on {episodes:,} flights, not {needed:,}: run `uav-learning certify`"


def too_short(mean_s: float, needed_s: float) -> Reason:
    return Reason(
        f"its flights last {mean_s:.2g} s on average, under {needed_s:g} s, which tests too little",
        "start further from the goal, or hold it for a while before finishing",
        suits_imported=True,
    )


def unsteady(corner: str) -> Reason:
    return Reason(f"its {corner} loop has no steady flight near the goal", TRY_AGAIN)


def unstable(corner: str, command: str, doubling_time_s: float) -> Reason:
    return Reason(
        f"its {corner} loop is unstable in {command}, where a disturbance doubles every "
        f"{doubling_time_s:.2g} s",
        _check_loop(command),
    )


def thin_margin(corner: str, command: str, margin: float, needed: float) -> Reason:
    return Reason(
        f"its {corner} loop has a stability margin of {margin:.2f} in {command}, under {needed:g}",
        _check_loop(command),
    )


def unheld(followed: str) -> Reason:
    return Reason(
        f"its {followed} is not held", "have the task observe and reward it, and train again"
    )


def loses_heading(followed: str, error_deg: float, allowed_deg: float) -> Reason:
    return Reason(
        f"its {followed} is not held: 1% of flights swing {error_deg:.0f}° or more in yaw, over "
        f"{allowed_deg:g}°",
        _check_loop("yaw"),
    )


def unsafe(flown: Summary, allowed: int) -> Reason:
    causes = Counter(flown.hand_backs)
    for reason, percent in flown.terminations.items():
        if is_crash(Ending[reason.upper()]):
            causes[reason] = round(percent / 100 * flown.episodes)
    cause = causes.most_common(1)[0][0]
    finding = (
        f"of {flown.episodes:,} flights, {flown.crashes:,} crashed and "
        f"{flown.unsafe - flown.crashes:,} would be handed back, where {allowed} may; the "
        f"commonest cause is {cause.replace('_', ' ')}"
    )
    if cause == "floor" and "landed" in flown.terminations:
        return Reason(finding, "a task that lands must set landing_gate_m", suits_imported=True)
    if cause in ADVICE_FOR_ANY_PILOT:
        return Reason(finding, ADVICE_FOR_ANY_PILOT[cause], suits_imported=True)
    return Reason(finding, ADVICE.get(cause, TRY_AGAIN))


def ends_far(error_m: float, allowed_m: float) -> Reason:
    return Reason(
        f"1% of flights end {error_m:.3g} m or more from the goal, over {allowed_m:g} m",
        f"check that the task rewards nearness, and {TRY_AGAIN}",
    )


def seldom_succeeds(flown: Summary, needed: float) -> str:
    return f"it succeeded in {flown.success_rate:.2%}, under {100 * needed:.4g}%"


def strays(flown: Summary, needed: float, allowed_m: float) -> Reason:
    return Reason(
        f"{seldom_succeeds(flown, needed)}, and over 1% of flights stray more than {allowed_m:g} m",
        TRY_AGAIN,
    )


def fails_in_calm(flown: Summary, needed: float, calm_rate: float) -> Reason:
    return Reason(
        f"{seldom_succeeds(flown, needed)}, and in {calm_rate:.2%} with no wind or wander to blame",
        TRY_AGAIN,
    )


def behind_expert(flown: Summary, needed: float, expert_rate: float) -> Reason:
    return Reason(
        f"{seldom_succeeds(flown, needed)} and under the hand-written expert's {expert_rate:.2%}",
        TRY_AGAIN,
    )
