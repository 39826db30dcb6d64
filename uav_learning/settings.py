"""The settings of a search. A `--config` file has these keys."""

import dataclasses
import os
from typing import Annotated, Literal

from uav_learning.errors import InputError
from uav_learning.files.schema import Between, checked, load
from uav_learning.files.text import PathLike

MAX_EPISODES = 10_000_000
Episodes = Annotated[int, Between(0, 10_000)]


@dataclasses.dataclass(frozen=True)
class Settings:
    """A value left as None is chosen to suit the profile; docs/training.md lists them."""

    policy: Literal["linear", "neural"] | None = None
    optimizer: Literal["cem", "ars"] = "cem"
    start: Literal["zero", "signs", "clone"] | None = None
    gains: Literal["symmetric", "all"] = "symmetric"
    hidden_layers: Annotated[tuple[int, ...], Between(1, 64)] = ()
    generations: Annotated[int, Between(1, 100_000)] | None = None
    rounds: Annotated[int, Between(0, 10_000)] | None = None
    population: Annotated[int, Between(8, 4096)] = 48
    spread: Annotated[float, Between(1e-4, 100.0)] | None = None
    fixed_episodes: Episodes | None = None
    rotating_episodes: Episodes | None = None
    hard_episodes: Episodes | None = None
    validation_episodes: Annotated[int, Between(1, 1_000_000)] | None = None
    held_out_episodes: Annotated[int, Between(1, MAX_EPISODES)] | None = None
    envelope_margin: Annotated[float, Between(0.0, 1.0)] = 0.02
    crash_penalty: Annotated[float, Between(0.0, 1000.0)] = 1.0

    def __post_init__(self) -> None:
        if len(self.hidden_layers) > 2:
            raise InputError("hidden_layers: give at most two widths")
        if self.hidden_layers and self.policy == "linear":
            raise InputError("hidden_layers: a linear policy has none; make the policy neural")
        if self.rounds == 0 and self.is_neural:
            raise InputError("rounds: a neural policy needs some")
        if self.fixed_episodes == self.rotating_episodes == 0:
            raise InputError("fixed_episodes: this and rotating_episodes cannot both be zero")

    @property
    def is_neural(self) -> bool:
        return self.policy == "neural" or bool(self.hidden_layers)


def load_settings(settings: Settings | PathLike | None) -> Settings:
    """Checked settings, from a file or from Python. Nothing gives the defaults."""
    if settings and isinstance(settings, str | os.PathLike):
        return load(Settings, settings)
    return checked("settings", Settings, settings or Settings())
