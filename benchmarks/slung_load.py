"""How quickly a policy damps a slung load, beside a hover policy that has never carried one.

python benchmarks/slung_load.py
"""

import argparse
import dataclasses
from pathlib import Path

import numpy as np

from uav_learning import Policy, record, train
from uav_learning.vehicles.rigid_body import GRAVITY_MPS2

TASK = f"{Path(__file__).parents[1]}/examples/slung_load.py:SlungLoad"
FITTED_S = 4.0  # after this, gusts keep up most of what swing is left


def swing(policy: Policy, episodes: int = 1000) -> tuple[float, float]:
    """The rate at which the swing's amplitude decays, per second, and its RMS angle at the end."""
    flights = record(policy, episodes, seed=2)
    offset_m, time_s = flights["extra_offset_m"], flights["time_s"]
    slip_mps = flights["extra_velocity_mps"] - flights["velocity_mps"]
    length_m = np.linalg.norm(offset_m, axis=-1)
    energy = GRAVITY_MPS2 * (length_m + offset_m[..., 2]) + 0.5 * (slip_mps**2).sum(axis=-1)
    amplitude, is_early = np.sqrt(np.nanmedian(energy, axis=0)), time_s <= FITTED_S
    decay_per_s = -np.polyfit(time_s[is_early], np.log(amplitude[is_early]), 1)[0]
    late_rad = np.arccos(-offset_m[..., 2] / length_m)[:, time_s >= 8.0]
    return decay_per_s, np.degrees(np.sqrt(np.nanmean(late_rad**2)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    seed = parser.parse_args().seed
    trained = train(TASK, seed=seed).policy
    hover = train("hover", trained.airframe, seed=seed).policy
    laden = dataclasses.replace(hover, source=trained.source)
    for name, policy in (("slung load", trained), ("hover", laden)):
        print("{}: decays at {:.2f}/s, to {:.1f}° RMS".format(name, *swing(policy)))
