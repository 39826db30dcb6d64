"""How a policy did over many episodes, and whether that is good enough to fly."""

import dataclasses

PASS_EPISODES = 10_000
PASS_SUCCESS_RATE = 0.99


@dataclasses.dataclass(frozen=True)
class Spread:
    median: float
    p95: float


@dataclasses.dataclass(frozen=True)
class Summary:
    episodes: int
    mean_return: float
    mean_length: float
    success_rate: float
    terminations: dict[str, float]  # reason to percent
    error_m: Spread  # over episodes, of the RMS error in each one's second half
    crashes: int
    crash_rate_bound: float  # one-sided, at 95% confidence

    def shortfalls(self) -> list[str]:
        """Why these results do not pass; nothing if they do."""
        reasons = []
        if self.episodes < PASS_EPISODES:
            reasons.append(f"it was tested on {self.episodes:,} episodes, not {PASS_EPISODES:,}")
        if self.success_rate < PASS_SUCCESS_RATE:
            reasons.append(
                f"it succeeded in {self.success_rate:.2%}, under {PASS_SUCCESS_RATE:.0%}"
            )
        if self.crashes * PASS_EPISODES > self.episodes:
            reasons.append(
                f"it crashed {self.crashes:,} times in {self.episodes:,}, "
                f"over one in {PASS_EPISODES:,}"
            )
        return reasons
