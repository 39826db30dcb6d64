"""What the bridge flies once engaged: a policy, or the calibration flight."""

import abc
from collections.abc import Iterator

from uav_learning.autopilots.rules import Parameters
from uav_learning.flight.bridge.mavros import Setpoint
from uav_learning.flight.bridge.telemetry import Telemetry


class Program(abc.ABC):
    sends_rates: bool
    engages_by_switch: bool  # as well as by the `engage` service
    is_finished = False

    def __init__(self, heard: Telemetry) -> None:
        self.heard = heard

    @abc.abstractmethod
    def parameter_problems(self, values: Parameters) -> list[str]: ...

    @abc.abstractmethod
    def fixed_problems(self) -> Iterator[str]:
        """Reasons not to engage that are known without a vehicle."""

    @abc.abstractmethod
    def problems(self, now_s: float) -> Iterator[str]:
        """Reasons not to engage now."""

    @abc.abstractmethod
    def begin(self, now_s: float) -> str:
        """Start from where the vehicle is, and return the event to log."""

    @abc.abstractmethod
    def fault(self, now_s: float) -> str | None:
        """A reason to hand back."""

    def setpoint(self, now_s: float) -> Setpoint | None:
        """What to send on this tick."""
        return None

    @abc.abstractmethod
    def parting_setpoint(self, now_s: float) -> Setpoint:
        """What keeps the vehicle safe during a hand-back."""
