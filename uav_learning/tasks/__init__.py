"""One file a task: start, observation, reward, ending and expert."""

from uav_learning.tasks.fixed_wing import FixedWingTask
from uav_learning.tasks.multirotor import MultirotorTask
from uav_learning.tasks.task import Action, Ending, Goal, Moment, Observation, Task
from uav_learning.vehicles.rigid_body import State

__all__ = [
    "Action",
    "Ending",
    "FixedWingTask",
    "Goal",
    "Moment",
    "MultirotorTask",
    "Observation",
    "State",
    "Task",
]
