"""The fit, on flights of known vehicles, and the airframe file that it gives."""

import dataclasses
import functools

import calibration_flights as flights
import numpy as np
import pytest

from uav_learning.control.commands import Route
from uav_learning.control.law import CONTROL_PERIOD_S
from uav_learning.errors import InputError
from uav_learning.flight.controller import Controller
from uav_learning.flight.log import Series
from uav_learning.flight.policy import load_policy, shipped_policy
from uav_learning.identification.airframe_file import UNKNOWN_SIZE, Size, draft_airframe
from uav_learning.identification.fit import identify
from uav_learning.identification.fitting.criteria import InBand
from uav_learning.identification.fitting.grid import on_grid
from uav_learning.identification.fitting.solver import Estimate, Prior, solve
from uav_learning.identification.fitting.windows import Windows
from uav_learning.identification.record import Record, tuning
from uav_learning.maths import UP, ZERO, Vec3
from uav_learning.vehicles.airframe import airframe_from
from uav_learning.vehicles.envelope import Conditions, Envelope


def record_of(frame, rows):
    times_s = np.array([row.time_s for row in rows])
    position, velocity, attitude, rates = (
        Series(times_s, np.array([row.flight.measured[part] for row in rows])) for part in range(4)
    )
    return Record(
        setpoint=Series(times_s, np.array([(*r.sent.rates_radps, r.sent.throttle) for r in rows])),
        rates_radps=rates,
        attitude=attitude,
        velocity_mps=velocity,
        position_m=position,
        flying=Series(times_s, np.ones((len(rows), 1))),
        origin="sent",
        tuning=tuning(flights.parameters(frame)),
        throttle_cutoff_hz=frame.parameters.get("PILOT_THR_FILT", 0.0),
    )


@functools.cache
def fitted(seed):
    frame, rows = flights.calm_flight(seed)
    return identify(record_of(frame, rows))


def loaded(found, size=UNKNOWN_SIZE):
    return airframe_from({"name": "fitted"} | draft_airframe(found, size).document)


@pytest.mark.parametrize("seed", [0, 1, 7, 35])
def test_finds_a_random_airframe(seed):
    frame, rows = flights.calm_flight(seed)
    found = fitted(seed)
    flights.assert_close(found.values, flights.truth(frame, rows))
    delay_s = found.turns["roll"].delay_s.value
    assert delay_s == pytest.approx(rows[0].flight.conditions.delay_s, abs=0.006)
    assert min(check.explained for check in found.checks.values()) > 0.8
    assert not found.advice


def gusty_flight(seed):
    frame = flights.random_airframe(seed)
    return frame, flights.fly(frame, seed)


def test_gusts_that_push_a_draggy_vehicle_do_not_hide_its_drag():
    frame, rows = gusty_flight(36)
    found, truth = identify(record_of(frame, rows)), flights.truth(frame, rows)
    assert truth["drag_per_s"] > 1.5
    flights.assert_close(found.values, truth)
    assert found.drag_per_s.low < truth["drag_per_s"] < found.drag_per_s.high


def test_a_sensor_above_the_centre_of_mass_does_not_pass_for_an_updraught():
    frame, rows = gusty_flight(0)
    record = record_of(frame, rows)
    bodies = [row.flight.body for row in rows]
    swing_mps = [body.attitude.to_world(body.rates_radps.cross(UP * 0.08)) for body in bodies]
    high = record.velocity_mps._replace(values=record.velocity_mps.values + swing_mps)
    centred, raised = map(identify, (record, dataclasses.replace(record, velocity_mps=high)))
    assert raised.hover_throttle.value == pytest.approx(centred.hover_throttle.value, rel=0.005)


def test_a_held_setpoint_keeps_its_value_up_to_the_end_of_the_log():
    frame, rows = flights.calm_flight(0)
    record = record_of(frame, rows[:2000])
    times_s, values = record.setpoint
    steady = dataclasses.replace(record, setpoint=Series(times_s, np.full_like(values, 0.4)))
    assert on_grid(steady).setpoint == pytest.approx(0.4)


def test_finds_quadratic_drag():
    frame = flights.in_calm(flights.random_airframe(3))
    frame = dataclasses.replace(frame, quadratic_drag_per_m=0.07)
    conditions = Conditions(wind_mps=Vec3(1.0, 0.0, 0.0), delay_s=0.02)
    found = identify(record_of(frame, flights.fly(frame, 0, conditions=conditions)))
    written = loaded(found)
    assert written.quadratic_drag_per_m == pytest.approx(0.07, rel=0.25)
    fast_mps = Vec3(7.0, 0.0, 0.0)  # beyond what was flown
    assert written.drag_mps2(fast_mps, UP).x == pytest.approx(frame.drag_mps2(fast_mps, UP).x, 0.1)
    assert written.envelope.drag_scale.high < 1.4
    assert fitted(7).quadratic_drag_per_m is None


