"""Files that the first release wrote, and what it flew with them. Neither is ever regenerated."""

import json
from pathlib import Path

import numpy as np
import pytest

from uav_learning import evaluate, load_policy
from uav_learning.engine.keys import episode_keys
from uav_learning.engine.pilots import network_pilot
from uav_learning.engine.rollouts import Rollouts

HERE = Path(__file__).parent
ORBIT = f"{HERE.parent}/examples/orbit.py:Orbit"
FLIGHTS = json.loads((HERE / "data" / "format_1_flights.json").read_text())


def released(name):
    return load_policy(HERE / "format_1" / name, ORBIT if name.startswith("orbit") else None)


# The first release flew ArduCopter through a loop that was not that firmware's.
@pytest.mark.parametrize("name", [name for name in FLIGHTS if "arducopter" not in name])
def test_a_released_policy_flies_the_same_path(name):
    policy = released(name)
    film = Rollouts(policy.make_task(), network_pilot(policy.shape)).record(
        policy.weights, episode_keys(7, np.arange(2))
    )
    for key, flown in (("positions_m", film.state.position_m), ("actions", film.action)):
        np.testing.assert_allclose(np.array(flown)[:, :151:30].T, FLIGHTS[name][key], atol=5e-3)


@pytest.mark.parametrize("name", FLIGHTS)
def test_a_released_policy_earns_its_recorded_return(name):
    policy = released(name)
    assert evaluate(policy, 2000).mean_return == pytest.approx(
        policy.held_out.mean_return, rel=0.01
    )
