"""Trains hover, with default settings, on random airframes given in the short form."""

import argparse
import math
import random

import uav_learning
from uav_learning.vehicles.airframe import airframe_from
from uav_learning.vehicles.multirotor import Multirotor


def random_airframe(rng: random.Random, mass_kg: float) -> Multirotor:
    thrust_to_weight = rng.uniform(1.8, 5.0)
    described = {
        "name": "random",
        "autopilot": rng.choice(["px4", "ardupilot"]),
        "mass_kg": mass_kg,
        # A Crazyflie has 0.04 m arms at 27 g, and an X500 has 0.25 m at 2 kg.
        "arm_length_m": 0.18 * mass_kg**0.42 * rng.uniform(0.75, 1.3),
    }
    full = airframe_from(described | {"rotor_max_thrust_n": thrust_to_weight * mass_kg * 9.81 / 4})
    assert isinstance(full, Multirotor)
    short = airframe_from(described | {"hover_throttle": full.hover_throttle})
    assert isinstance(short, Multirotor)
    return short


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=20)
    count, rng = parser.parse_args().count, random.Random(0)
    print("| Mass (kg) | Arm (m) | T/W | Autopilot | Success | Crashes | Error (m) | Passed |")
    print("|---" * 8 + "|")
    for index in range(count):
        frame = random_airframe(rng, 0.03 * math.pow(10.0 / 0.03, index / max(count - 1, 1)))
        result = uav_learning.train("hover", airframe=frame)
        held_out = result.held_out
        print(
            f"| {frame.mass_kg:.3g} | {frame.arm_length_m:.3f} | {frame.thrust_to_weight:.1f} "
            f"| {frame.autopilot} | {held_out.success_rate:.2%} | {held_out.crashes} "
            f"| {held_out.error_m.median:.3f} | {result.policy.passed} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
