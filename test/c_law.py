"""Builds an exported control law, and replays a flight through it and through Python's."""

import ctypes
import subprocess

import numpy as np

from uav_learning import export_policy
from uav_learning.control.law import CONTROL_PERIOD_S
from uav_learning.engine.keys import episode_keys
from uav_learning.engine.pilots import network_pilot
from uav_learning.engine.rollouts import Rollouts
from uav_learning.tracing.trees import leaves, map_leaves

STRICT = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Wshadow", "-Wdouble-promotion", "-Werror"]
# The structs hold only floats, in the order of Python's tuples.
REPLAY = """
#include "law.h"
struct input { law_state state; law_goal goal; };
int replay(const struct input *inputs, law_command *commands, int steps, int times, float period_s)
{
    law_memory memory;
    int answered = 0;
    while (times--) {
        law_start(&memory, &inputs[0].state);
        for (int i = 0; i < steps; ++i) {
            const float dt_s = i ? period_s : 0.0f;
            answered += law_step(&memory, &inputs[i].state, &inputs[i].goal, dt_s, commands + i);
        }
    }
    return answered;
}
"""


def recorded_flight(policy, seed=0):
    """The state and the goal at each step of an episode."""
    rollouts = Rollouts(policy.make_task(), network_pilot(policy.shape))
    film = rollouts.record(policy.weights, episode_keys(seed, 0))
    seen = film.state._replace(extra=()), film.goal
    return [map_leaves(lambda x, i=i: float(x[i, 0]), seen) for i in range(len(film.reward))]


def python_commands(policy, law, flight):
    memory, steps = law.first_memory(flight[0][0]), []
    for state, goal in flight:
        dt_s = CONTROL_PERIOD_S if steps else 0.0
        steps.append(law.step(memory, state, law.within_reach(goal, state), dt_s, policy.decide))
        memory = steps[-1].memory
    return [(s.action, s.wrench, s.setpoint if law.profile == "flight" else ()) for s in steps]


def rows(trees):
    return np.array([leaves(tree) for tree in trees])


def built(policy, folder):
    """A function from rows of inputs, and a command's size, to commands and how many were given."""
    export_policy(policy, folder / "law.c")
    (folder / "replay.c").write_text(REPLAY)
    command = ["cc", *STRICT, "-O2", "-shared", "-fPIC", "law.c", "replay.c", "-lm", "-o", "law.so"]
    subprocess.run(command, cwd=folder, check=True)
    library = ctypes.CDLL(str(folder / "law.so"))

    def replay(inputs, size, times=1, period_s=CONTROL_PERIOD_S):
        inputs, commands = inputs.astype(np.float32), np.zeros((len(inputs), size), np.float32)
        timing = len(inputs), times, ctypes.c_float(period_s)
        return commands, library.replay(inputs.ctypes, commands.ctypes, *timing)

    return replay


def assert_same_commands(policy, flight, folder):
    expected = rows(python_commands(policy, policy.make_task().law, flight))
    commands, answered = built(policy, folder)(rows(flight), expected.shape[1])
    assert answered == len(flight) > 100
    np.testing.assert_allclose(commands, expected, rtol=0, atol=1e-4)
