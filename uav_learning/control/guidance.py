"""How the controller turns commands into goals. Each kind of vehicle has a subclass."""

import abc
from typing import Any

from uav_learning.control.commands import Command
from uav_learning.control.law import ControlLaw, Goal
from uav_learning.control.limits import Limits
from uav_learning.vehicles.rigid_body import State


class Guidance(abc.ABC):
    """The goals of one engagement. Its clock starts at zero, with the first state."""

    def __init__(self, law: ControlLaw, limits: Limits) -> None:
        self.law, self.limits = law, limits
        self.notice = ""  # what it has had to refuse of a command that it took, and why

    @abc.abstractmethod
    def prepare(self, command: Command) -> Any:
        """What `follow` takes; or an `InputError`, if the vehicle cannot fly the command.

        All work that grows with the command belongs here. It changes nothing, so it may run in
        another thread.
        """

    @abc.abstractmethod
    def follow(self, prepared: Any, time_s: float, stamp_s: float | None) -> None:
        """Take a command that came at `time_s`. Any stamp that it bore is on the same clock."""

    @abc.abstractmethod
    def goal(self, state: State, time_s: float) -> Goal:
        """Until the first command, it holds."""

    def plan(self) -> None:  # noqa: B027 (few have any)
        """Do now whatever work would delay the next `goal`."""

    @property
    def is_landing(self) -> bool:
        """Whether a landing has reached its gate, so that an autopilot can do the rest."""
        return False

    @property
    def is_finished(self) -> bool:
        """Whether the goal has reached the end of its command."""
        return False
