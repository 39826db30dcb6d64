"""Improving a search's policy by descent, with exact gradients through the simulator."""

import copy
from typing import Any

import numpy as np

from uav_learning.control.network import Array, Hidden, Layer, Shape, pack, with_hidden
from uav_learning.engine.gradients import Gradients
from uav_learning.engine.pilots import network_pilot
from uav_learning.engine.rollouts import Rollouts
from uav_learning.learning.coordinates import LinearCoordinates, NeuralCoordinates
from uav_learning.learning.descent import Adam, capped_mean
from uav_learning.learning.hazards import Hazards
from uav_learning.learning.objective import OBJECTIVE, PRICES
from uav_learning.learning.robustness import FarGains, SmoothMargins
from uav_learning.learning.search import HARD_RETURN_SHARE, Generation, Search
from uav_learning.learning.space import SearchSpace

# These were set by trial on the shipped vehicles.
EPISODES, HARD_EPISODES, ROAMING_EPISODES = 64, 12, 22  # flown at once, and two parts of those
STRETCHES = 5  # of an episode; a gradient reaches back to the start of its stretch
UPDATES = 40  # in a round
# Adam's step rises over the first updates, and then falls steadily to a share of itself.
STEP_SIZE, WARMING_UPDATES, LAST_STEP_SHARE = 0.01, 20, 0.1
CAP, HARD_CAP, ROAMING_CAP = 3.0, 10.0, 1.5  # on an episode's gradient, over the median one's
MARGIN_PRICE, MARGIN_EVERY = 0.05, 2  # margins take long to find, so not every update has them
FAR_GAIN_PRICE = 2.0
SURVEY_EPISODES, SURVEY_SAMPLES = 512, 40  # of the start's flights, and moments in each
RESTLESS_SHARE, RESTLESS_STEP = 0.9, 0.002  # of the start's, and how fast its price moves
LEAST_RESTLESSNESS = 1e-4  # without noise a policy has next to none, and no motor would mind this
SCOUTED_STEPS, MOST_SCOUTS = 1_000_000, 4096  # after each round, to find unsafe flights
# Factors on the hazards' prices. A roaming episode may be beyond any policy, so it pays little.
HARD_CAUTION, ROAMING_CAUTION = 3.0, 0.1
TIGHTER_ROUNDS = 3  # more, after a trial has found a fault


