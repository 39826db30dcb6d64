"""What is believed of a multirotor before its flight is seen, for each equation that is fitted."""

from uav_learning.identification.fitting.grid import Grid
from uav_learning.identification.fitting.solver import Prior
from uav_learning.identification.record import AXES, Record

DRAG, THRUST = "drag", "thrust"  # with the three axes, the names of the equations
QUADRATIC, QUADRATIC_PER_M = "quadratic_drag_per_m", Prior(0.01, 0.05)
MOTOR_LAG_S = Prior(0.04, 0.8, is_ratio=True, least=0.002)  # the least that a file takes
USUAL_GAINS_PER_S = (25.0, 25.0, 5.0)  # of a tuned rate loop, in roll, pitch and yaw
# The dead time between a recorded setpoint and the measured answer.
DELAYS_S = {
    "onboard": Prior(0.005, 0.008, least=0.0),
    "sent": Prior(0.03, 0.04, least=0.0),
    "reported": Prior(0.0, 0.03),  # the answer can reach the log before the report does
}


def wind_names(grid: Grid) -> list[tuple[str, str]]:
    return [(f"wind_{n}_east_mps", f"wind_{n}_north_mps") for n in range(grid.flights[-1] + 1)]


def priors_for(record: Record, grid: Grid) -> dict[str, dict[str, Prior]]:
    delay = DELAYS_S[record.origin]
    thrust = {
        "thrust_exponent": Prior(1.4, 0.3, is_ratio=True),  # 2 for an ideal rotor with no idle
        "idle_speed": Prior(0.1, 0.1),
        # Without an accelerometer, thrust is seen through a velocity of unknown age.
        "thrust_delay_s": delay if record.specific_force_mps2 else Prior(delay.centre, 0.05),
    }
    drag = {
        "hover_throttle": Prior(float(grid.setpoint[:, 3].mean()), 0.3, is_ratio=True),
        # The share of thrust that is lost in each standard deviation of time, and of its square.
        "sag": Prior(0.0, 0.04),
        "sag_bend": Prior(0.0, 0.01),
        "drag_per_s": Prior(0.2, 1.0),
        "vertical_drag_per_s": Prior(0.4, 0.6),
        # The rest are faults of the measurement, which would otherwise pass for drag.
        "tilt_bias_x": Prior(0.0, 0.05),
        "tilt_bias_y": Prior(0.0, 0.05),
        "tilt_error": Prior(0.0, 0.03),  # the share of a tilt that the estimate misses
        "sensor_height_m": Prior(0.0, 0.05),  # above the centre of mass
        "velocity_delay_s": Prior(0.0, 0.003 if record.specific_force_mps2 else 0.05),
    }
    winds = {name: Prior(0.0, 5.0) for pair in wind_names(grid) for name in pair}
    priors = {DRAG: drag | winds | thrust, THRUST: thrust}
    p_gains = (record.tuning.rate_gains or record.firmware.default_gains).p
    for axis, p_gain, gain_per_s in zip(AXES, p_gains, USUAL_GAINS_PER_S, strict=True):
        priors[axis] = {
            f"{axis}_authority_radps2": Prior(gain_per_s / p_gain, 1.0, is_ratio=True),
            f"{axis}_delay_s": delay,
            f"{axis}_damping_per_s": Prior(0.0, 1.5),
        }
    # Air that crosses the rotors tips them back, in rad/s² for each m/s.
    priors["roll"]["roll_flapping"] = priors["pitch"]["pitch_flapping"] = Prior(0.0, 3.0)
    # Rotors that speed up kick the body round before their drag does.
    priors["yaw"]["yaw_lead_s"] = Prior(0.05, 0.12)
    return priors
