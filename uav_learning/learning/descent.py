"""Adam (Kingma and Ba, 2015), and the steadying of the slopes that it is given."""

import numpy as np

from uav_learning.control.network import Array

MOMENTUM, SIZE_MEMORY = 0.9, 0.99
AVERAGING = 0.05


class Adam:
    def __init__(self, start: Array) -> None:
        self.point, self.average = start.copy(), start.copy()  # the recent average is the better
        self.steps = 0
        self._mean, self._square = np.zeros_like(start), np.zeros_like(start)

    def descend(self, slopes: Array, step_size: float) -> None:
        self.steps += 1
        self._mean += (1.0 - MOMENTUM) * (slopes - self._mean)
        self._square += (1.0 - SIZE_MEMORY) * (slopes**2 - self._square)
        mean = self._mean / (1.0 - MOMENTUM**self.steps)
        size = np.sqrt(self._square / (1.0 - SIZE_MEMORY**self.steps))
        self.point -= step_size * mean / (size + 1e-12)
        self.average += AVERAGING * (self.point - self.average)


def capped_mean(slopes: Array, sizes: Array, caps: Array) -> Array:
    """The mean of the rows, each cut down to its cap times the median size.

    A flight on the edge of control has huge slopes, which would drown all the others.
    """
    is_sound = np.isfinite(sizes)
    if not is_sound.any():
        return np.zeros(slopes.shape[1])
    shares = np.minimum(caps * np.median(sizes[is_sound]) / (sizes + 1e-20), 1.0)
    total = shares[is_sound].astype(slopes.dtype) @ slopes[is_sound]
    return np.nan_to_num(total.astype(float), posinf=0.0, neginf=0.0) / len(slopes)
