"""The numbers that a search moves, and the policy weights that they stand for."""

from collections.abc import Collection, Iterator

import numpy as np

from uav_learning.control.network import ACTIONS, Array, Shape
from uav_learning.control.observation import OFFSET, Mover, Observation, Tie, flattened
from uav_learning.maths import Vec3
from uav_learning.settings import Settings
from uav_learning.tasks.task import Task


class SearchSpace:
    """Zero stands for a policy whose action is zero, which holds equilibrium.

    Gains act on the observation's departure from equilibrium, so moving one never moves the trim.
    """

    def __init__(self, task: Task, settings: Settings, mover: Mover = "search") -> None:
        self.shape = Shape(len(task.observation_names))
        self.resting = task.law.resting_vector
        entries = [e for e in _entries(task) if mover in task.declaration(*e).movers]
        ties = [tie for entry in entries for tie in task.ties(*entry)]
        resting = task.law.resting_observation
        # For each observed number, whether a network may read it.
        heard = {e[0] for e in entries if task.ties(*e) and not task.declaration(*e).is_quick}
        self.is_heard = _for_each_number(heard, resting)
        far = {e[0] for e in entries if task.declaration(*e).is_far_reaching}
        self.is_far_reaching = _for_each_number(far, resting)
        if settings.gains == "all":
            numbers = flattened({name: resting.get(name, 1.0) for name, _ in entries})
            ties = _every_gain(task, ties, numbers)
        self._matrices = np.array([_matrix(task, tie) for tie in ties])
        # For each number, the sign that it must have if that is known, and otherwise zero.
        self.signs = np.zeros(self.size)
        for tie, sign in _signed_ties(task):
            if tie in ties:
                self.signs[ties.index(tie)] = sign

    @property
    def size(self) -> int:
        return len(self._matrices)

    def weights(self, points: Array) -> Array:
        """The flat weights for one point, or for a row of points."""
        weights = points @ self._matrices.reshape(self.size, -1)
        for row in np.atleast_2d(weights):
            first = self.shape.unpack(row)[0]
            first.offsets[:] -= first.gains @ self.resting
        return weights.astype(np.float32)

    def effects(self, observations: Array) -> Array:
        """What each number adds to the actions: by observation, action and number."""
        layers = (self.shape.unpack(weights)[0] for weights in self.weights(np.eye(self.size)))
        return np.stack([observations @ each.gains.T + each.offsets for each in layers], axis=-1)


def _entries(task: Task) -> list[tuple[str, bool]]:
    """Each name in the observation, and whether it is a vector's."""
    values = {**task.law.resting_observation, OFFSET: 1.0}
    return [(name, isinstance(value, Vec3)) for name, value in values.items()]


def _for_each_number(names: Collection[str], observation: Observation) -> Array:
    """Whether each observed number belongs to one of these entries."""
    return np.array([name in names for name, value in observation.items() for _ in np.ravel(value)])


def _signed_ties(task: Task) -> Iterator[tuple[Tie, int]]:
    for name, is_vector in _entries(task):
        declared = task.declaration(name, is_vector)
        yield from zip(declared.ties(name), declared.signs, strict=False)


def _every_gain(task: Task, ties: list[Tie], numbers: Collection[str]) -> list[Tie]:
    """Each gain by itself, at the scale that the ties give its entry."""
    scales = {entry: abs(weight) for tie in ties for (_, entry), weight in tie.items()}
    return [
        {(action, entry): scales.get(entry, 0.1)}
        for action in task.action_names
        for entry in numbers
    ]


def _matrix(task: Task, tie: Tie) -> Array:
    columns = (*task.observation_names, OFFSET)
    matrix = np.zeros((ACTIONS, len(columns)))
    for (action, entry), weight in tie.items():
        if entry in columns:  # a task may leave out an entry that its family ties to
            matrix[task.action_names.index(action), columns.index(entry)] = weight
    return matrix
