"""What a policy file records of its tests."""

import dataclasses

PASS_EPISODES = 10_000


@dataclasses.dataclass(frozen=True)
class Spread:
    median: float
    p95: float


@dataclasses.dataclass(frozen=True)
class Tails:
    """The errors that 99 flights in 100 stay under."""

    final_m: float  # from the goal, when the flight ends
    peak_m: float  # the greatest in the second half of the time limit, or else the final one
    heading_deg: float  # the most that its error grows back by, in the last fifth of the limit


@dataclasses.dataclass(frozen=True)
class Summary:
    """How a policy did over many episodes."""

    episodes: int
    mean_return: float
    mean_length: float
    success_rate: float
    terminations: dict[str, float]  # reason to percent
    error_m: Spread  # over episodes, of the RMS error in each one's second half
    crashes: int
    crash_rate_bound: float  # one-sided, at 95% confidence
    # Flights that did not crash and that the supervisor would have handed back, by reason.
    hand_backs: dict[str, int] = dataclasses.field(default_factory=dict)
    p99: Tails | None = None  # the first release did not record these

    @property
    def unsafe(self) -> int:
        return self.crashes + sum(self.hand_backs.values())


@dataclasses.dataclass(frozen=True)
class Verdict:
    """Whether a policy is fit for a real vehicle. It is if there are no `reasons` against it."""

    reasons: tuple[str, ...]
    stability_margins: dict[str, float]  # the least over the commands, at each stable corner
    expert_success_rate: float | None = None  # if the policy had to match it
    seal: str = ""  # a hash of all this, and of what was tested