class Refinement:
    """A round is some updates, and then a scouting flight that finds what is still unsafe.

    Episodes go on from one update to the next. A few of them are always ones that were unsafe,
    and some roam beyond what the task is scored on.
    """

    def __init__(self, search: Search, start: Array) -> None:
        task, settings = search.task, search.settings
        self._search, self._rng = search, search.rng
        hidden = tuple(Hidden(width, "tanh") for width in settings.hidden_layers)
        self.shape = Shape(len(task.observation_names), hidden)
        pilot, (linear,) = network_pilot(self.shape), search.space.shape.unpack(start)
        self._gradients = Gradients(task, pilot, self.shape.size, OBJECTIVE, search.envelope)
        self._rollouts = Rollouts(task, pilot, search.envelope) if hidden else search.rollouts
        roaming = copy.copy(task)
        roaming.is_roaming = True
        self._roaming = Rollouts(roaming, pilot, search.envelope)
        self._start = pack(with_hidden(linear, self.shape))

        observations, restlessness = self._survey()
        self._allowed_restlessness, self._restless_price = RESTLESS_SHARE * restlessness, 0.0
        space = SearchSpace(task, settings, "gradients")
        self._linear = LinearCoordinates(space, linear, observations)
        self._coordinates: Any = self._linear
        if hidden:
            self._coordinates = NeuralCoordinates(
                self._linear, space, observations, self.shape, self._rng
            )
        self._adam, self._margins = Adam(self._coordinates.start), SmoothMargins(search.loops)
        self._far_gains = FarGains(linear, space.is_far_reaching)
        self._planned_updates = search.budget.rounds * UPDATES
        self._hazards = Hazards(search.hard_episodes, self._rng)
        self._is_hard = np.arange(EPISODES) < HARD_EPISODES
        self._is_roaming = np.arange(EPISODES) >= EPISODES - ROAMING_EPISODES
        self._blocks = self._gradients.empty(EPISODES)
        self._restart(np.ones(EPISODES, bool))

    @property
    def layers(self) -> tuple[Layer, ...]:
        return self.shape.unpack(self._weights)

    def is_better(self) -> bool:
        """Whether it now beats its start, by the search's own measure."""
        search = self._search
        results = search.fly(self._rollouts, np.stack([self._start, self._weights]), self._scouts())
        before, after = search.fitness(results).mean(axis=1)
        return bool(after > before)

    def step(self) -> Generation:
        """One round."""
        for _ in range(UPDATES):
            self._update()
        keys = self._scouts()
        results = self._search.fly(self._rollouts, self._weights, keys)
        self._hazards.learn(keys, results, lambda keys: self._rollouts.run(self._start, keys))
        return self._search.validate(self._rollouts, self._weights)[0]

    def tighten(self) -> None:
        """Give up some accuracy for safety, in a few more rounds."""
        self._hazards.tighten()
        self._planned_updates = self._adam.steps + TIGHTER_ROUNDS * UPDATES

    @property
    def _weights(self) -> Array:
        return self._coordinates.weights(self._adam.average).astype(np.float32)

    def _update(self) -> None:
        adam, linear = self._adam, self._linear
        steps = -(-self._search.task.steps // STRETCHES)
        weights = self._coordinates.weights(adam.point)
        stretch = self._gradients.run(weights, self._prices(), self._blocks, steps)
        self._search.env_steps += int(stretch.steps.sum())

        sizes = np.linalg.norm(linear.slopes(stretch.slopes[:, self.shape.direct]), axis=1)
        mean = capped_mean(
            stretch.slopes,
            sizes,
            np.select([self._is_hard, self._is_roaming], [HARD_CAP, ROAMING_CAP], CAP),
        )
        slopes = self._coordinates.slopes(mean / steps, adam.point)
        if adam.steps % MARGIN_EVERY == 0:
            (gains,) = linear.shape.unpack(linear.weights(adam.point[: linear.size]))
            by_weights = MARGIN_PRICE * self._margins.cost(gains)[1]
            by_weights += FAR_GAIN_PRICE * self._far_gains.slopes(gains)
            slopes[: linear.size] += MARGIN_EVERY * linear.slopes(by_weights)
        share = max(1.0 - adam.steps / self._planned_updates, LAST_STEP_SHARE)
        adam.descend(slopes, STEP_SIZE * min(share, (adam.steps + 1) / WARMING_UPDATES))

        usual = ~(self._is_hard | self._is_roaming)
        restlessness = np.nansum(stretch.costs["restlessness"][usual]) / stretch.steps[usual].sum()
        excess = min(restlessness / self._allowed_restlessness - 1.0, 1.0)
        self._restless_price = max(self._restless_price + RESTLESS_STEP * excess, 0.0)
        # At first, some restart early, so that every update sees all parts of an episode.
        self._restart(stretch.has_ended | (np.arange(EPISODES) % STRETCHES == adam.steps))

    def _prices(self) -> dict[str, Any]:
        prices: dict[str, Any] = dict(PRICES)
        prices["restlessness"] = self._restless_price / self._allowed_restlessness
        for name in ("reward", "error"):
            prices[name] *= np.where(self._is_hard, HARD_RETURN_SHARE, 1.0)
        for name, caution in self._hazards.cautions.items():
            cautions = caution * np.where(self._is_hard, HARD_CAUTION, 1.0)
            prices[name] *= np.where(self._is_roaming, ROAMING_CAUTION, cautions)
        return prices

    def _restart(self, is_chosen: Array) -> None:
        for rollouts, is_its in (
            (self._search.rollouts, is_chosen & ~self._is_roaming),
            (self._roaming, is_chosen & self._is_roaming),
        ):
            if is_its.any():
                keys, is_hard = self._search.new_episodes(is_its.sum()), self._is_hard[is_its]
                keys[is_hard] = self._hazards.recalled(keys[is_hard])
                self._gradients.restart(self._blocks, np.flatnonzero(is_its), rollouts.start(keys))

    def _scouts(self) -> Array:
        return self._search.new_episodes(min(SCOUTED_STEPS // self._search.task.steps, MOST_SCOUTS))

    def _survey(self) -> tuple[Array, float]:
        """What the start observes, all through its episodes, and its restlessness in a step."""
        search, gradients = self._search, self._gradients
        count = min(SURVEY_EPISODES, SCOUTED_STEPS // 4 // search.task.steps + 1)
        blocks, starts = gradients.empty(count), search.rollouts.start(search.new_episodes(count))
        gradients.restart(blocks, np.arange(count), starts)
        seen, restlessness, flown = [], 0.0, 0.0
        for steps in [1] + [-(-search.task.steps // SURVEY_SAMPLES)] * SURVEY_SAMPLES:
            stretch = gradients.run(self._start, {}, blocks, steps)
            seen.append(gradients.observations(blocks)[stretch.steps > 0])
            restlessness += float(np.nansum(stretch.costs["restlessness"]))
            flown += float(stretch.steps.sum())
        observations = np.concatenate(seen).astype(float)
        is_sound = np.isfinite(observations).all(axis=1)
        return observations[is_sound], max(restlessness / flown, LEAST_RESTLESSNESS)
