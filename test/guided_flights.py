"""A controller, a simulated vehicle and the supervisor, joined by plain calls."""

import numpy as np

from uav_learning import load_policy
from uav_learning.control.commands import Trajectory
from uav_learning.flight.controller import Controller
from uav_learning.flight.policy import shipped_policy
from uav_learning.flight.supervisor import Supervisor
from uav_learning.maths import Vec3
from uav_learning.simulation.simulator import Simulator, steady_conditions
from uav_learning.vehicles.rigid_body import State

TRAJECTORY = load_policy(shipped_policy("trajectory"))


class Flight:
    """It starts at rest, and fails the test if it is handed back."""

    def __init__(self, start_m=(0, 0, 5), policy=TRAJECTORY, limits=None, wind_mps=0.0, seed=0):
        steady = steady_conditions(policy.airframe.envelope, wind_mps, wind_mps / 5, 0.03)
        self.simulator = Simulator(policy.make_task(), seed, 0.02, *steady)
        self.simulator.place(State(Vec3(*map(float, start_m))))
        self.controller = Controller(policy, limits=limits)
        self.supervisor = Supervisor(policy.airframe, self.controller.limits)
        self.times_s, self.states, self.goals = [], [], []
        self.fly(0.1)

    @property
    def now_s(self):
        """The stamp of the last state."""
        return self.times_s[-1]

    def fly(self, seconds, command=None, stamp_s=None):
        if command:
            self.controller.command(command, stamp_s)
        simulator = self.simulator
        for _ in range(round(seconds * 50)):
            time_s = 1000.0 + simulator.time_s
            self.supervisor.observe(time_s, simulator.measured)
            assert self.supervisor.state_fault(time_s) is None
            simulator.command(self.controller.update(time_s, simulator.measured))
            self.times_s.append(time_s)
            self.states.append(simulator.truth)
            self.goals.append(self.controller.goal)
            simulator.step()
        return self

    def flown(self, field="position_m"):
        return np.array([getattr(state, field) for state in self.states])

    def asked(self, field="position_m"):
        return np.array([getattr(goal, field) for goal in self.goals])


def circle(times_s, radius_m=2.0, radps=1.0, centre_m=(-2.0, 0.0, 5.0)):
    angles_rad = radps * np.asarray(times_s)
    around = np.stack([np.cos(angles_rad), np.sin(angles_rad), 0.0 * angles_rad], axis=-1)
    return centre_m + radius_m * around


def timed(curve, first_s, last_s, step_s=0.1):
    """The part of a curve between two times, with its own clock starting at the first."""
    times_s = np.arange(first_s, last_s + step_s / 2, step_s)
    return Trajectory(times_s - first_s, curve(times_s))
