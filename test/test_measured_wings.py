"""Airframes from a tape measure, against a wind tunnel's X8 and JSBSim's Rascal."""

import functools
import importlib.util
import json
from pathlib import Path

import pytest

from uav_learning import InputError, load_airframe
from uav_learning.files.schema import read_document, to_document
from uav_learning.maths import ZERO, Vec3
from uav_learning.vehicles.airframe import airframe_from
from uav_learning.vehicles.fixed_wing import Controls
from uav_learning.vehicles.propellers import Propeller
from uav_learning.vehicles.rigid_body import State

HERE = Path(__file__).parent
EXAMPLE = HERE.parent / "examples" / "rascal_110.yaml"
MEASURED = read_document(EXAMPLE)
RASCAL = load_airframe(HERE / "data" / "rascal.yaml")
FLYING_WING = {
    "kind": "fixed_wing",
    "mass_kg": 3.364,
    "cruise_airspeed_mps": 18,
    "balance_m": 0.3,
    "wing": {"span_m": 2.1, "root_chord_m": 0.51, "tip_chord_m": 0.2, "sweep_m": 0.55},
    "ailerons": {"inner_m": 0.42, "outer_m": 0.98, "chord_m": 0.06},
    "fin": {"height_m": 0.2, "root_chord_m": 0.2, "tip_chord_m": 0.12, "behind_m": 0.57},
    "propeller": {"static_thrust_n": 25},
}
FLYING_WING["fin"]["on_wing_tips"] = True


@functools.cache
def estimated_rascal():
    return load_airframe(EXAMPLE)


def changed(key, **parts):
    return MEASURED | {key: MEASURED[key] | parts}


def test_a_tailed_aircraft_comes_near_its_flight_model():
    own = estimated_rascal()
    for part, key in [("lift", "alpha"), ("pitch", "q"), ("yaw", "beta"), ("yaw", "r")]:
        found, known = (getattr(getattr(wing, part), key) for wing in (own, RASCAL))
        assert found == pytest.approx(known, rel=0.3), (part, key)
    assert own.stall_speed_mps == pytest.approx(RASCAL.stall_speed_mps, rel=0.1)
    assert own.roll.aileron > 0.0 > max(own.pitch.elevator, own.yaw.rudder, own.roll.beta)
    assert RASCAL.pitch.elevator / own.pitch.elevator > own.envelope.rate_gain_scale.low
    assert {"lift", "roll", "inertia_kgm2", "propeller"} <= set(own.estimated)
    assert own.envelope.aerodynamic_scale.low < RASCAL.envelope.aerodynamic_scale.low
    assert own.envelope.inertia_scale.high > RASCAL.envelope.inertia_scale.high


def test_a_flying_wing_comes_near_the_wind_tunnel():
    own, x8 = airframe_from(FLYING_WING), load_airframe("x8")
    for part, key in [("lift", "alpha"), ("roll", "p"), ("roll", "beta"), ("side", "beta")]:
        found, known = (getattr(getattr(wing, part), key) for wing in (own, x8))
        assert found == pytest.approx(known, rel=0.25), (part, key)
    assert own.inertia_kgm2 == pytest.approx(x8.inertia_kgm2, rel=0.25)
    assert own.roll.aileron == pytest.approx(x8.roll.aileron, rel=0.3)
    assert own.pitch.elevator == pytest.approx(x8.pitch.elevator, rel=0.3)
    assert own.elevons
    assert not own.yaw.rudder


def test_the_written_file_needs_no_library(cli, monkeypatch):
    assert cli("airframe", EXAMPLE, "--out", "plane.yaml")[0] == 0
    known = estimated_rascal()
    monkeypatch.setattr(importlib.util, "find_spec", lambda _: None)
    assert load_airframe("plane.yaml") == known
    with pytest.raises(InputError, match="pip install aerosandbox"):
        load_airframe(EXAMPLE)


