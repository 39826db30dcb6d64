"""Published values are from Beard and McLain's chapter checks, and from Gryte's simX8.m."""

import dataclasses

import pytest

from uav_learning import InputError, load_airframe
from uav_learning.maths import UP, ZERO, Draws, Quaternion, Vec3
from uav_learning.simulation.plants import FlightPlant, IdealPlant
from uav_learning.vehicles.fixed_wing import Controls
from uav_learning.vehicles.rigid_body import State, Wrench
from uav_learning.vehicles.trim import solve_trim

AEROSONDE, X8 = load_airframe("aerosonde"), load_airframe("x8")
# The book's checks leave out parasitic drag.
BOOK = dataclasses.replace(AEROSONDE, drag=dataclasses.replace(AEROSONDE.drag, zero=0.0))


def test_aerosonde_forces_and_moments():
    assert BOOK.thrust_and_torque(0.5, 25.0) == pytest.approx((-12.430725, -0.498796), abs=1e-5)
    force_n, moment_nm = BOOK.loads(
        State(ZERO, Vec3(25, 0, 0)), Controls(Vec3(0, -0.2, 0.005), 0.5)
    )
    total_n = (force_n - UP * (11.0 * 9.81)).flipped()
    assert total_n == pytest.approx((-12.109717, 0.207073, 63.443738), abs=1e-4)
    assert moment_nm.flipped() == pytest.approx((0.506370, 8.756434, -0.217750), abs=1e-5)


def test_aerosonde_trim():
    trim = solve_trim(BOOK)
    assert trim.alpha_rad == pytest.approx(0.050011, abs=5e-4)
    assert trim.surfaces_rad == pytest.approx((0.001836, -0.124778, -0.000303), abs=1e-3)
    assert trim.throttle == pytest.approx(0.676752, abs=1e-4)
    with_drag = AEROSONDE.trim
    assert (with_drag.alpha_rad, with_drag.surfaces_rad.y, with_drag.throttle) == pytest.approx(
        (0.04970, -0.12392, 0.77351), abs=1e-5
    )


def test_aerosonde_linearised_entries():
    trim, nudge = solve_trim(BOOK), 1e-6

    def response(rates=ZERO, surfaces=ZERO):
        state = BOOK.level_flight(trim)._replace(rates_radps=rates.flipped() * nudge)
        nudged = Controls(trim.surfaces_rad + surfaces * nudge, trim.throttle)
        still = BOOK.acceleration(
            BOOK.level_flight(trim), Controls(trim.surfaces_rad, trim.throttle)
        )
        return (BOOK.acceleration(state, nudged)[1] - still[1]).flipped() / nudge

    assert response(rates=Vec3(1, 0, 0)).x == pytest.approx(-22.629, abs=0.001)
    assert response(surfaces=Vec3(1, 0, 0)).x == pytest.approx(130.884, abs=0.001)
    assert response(rates=Vec3(0, 1, 0)).y == pytest.approx(-5.2947, abs=0.001)
    assert response(surfaces=Vec3(0, 1, 0)).y == pytest.approx(-36.112, abs=0.001)


def test_x8_trim_and_its_estimated_inertia():
    assert (X8.trim.alpha_rad, X8.trim.surfaces_rad.y, X8.trim.throttle) == pytest.approx(
        (0.0308, 0.0370, 0.1219), abs=1e-4
    )
    assert "inertia_kgm2" in X8.estimated
    with pytest.raises(InputError, match="no rigid body"):
        dataclasses.replace(X8, inertia_kgm2=Vec3(1.229, 0.1702, 0.8808), inertia_xz_kgm2=0.9343)


@pytest.mark.parametrize("wing", [AEROSONDE, X8], ids=lambda wing: wing.name)
def test_trim_holds_for_thirty_seconds(wing):
    plant, rng = IdealPlant(wing), Draws.seeded(0)
    state = plant.start(wing.level_flight(wing.trim), rng)
    for _ in range(1500):
        state = plant.follow(state, Wrench(wing.trim_thrust_n, ZERO), rng)
    assert state.body.position_m.z == pytest.approx(0.0, abs=0.01)
    assert state.body.airspeed_mps == pytest.approx(wing.cruise_airspeed_mps, abs=0.001)


def test_lift_falls_past_the_stall():
    def lift_n(alpha_rad):
        state = State(ZERO, Vec3(25, 0, 0), Quaternion.from_euler(0.0, -alpha_rad, 0.0))
        return state.attitude.to_world(AEROSONDE.loads(state, Controls(ZERO, 0.65))[0]).z

    assert lift_n(0.1) < lift_n(0.4) > 2 * lift_n(0.6)


def test_elevons_share_their_travel():
    surfaces_rad, _ = X8.actuator_targets(Wrench(0.0, Vec3(1e3, 1e3, 1e3)))
    assert abs(surfaces_rad.x) + abs(surfaces_rad.y) <= X8.surface_limit_rad + 1e-9
    assert surfaces_rad.z == 0.0


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"cruise_airspeed_mps": 8.0}, "stalls below"),
        ({"cruise_airspeed_mps": 45.0}, "drag exceeds the thrust"),
        ({"surface_limit_rad": 0.06}, "elevator would have to move"),
    ],
)
def test_the_solver_says_why_there_is_no_trim(changes, reason):
    with pytest.raises(InputError, match=reason):
        solve_trim(dataclasses.replace(AEROSONDE, **changes))


def test_the_first_gust_slows_a_start_only_as_far_as_the_bridge_engages_at():
    slow = State(ZERO, Vec3(0.85 * X8.cruise_airspeed_mps, 0.0, 0.0))
    starts = [FlightPlant(X8).start(slow, Draws.seeded(seed)) for seed in range(50)]
    airspeeds_mps = [(each.body.velocity_mps - each.air.wind_mps).x for each in starts]
    assert min(airspeeds_mps) == pytest.approx(0.8 * X8.cruise_airspeed_mps)
    assert max(airspeeds_mps) > slow.velocity_mps.x + 1.0
