"""What gradients lower: the task's own reward, with smooth stand-ins for what has no slope."""

from typing import NamedTuple

from uav_learning.control.law import CONTROL_PERIOD_S, Action
from uav_learning.engine.gradients import Objective
from uav_learning.flight.oscillation import SWING_RADPS, SWINGS, SWINGS_S, Oscillation
from uav_learning.maths import ZERO, Vec3, maximum, sqrt, where
from uav_learning.simulation.episode import Episode
from uav_learning.simulation.watch import PRACTICE_SHARE, Watch
from uav_learning.tasks.task import Ending, Moment, is_crash, is_finish

# For each step, in the task's best step rewards. The price of `restlessness` is found in training.
PRICES = {
    "reward": 1.0,
    "error": 5.0,
    "astray": 1.5,
    "heading": 1.0,
    "saturation": 0.3,
    "crash": 1.0,
    "strain": 3.0,
    "swinging": 0.3,
}
# Of the law's `near_m`. An error's cost is a cone, rounded at its tip, that levels off far out,
# so that the task's reward alone decides how hard to rush for a far goal.
ROUNDED_SHARE, LEVELLING_SHARE = 0.01, 0.25
TURNED_SHARE = 0.6  # of the time limit, by when the heading should be held
SETTLED_S = 2.0
FREE_SWINGS = SWINGS - 3  # a tight curve makes this many
JOLT_RADPS2 = 10.0
RINGING_JOLTS, RINGING_SHARE = 1.5, 0.3  # past this many, it costs something with no swing at all


class Past(NamedTuple):
    """What the costs remember of an episode."""

    first_error: float = 0.0  # over `near_m`
    rates_radps: Vec3 = ZERO
    oscillation: Oscillation = Oscillation()


def costs(
    episode: Episode, past: Past, moment: Moment, ending: Ending, unclipped: Action
) -> tuple[Past, dict[str, float]]:
    task, law, state = episode.task, episode.law, moment.state
    finishing = task.finishing_reward(moment) / task.best_step_reward
    # The terms keep their slope where the reward stops at zero.
    reward = sum(episode.reward_terms(moment).values()) / task.best_step_reward
    error = sqrt((law.error_m(state, moment.goal) / law.near_m) ** 2 + ROUNDED_SHARE**2)
    first_error = where(past.first_error > 0.0, past.first_error, error)
    is_turned = moment.time_s > TURNED_SHARE * task.duration_s
    swing_radps = PRACTICE_SHARE * SWING_RADPS
    oscillation, _ = past.oscillation.after(moment.time_s, state.rates_radps, swing_radps)
    restlessness = law.restlessness(moment.action, moment.previous_action)
    is_flight = float(task.profile == "flight")  # `ideal` has no supervisor, and no heading
    return Past(first_error, state.rates_radps, oscillation), {
        "reward": -reward - where(is_finish(ending), finishing, 0.0),
        "error": LEVELLING_SHARE * error / (LEVELLING_SHARE + error),
        # Without this, gains that act near the goal would replace those that act far from it.
        "astray": maximum(error - maximum(first_error, 1.0), 0.0),
        "heading": is_flight * where(is_turned, law.errors(state, moment.goal).z ** 2, 0.0),
        # A clipped action has no slope, so nothing else would bring it back.
        "saturation": sum(maximum(abs(value) - 1.0, 0.0) ** 2 for value in unclipped),
        # What a finish would have paid leads towards one, as from a hard landing to a soft one.
        "crash": where(is_crash(ending), -finishing, 0.0),
        "strain": Watch(task).strain(state),
        "swinging": is_flight * _swinging(oscillation, past.rates_radps, moment),
        "restlessness": where(moment.time_s > SETTLED_S, restlessness, 0.0),
    }


def _swinging(oscillation: Oscillation, before_radps: Vec3, moment: Moment) -> float:
    """Angular acceleration, at a price that rises as the supervisor's count of swings fills."""
    jolts = (moment.state.rates_radps - before_radps) / (CONTROL_PERIOD_S * JOLT_RADPS2)
    total = 0.0
    for swings, jolt in zip(oscillation, jolts[:2], strict=True):
        count = sum(moment.time_s - each < SWINGS_S for each in swings.times_s)
        total += (maximum(count - FREE_SWINGS, 0.0) * jolt) ** 2
        total += RINGING_SHARE * maximum(abs(jolt) - RINGING_JOLTS, 0.0) ** 2
    return total


OBJECTIVE = Objective(Past(), costs)
