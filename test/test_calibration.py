"""The moves of the calibration flight."""

import functools

import numpy as np
import pytest

from uav_learning.errors import InputError
from uav_learning.flight.calibration import DURATION_S, Offset, offset_at

STEP_S = 0.005


@functools.cache
def flown(reach_m):
    offsets = [offset_at(time_s, reach_m) for time_s in np.arange(0.0, DURATION_S, STEP_S)]
    return [np.array(part) for part in zip(*offsets, strict=True)]


def slope(values):
    return np.gradient(values, STEP_S, axis=0)


@pytest.mark.parametrize("time_s", [-1.0, 0.0, DURATION_S, DURATION_S + 100.0])
def test_starts_and_ends_at_rest(time_s):
    assert offset_at(time_s) == Offset()


@pytest.mark.parametrize("reach_m", [0.2, 2.0])
def test_uses_most_of_its_reach_and_its_derivatives_agree(reach_m):
    position_m, velocity_mps, acceleration_mps2, _ = flown(reach_m)
    assert 0.8 * reach_m < np.linalg.norm(position_m, axis=1).max() < 0.9 * reach_m
    assert np.abs(slope(position_m) - velocity_mps).max() < 1e-3
    assert np.abs(slope(velocity_mps) - acceleration_mps2).max() < 1e-2


def test_stays_gentle_whatever_the_reach():
    _, velocity_mps, acceleration_mps2, heading_rad = flown(100.0)
    assert np.linalg.norm(velocity_mps, axis=1).max() < 2.0
    assert np.linalg.norm(acceleration_mps2[:, :2], axis=1).max() < 2.5
    assert np.abs(acceleration_mps2[:, 2]).max() < 1.0
    # ArduCopter rounds off what is over 5 m/s³; a vehicle that does not rocks at under 1.5 rad/s.
    assert np.linalg.norm(slope(acceleration_mps2), axis=1).max() < 1.5 * 9.81
    assert np.abs(slope(heading_rad)).max() < np.radians(60.0)
    assert np.abs(slope(slope(heading_rad))).max() < np.radians(270.0)


@pytest.mark.parametrize("reach_m", [0.0, -1.0, np.nan])
def test_refuses_a_reach_that_is_no_distance(reach_m):
    with pytest.raises(InputError, match="reach must be over 0 m"):
        offset_at(1.0, reach_m)
