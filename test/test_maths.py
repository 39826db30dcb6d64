import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.spatial.transform import Rotation

from uav_learning.maths import (
    Draws,
    Quaternion,
    Vec3,
    clip,
    cos,
    exp,
    floor,
    log,
    sin,
    sqrt,
    wrap_angle,
)

angles = st.floats(-1.5, 1.5)
vectors = st.builds(Vec3, *[st.floats(-10, 10)] * 3)


@given(angles, angles, angles, vectors)
def test_rotations_agree_with_scipy(roll, pitch, yaw, vector):
    ours = Quaternion.from_euler(roll, pitch, yaw)
    theirs = Rotation.from_euler("ZYX", [yaw, pitch, roll])
    assert np.allclose(ours.rows(), theirs.as_matrix())
    assert np.allclose(ours.to_world(vector), theirs.apply(vector))
    assert np.allclose(ours.to_body(vector), theirs.inv().apply(vector))
    assert ours.heading_rad() == pytest.approx(yaw, abs=1e-9)
    assert math.cos(ours.tilt_rad()) == pytest.approx(math.cos(roll) * math.cos(pitch))


@given(st.floats(-100, 100))
def test_a_wrapped_angle_points_the_same_way(angle):
    wrapped = wrap_angle(angle)
    assert abs(wrapped) <= math.pi + 1e-12
    assert (math.sin(wrapped), math.cos(wrapped)) == pytest.approx(
        (math.sin(angle), math.cos(angle)), abs=1e-9
    )


def test_clipping_does_not_hide_nan():
    assert math.isnan(clip(math.nan, -1.0, 1.0))


def test_a_numpy_scalar_scales_a_vector():
    assert type(np.float64(2.0) * Vec3(1.0, 2.0, 3.0)) is Vec3


@pytest.mark.parametrize(
    ("draw", "distribution"),
    [
        (lambda rng: rng.uniform(2.0, 5.0), stats.uniform(2, 3)),
        (lambda rng: rng.normal(2.0, cut=math.inf), stats.norm(0, 2)),
        (lambda rng: rng.normal(2.0), stats.truncnorm(-2.5, 2.5, 0, 2)),
        (lambda rng: rng.normal_between(3.0, 1.2, 1.5, 10.5), stats.truncnorm(-1.25, 2.5, 3, 1.2)),
    ],
)
def test_draws_have_their_distribution_along_and_across_episodes(draw, distribution):
    rng = Draws.seeded(0)
    along = [draw(rng) for _ in range(5000)]
    across = [draw(Draws(0, 0, episode, 0)) for episode in range(5000)]
    for sample in (along, across):
        assert stats.kstest(sample, distribution.cdf).pvalue > 0.001
        assert abs(np.corrcoef(sample[1:], sample[:-1])[0, 1]) < 0.05


def test_invalid_arguments_give_nan_or_infinity():
    invalid = [sqrt(-1.0), log(-1.0), sin(math.inf), cos(-math.inf), floor(math.nan)]
    assert all(map(math.isnan, invalid))
    assert (log(0.0), exp(1000.0), floor(math.inf)) == (-math.inf, math.inf, math.inf)