@pytest.mark.parametrize(
    ("document", "reason"),
    [
        (
            {"kind": "fixed_wing", "wing": {"span_m": 1}, "propeller": {}},
            "mass_kg, cruise_airspeed_mps, balance_m, wing: root_chord_m, wing: tip_chord_m, "
            "ailerons, fin, propeller: static_thrust_n: are missing",
        ),
        (MEASURED | {"balance_m": 0.3}, "unstable in pitch, as the neutral point is at 0.2"),
        (MEASURED | {"balance_m": -0.1}, "ahead of its mean chord"),
        (MEASURED | {"inertia_kgm2": [20, 20, 30]}, "20 in roll puts the mass 1.74 m"),
        (MEASURED | {"balanse_m": 0.1}, "did you mean 'balance_m'"),
        (changed("wing", span_m=2800), "not millimetres"),
        (changed("wing", dihedral_m=3), "not degrees"),
        (changed("ailerons", outer_m=2.6), "beyond the tip"),
        (changed("tail", behind_m=0.2), "inside the wing"),
        (changed("propeller", static_thrust_n=4.1), "drag exceeds the thrust"),
    ],
)
def test_what_no_aircraft_can_be_is_refused(document, reason):
    with pytest.raises(InputError, match=reason):
        airframe_from(document)


def test_the_simple_propeller_is_near_jsbsims():
    """Its 18 by 8 propeller's tables give these thrusts at 20 m/s, from a 2,207 W engine."""
    propeller = Propeller(41.0, 43.0, "power")
    for throttle, thrust_n in [(1.0, 33.3), (0.5, 19.5), (0.25, 10.4)]:
        found_n, _ = propeller.thrust_and_torque(throttle, 20.0, 1.2)
        assert found_n == pytest.approx(thrust_n, abs=3.0)
    assert propeller.thrust_and_torque(0.0, 20.0, 1.2) == (0.0, 0.0)


def test_a_low_thrust_line_lifts_the_nose_and_a_set_fin_turns_it():
    state = State(ZERO, Vec3(20.0, 0.0, 0.0))
    (idle_n, idle_nm), (full_n, full_nm) = (RASCAL.loads(state, Controls(ZERO, t)) for t in (0, 1))
    assert (full_nm - idle_nm).y == pytest.approx(-0.086 * (full_n - idle_n).x)
    assert idle_nm.z == pytest.approx(-0.0007 * RASCAL.force_scale_n(20.0) * RASCAL.span_m)


ARDUPLANE = "RLL2SRV_TCONST,0.25\nRLL_RATE_P,0.3\nAIRSPEED_CRUISE,19\nAIRSPEED_MIN,14\n"
ARDUPLANE += "AIRSPEED_MAX,26\nSCHED_LOOP_RATE,50\nPTCH_TRIM_DEG,2\n"
PX4 = "MAV_TYPE,1\nFW_RR_P,0.3\nFW_AIRSPD_TRIM,19\nFW_AIRSPD_MIN,14\nFW_AIRSPD_MAX,26\n"
PX4 += "FW_ARSP_SCALE_EN,0\nFW_RLL_TO_YAW_FF,0.4\n"


@pytest.mark.parametrize(
    ("dump", "autopilot", "setting", "change"),
    [
        (ARDUPLANE, "ardupilot", {"PTCH_TRIM_DEG": 2.0}, "SCHED_LOOP_RATE is 50"),
        (PX4, "px4", {"FW_RLL_TO_YAW_FF": 0.4}, "FW_ARSP_SCALE_EN is 0"),
    ],
)
def test_gains_and_airspeeds_come_from_a_dump(cli, dump, autopilot, setting, change):
    document = to_document(load_airframe("x8"))
    del document["cruise_airspeed_mps"], document["trim"]
    Path("plane.yaml").write_text(json.dumps(document))
    Path("plane.param").write_text(dump)
    status, output, _ = cli(
        "airframe", "plane.yaml", "--parameters", "plane.param", "--out", "o.yaml"
    )
    wing = load_airframe("o.yaml")
    assert status == 0
    assert change in output
    assert (wing.autopilot, wing.rate_gains.p.x) == (autopilot, 0.3)
    assert (wing.cruise_airspeed_mps, wing.airspeed_range_mps) == (19.0, (14.0, 26.0))
    assert setting.items() <= wing.parameters.items()


@pytest.mark.parametrize(
    ("dump", "reason"),
    [
        ("ATC_RAT_RLL_P,0.1\n", "ArduCopter, not of a fixed wing"),
        (ARDUPLANE + "Q_ENABLE,1\n", "QuadPlane"),
        (ARDUPLANE + "LIM_ROLL_CD,4500\n", "4.4 or earlier"),
    ],
)
def test_another_vehicles_dump_is_refused(cli, dump, reason):
    Path("other.param").write_text(dump)
    status, _, error = cli("airframe", "x8", "--parameters", "other.param")
    assert status == 2
    assert reason in error