def test_finds_the_noise():
    noise, envelope = fitted(0).noise, Envelope()
    for name in ("attitude_noise_rad", "rate_noise_radps", "velocity_noise_mps"):
        assert noise[name].value == pytest.approx(getattr(envelope, name), rel=0.35)


def test_fits_a_flight_under_a_policy():
    policy = load_policy(shipped_policy("waypoint"))
    frame = dataclasses.replace(policy.airframe, drag_per_s=0.3)

    def pilot():
        state, controller = (yield), Controller(policy)
        for step in range(2500):
            if step % 125 == 0:
                corner = step // 125
                goal_m = Vec3(6.0 * (corner % 2), 6.0 * (corner % 3 == 1), 3.0 + 2 * (corner % 2))
                controller.command(Route((goal_m,)))
            wrench = controller.update(step * CONTROL_PERIOD_S, state)
            state = yield policy.law.setpoint(wrench, state)

    conditions = Conditions(thrust_scale=0.9, motor_lag_scale=2.0, delay_s=0.03)
    rows = flights.fly(flights.in_calm(frame), 0, pilot(), conditions)
    truth = flights.truth(frame, rows)
    del truth["yaw_gain_per_s"]
    flights.assert_close(identify(record_of(frame, rows)).values, truth)


def test_hovering_tells_only_the_hover_throttle_and_keeps_wide_ranges():
    frame = flights.random_airframe(0)
    rows = flights.fly(frame, 0, flights.position_mode(frame, flights.HOVERING))
    found = identify(record_of(frame, rows))
    truth = flights.truth(frame, rows)["hover_throttle"]
    assert found.hover_throttle.low < truth < found.hover_throttle.high
    assert (found.drag_per_s, found.turns) == (None, {})
    assert any("to and fro at 4 m/s" in line for line in found.advice)

    written, known = loaded(found), loaded(fitted(0)).envelope
    assert {"drag_per_s", "inertia_kgm2"} <= set(written.estimated)
    for name in ("drag_scale", "rate_gain_scale"):
        wide, narrow = getattr(written.envelope, name), getattr(known, name)
        assert wide.low < narrow.low < 1.0 < narrow.high < wide.high
    assert any("ordinary rate loop" in note for note in draft_airframe(found).assumptions)


def test_a_file_whose_yaw_is_unknown_says_that_its_rate_loop_is_an_estimate():
    found = fitted(0)
    assert "inertia_kgm2" not in loaded(found).estimated
    tilts = {axis: turn for axis, turn in found.turns.items() if axis != "yaw"}
    assert "inertia_kgm2" in loaded(dataclasses.replace(found, turns=tilts)).estimated


@pytest.mark.parametrize("seed", [2, 8])
def test_hovering_in_wind_leaves_the_hover_throttle_in_doubt_and_not_wrong(seed):
    frame = flights.in_calm(flights.random_airframe(seed))
    conditions = Conditions(wind_mps=Vec3(5.0, 0.0, 0.0), delay_s=0.03)
    rows = flights.fly(frame, seed, flights.position_mode(frame, [(25.0, ZERO, 0.0)]), conditions)
    hover = identify(record_of(frame, rows)).hover_throttle
    assert hover.low < flights.truth(frame, rows)["hover_throttle"] < hover.high


def test_slow_setpoints_leave_the_motors_unknown():
    record = record_of(*flights.calm_flight(0))
    slow = Series(*(part[::5] for part in record.setpoint))
    found = identify(dataclasses.replace(record, setpoint=slow, origin="reported"))
    assert (found.motor_lag_s, found.turns) == (None, {})
    assert found.drag_per_s.value == pytest.approx(fitted(0).drag_per_s.value, rel=0.02)
    assert "10 Hz" in found.advice[0]


def test_a_response_that_does_not_follow_its_setpoint_is_unknown():
    record = record_of(*flights.calm_flight(0))
    times_s, rates = record.rates_radps
    shifted = np.column_stack([np.roll(rates[:, 0], 333), rates[:, 1:]])
    found = identify(dataclasses.replace(record, rates_radps=Series(times_s, shifted)))
    assert set(found.turns) == {"pitch", "yaw"}
    assert "roll response is unknown (the fit explains" in found.advice[0]


