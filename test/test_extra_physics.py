"""A task's own states and forces, against what mechanics says of a load on a cable."""

import dataclasses
import math
from pathlib import Path

import numpy as np
import pytest

from uav_learning import InputError, load_policy, record
from uav_learning.flight.policy import shipped_policy
from uav_learning.maths import UP, ZERO, Draws, Vec3
from uav_learning.simulation.plants import plant_for
from uav_learning.tasks import State
from uav_learning.tasks.catalogue import find_task
from uav_learning.tasks.fingerprint import fingerprint, observes_extra
from uav_learning.vehicles.rigid_body import GRAVITY_MPS2, Wrench

EXAMPLE = Path(__file__).parents[1] / "examples/slung_load.py"
SOURCE = find_task(f"{EXAMPLE}:SlungLoad")
LOAD_SHARE = 0.15


def edited(folder, old, new):
    assert old in EXAMPLE.read_text()
    (folder / "task.py").write_text(EXAMPLE.read_text().replace(old, new))
    return find_task(f"{folder}/task.py:SlungLoad").make()


def test_the_load_swings_at_the_period_of_a_pendulum_on_a_free_pivot():
    task = SOURCE.make()
    plant, length_m = plant_for(task), task.resting_extra.offset_m.norm()
    load = task.resting_extra._replace(offset_m=Vec3(math.sin(0.1), 0.0, -math.cos(0.1)) * length_m)
    state = plant.start(State(UP * 5.0, extra=load), Draws.seeded(0))
    carrying, swing_m = Wrench(task.airframe.weight_n * (1.0 + LOAD_SHARE), ZERO), []
    for _ in range(400):
        state = plant.follow(state, carrying, Draws.seeded(0))
        swing_m.append(state.body.extra.offset_m.x)
    crossings_s = np.flatnonzero(np.diff(np.sign(swing_m))) * 0.02
    expected_s = math.tau * math.sqrt(length_m / (GRAVITY_MPS2 * (1.0 + LOAD_SHARE)))
    assert 2.0 * np.diff(crossings_s).mean() == pytest.approx(expected_s, rel=0.015)
    assert abs(state.body.velocity_mps.z) < 0.05


def test_a_hover_policy_carries_the_load_in_the_engine():
    assert len(EXAMPLE.read_text().splitlines()) < 80
    policy = dataclasses.replace(load_policy(shipped_policy("hover")), source=SOURCE)
    flights = record(policy, episodes=16)
    lengths_m = np.linalg.norm(flights["extra_offset_m"], axis=-1)
    assert np.nanmedian(lengths_m) == pytest.approx(1.011, abs=0.003)
    assert "reward_calm_load" in flights


def test_physics_is_sealed_and_checked(tmp_path):
    task = SOURCE.make()
    assert fingerprint(edited(tmp_path, "DRAG_PER_S = 0.05", "DRAG_PER_S = 0.1")) != fingerprint(
        task
    )
    with pytest.raises(InputError, match="physics must give a Coupling"):
        edited(tmp_path, "return Coupling(load,", "return Coupling(load.offset_m,")
    peeking = "    def observe(self, state, goal):\n        return {'load_m': state.extra[0]}\n\n"
    assert observes_extra(edited(tmp_path, "    def physics(", peeking + "    def physics("))
    assert not observes_extra(task)
