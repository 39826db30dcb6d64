"""How often messages come, and how late."""

import math
import statistics
from collections import deque


class Arrivals:
    """When one stream's messages came, over the last second."""

    def __init__(self) -> None:
        self.last_s = -math.inf
        self._times_s: deque[float] = deque(maxlen=1000)

    def add(self, now_s: float) -> None:
        self.last_s = now_s
        self._times_s.append(now_s)

    def rate_hz(self, now_s: float) -> int:
        while self._times_s and self._times_s[0] <= now_s - 1.0:
            self._times_s.popleft()
        return len(self._times_s)

    def spaced_hz(self, now_s: float, spacing_s: float) -> int:
        """The rate with each burst counted once: only its last message is any news."""
        count, counted_s = 0, now_s - 1.0 - spacing_s
        for time_s in self._times_s:
            if time_s >= counted_s + spacing_s and time_s > now_s - 1.0:
                count, counted_s = count + 1, time_s
        return count


class Recent:
    """The median of the last few values, which one outlier cannot move."""

    def __init__(self, count: int) -> None:
        self.last_s = -math.inf
        self._values: deque[float] = deque(maxlen=count)

    def add(self, now_s: float, value: float) -> None:
        if math.isfinite(value):
            self.last_s = now_s
            self._values.append(value)

    @property
    def median(self) -> float:
        return statistics.median(self._values) if self._values else 0.0