def test_a_close_fit_that_needs_an_unlikely_value_says_so():
    frame, rows = flights.calm_flight(0)
    record = record_of(frame, rows)
    gains = record.tuning.rate_gains
    times_s = record.setpoint.times_s
    torque = np.array([flights.mixer_inputs(frame, row)[1:] for row in rows])
    tuned = record.tuning._replace(
        rate_gains=dataclasses.replace(gains, p=gains.p.times(Vec3(100.0, 1.0, 1.0)))
    )
    found = identify(
        dataclasses.replace(record, torque=Series(times_s, torque), tuning=tuned, origin="onboard")
    )
    assert found.checks["roll"].explained > 0.9
    assert "(it fits only with an unlikely roll_authority_radps2)" in found.advice[0]


@pytest.mark.parametrize("origin", ["sent", "reported"])
def test_an_answer_that_is_logged_before_its_setpoint_gives_no_negative_dead_time(origin):
    frame, rows = flights.calm_flight(0)
    record, late_s = record_of(frame, rows), rows[0].flight.conditions.delay_s + 0.01
    late = record.setpoint._replace(times_s=record.setpoint.times_s + late_s)
    turn = identify(dataclasses.replace(record, setpoint=late, origin=origin)).turns["roll"]
    assert turn.delay_s is None if origin == "reported" else turn.delay_s.low == 0.0


def test_a_vehicle_that_is_held_still_is_refused():
    record = record_of(*flights.calm_flight(0))
    times_s, values = record.velocity_mps
    still = Series(times_s, np.random.default_rng(0).normal(0.0, 0.02, values.shape))
    level = Series(times_s, np.tile([1.0, 0.0, 0.0, 0.0], (len(times_s), 1)))
    with pytest.raises(InputError, match="lift does not follow its throttle"):
        identify(dataclasses.replace(record, velocity_mps=still, attitude=level))


def test_intervals_hold_the_truth_as_often_as_they_claim():
    """With errors that are far from independent, as wind's are."""
    grid = on_grid(record_of(*flights.calm_flight(0)))
    band, rng, held = InBand(Windows.over(grid), (0.3, 3.0)), np.random.default_rng(0), 0
    for _ in range(100):
        cause, error = (
            np.convolve(rng.normal(size=len(grid.times_s)), np.hanning(n), "same")[:, None]
            for n in (40, 150)
        )

        def model(values, cause=cause, error=error):
            return 2.0 * cause + error, values["gain"] * cause

        gain = solve(model, {"gain": Prior(1.0, 5.0)}, band).estimates["gain"]
        held += gain.low < 2.0 < gain.high
    assert 88 <= held <= 99


@pytest.mark.parametrize("size", [Size(), Size(0.25), Size(None, 0.3), Size(4.0, 0.35)])
def test_the_file_flies_as_fitted_whatever_the_mass_and_arm(size):
    found = fitted(7)
    frame, hover = loaded(found, size), found.hover_throttle.value
    gains = [turn.gain_per_s.value for turn in found.turns.values()]
    slope = frame.thrust_curve.slope(hover)
    assert frame.rate_bandwidth_per_s == pytest.approx(gains, rel=0.005)
    assert slope * frame.max_thrust_n / frame.mass_kg == pytest.approx(
        found.thrust_slope_mps2.value, rel=0.01
    )
    assert (frame.hover_throttle, frame.drag_per_s, frame.motor_lag_s) == pytest.approx(
        (hover, found.drag_per_s.value, found.motor_lag_s.value), rel=0.001
    )
    assert (frame.autopilot, frame.thrust_expo) == ("ardupilot", 0.65)
    assumed = " ".join(draft_airframe(found, size).assumptions)
    assert ("--mass" in assumed, "--arm-length" in assumed) == tuple(x is None for x in size)


def test_intervals_set_ranges_but_never_narrow_thrust_wind_delay_or_noise():
    found, usual = fitted(0), Envelope()
    envelope = loaded(found).envelope
    assert envelope.thrust_scale.low <= 0.8 < 1.2 <= envelope.thrust_scale.high
    assert (envelope.delay_s, envelope.wind_mps) == (usual.delay_s, usual.wind_mps)
    assert envelope.rate_noise_radps >= usual.rate_noise_radps
    drag = found.drag_per_s
    assert usual.drag_scale.low < envelope.drag_scale.low < drag.low / drag.value

    late = {axis: t._replace(delay_s=Estimate(0.09, 0.08, 0.1)) for axis, t in found.turns.items()}
    vague = drag._replace(high=1.45 * drag.value)
    wider = loaded(dataclasses.replace(found, turns=late, whole_drag_per_s=vague)).envelope
    assert wider.delay_s.high > 0.1
    assert wider.drag_scale.high > 1.45
