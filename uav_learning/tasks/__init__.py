"""One file a task: its start, goal, reward and ending."""

from uav_learning.control.custom import CustomController
from uav_learning.control.law import Action, Goal
from uav_learning.control.observation import Observation
from uav_learning.tasks.fixed_wing import FixedWingTask
from uav_learning.tasks.multirotor import MultirotorTask
from uav_learning.tasks.task import Ending, Moment, Task
from uav_learning.vehicles.extra_physics import Coupling
from uav_learning.vehicles.rigid_body import State, Wrench

__all__ = [
    "Action",
    "Coupling",
    "CustomController",
    "Ending",
    "FixedWingTask",
    "Goal",
    "Moment",
    "MultirotorTask",
    "Observation",
    "State",
    "Task",
    "Wrench",
]
