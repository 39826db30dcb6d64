"""Observations, and what their entries declare so that a search can use the vehicle's symmetry."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from uav_learning.maths import Vec3
from uav_learning.vehicles.rigid_body import State

Observation = dict[str, float | Vec3]
# One number of the search, as the gains that it moves: {(action, observed number): weight}.
Tie = Mapping[tuple[str, str], float]
# The ways in which an entry can drive the actions. Each is a `Tie` on the entry's suffixes:
# "_x", "_y" and "_z" for a vector, and "" for a single number.
Kind = tuple[Tie, ...]
Mover = Literal["search", "gradients"]

OFFSET = "offset"  # stands for the action's constant term in a `Tie`


class Partner(NamedTuple):
    """Another entry, whose gains are a fixed share of this one's, way by way."""

    name: str
    share: float
    kind: Kind


class Entry(NamedTuple):
    kind: Kind
    scales: tuple[float, ...]  # of a likely gain, for each way
    partners: tuple[Partner, ...] = ()
    leader: str | None = None  # the entry that sets some of this one's gains, as its partner
    signs: tuple[int, ...] = ()  # of each way's gain, where any vehicle needs the same
    movers: tuple[Mover, ...] = ("search", "gradients")  # what may change its gains
    # A network is not shown it, as it could then shake the vehicle where no margin is measured.
    is_quick: bool = False
    # Its gains alone act far from the goal, where gradients seldom fly and no margin is measured.
    is_far_reaching: bool = False

    def ties(self, name: str) -> list[Tie]:
        members = (Partner(name, 1.0, self.kind), *self.partners)
        return [
            {
                (action, member + suffix): weight * share * scale
                for member, share, kind in members
                if way < len(kind)
                for (action, suffix), weight in kind[way].items()
            }
            for way, scale in enumerate(self.scales)
        ]


# Each number slows a search, so fine corrections are left to gradients.
FINE: tuple[Mover, ...] = ("gradients",)
# Gradients reach back only so far, and would miss the good that an integral does later.
SLOW: tuple[Mover, ...] = ("search",)
UNUSED = Entry((), ())


def flattened(observation: Observation) -> dict[str, float]:
    """The observation as single numbers, in the order that the policy takes them."""
    flat: dict[str, float] = {}
    for name, value in observation.items():
        if isinstance(value, Vec3):
            flat[f"{name}_x"], flat[f"{name}_y"], flat[f"{name}_z"] = value
        else:
            flat[name] = value
    return flat


def attitude_and_rates(state: State) -> Observation:
    """The body-to-world rotation matrix by rows, then the body rates."""
    east, north, up = state.attitude.rows()
    return {"east": east, "north": north, "up": up, "rates_radps": state.rates_radps}
