import json
import math
from pathlib import Path

import pytest
from rate_traces import FOLDER

from uav_learning import InputError, load_airframe
from uav_learning.autopilots.dump import read_dump
from uav_learning.vehicles.airframe import airframe_from
from uav_learning.vehicles.from_parameters import draft_airframe
from uav_learning.vehicles.plausible import worst_margin_deg
from uav_learning.vehicles.rotors import x_frame

COPTER, PX4 = "arducopter_stock", "px4_stock"
SIZE = ("--mass", 3, "--arm-length", 0.35)


def draft(dump, mass_kg=3.0, arm_length_m=0.35, **changes):
    values = read_dump(FOLDER / f"{dump}.param") | changes
    kept = {name: value for name, value in values.items() if value is not None}
    return draft_airframe(kept, "mine", mass_kg, arm_length_m)


def bearings(rotors):
    """Degrees clockwise from the nose, as ArduPilot's motor diagrams have them."""
    return {(round(math.degrees(math.atan2(-r.y_m, r.x_m))) % 360, r.spin) for r in rotors}


@pytest.mark.parametrize(
    "text",
    [
        "#NOTE: 1/2/2025 Frame : Quad\r\nATC_RAT_RLL_P,0.135\r\nFRAME_CLASS,1\r\n",
        "ATC_RAT_RLL_P    0.135000\nFRAME_CLASS      1.000000\n",
        "\ufeffATC_RAT_RLL_P,1.35E-01  # tuned, at last\n\nFRAME_CLASS\t1 @READONLY",
        'Name;Value\n"ATC_RAT_RLL_P";"0.135";\nFRAME_CLASS;1;\n;;\nFRAME_CLASS;1',
        "# Vehicle-Id Component-Id Name Value Type\n7\t1\tATC_RAT_RLL_P\t0.135000\t9\n"
        "7\t1\tFRAME_CLASS\t1\t2\n7\t154\tFRAME_CLASS\t5\t2\n",
    ],
)
def test_reads_what_ground_stations_save(tmp_path, text):
    (tmp_path / "dump").write_bytes(text.encode())
    assert read_dump(tmp_path / "dump") == {"ATC_RAT_RLL_P": 0.135, "FRAME_CLASS": 1}


def test_reads_the_checksum_that_px4_lists_among_its_parameters(tmp_path):
    (tmp_path / "dump").write_text("MAV_TYPE 2\n_HASH_CHECK 1234\n")
    assert read_dump(tmp_path / "dump")["MAV_TYPE"] == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ATC_RAT_RLL_P,0,135", "line 1: ATC_RAT_RLL_P: '0,135' has a comma"),
        ("1\t1\tMC_ROLLRATE_P\t0,15\t9", "line 1: MC_ROLLRATE_P: '0,15' has a comma"),
        ("ATC_RAT_RLL_P,\nFRAME_CLASS,1", "line 1: expected a parameter's name and value"),
        ("ATC_RAT_RLL_P,nan", "line 1: ATC_RAT_RLL_P: expected a finite number"),
        ("FRAME_CLASS,1\nFRAME_CLASS,2", "line 2: FRAME_CLASS is 2 here and 1 above"),
        ("# nothing", "holds no autopilot's parameters"),
    ],
)
def test_an_unclear_line_is_refused(tmp_path, text, message):
    (tmp_path / "dump").write_text(text)
    with pytest.raises(InputError, match=message):
        read_dump(tmp_path / "dump")


def test_the_command_writes_a_file_and_says_what_to_change(cli):
    arguments = ("airframe", FOLDER / "arducopter_heavy.param", *SIZE, "--out", "mine.yaml")
    status, out, _ = cli(*arguments)
    assert status == 0
    assert "GUID_OPTIONS is 0: set it to 8" in out
    assert "the roll rate gains" in out
    frame = load_airframe("mine.yaml")
    assert (frame.name, frame.hover_throttle, frame.thrust_expo) == ("mine", 0.27, 0.73)
    assert frame.rate_loop.acceleration_limit_radps2.x == pytest.approx(math.radians(320.0))
    assert cli(*arguments)[0] == 2
    answer = json.loads(cli(*arguments, "--overwrite", "--json")[1])
    assert answer["parameters"] == frame.parameters
    assert any("GUID_TIMEOUT" in change for change in answer["must_change"])


def test_without_a_file_to_write_the_output_is_one(cli):
    Path("mine.yaml").write_text(cli("airframe", FOLDER / "px4_tuned.param", *SIZE)[1])
    gains = load_airframe("mine.yaml").rate_gains
    assert gains.p == pytest.approx((0.24, 0.07, 0.5))  # K multiplies P, I and D only
    assert gains.feed_forward == pytest.approx((0.0, 0.03, 0.1))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((FOLDER / "px4_stock.param", "--mass", 3), "add --mass KG --arm-length M"),
        ((FOLDER / "px4_stock.param", "--mass", 3000, "--arm-length", 0.3), "not grams"),
        ((FOLDER / "px4_stock.param", "--mass", 3, "--arm-length", 350), "give metres"),
        ((FOLDER / "px4_stock.param", "--mass", "nan", "--arm-length", 0.3), "finite"),
        (("absent.param", *SIZE), "absent.param: cannot be read"),
        (("x500", *SIZE), "are for parameter files"),
    ],
)
def test_bad_arguments_exit_with_two(cli, arguments, words):
    status, _, error = cli("airframe", *arguments)
    assert status == 2
    assert words in error


@pytest.mark.parametrize(
    ("frame_class", "frame_type", "count", "some"),
    [
        (1, 0, 4, {(0, "cw"), (90, "ccw")}),
        (1, 12, 4, bearings(x_frame(1.0))),
        (1, 3, 4, {(45, "cw"), (315, "ccw")}),
        (2, 1, 6, {(30, "ccw"), (90, "cw"), (330, "cw")}),
        (3, 0, 8, {(0, "cw"), (45, "ccw"), (90, "cw")}),
        (4, 1, 8, {(45, "cw"), (45, "ccw")}),
        (5, 10, 6, {(60, "cw"), (60, "ccw"), (180, "cw")}),
        (12, 1, 12, {(30, "cw"), (30, "ccw")}),
        (14, 1, 10, {(18, "ccw"), (54, "cw")}),
    ],
)
def test_arducopters_layouts(frame_class, frame_type, count, some):
    rotors = draft(COPTER, FRAME_CLASS=frame_class, FRAME_TYPE=frame_type).airframe.rotors
    assert len(bearings(rotors)) == count
    assert some <= bearings(rotors)


def test_px4s_geometry_is_scaled_to_the_arm():
    frame = draft(PX4).airframe
    assert bearings(frame.rotors) == bearings(x_frame(1.0))
    assert frame.rotors[0].x_m == pytest.approx(0.35 / math.sqrt(2.0), abs=1e-6)
    assert len(draft(PX4, CA_ROTOR_COUNT=None, MAV_TYPE=13).airframe.rotors) == 6


@pytest.mark.parametrize(
    ("dump", "changes", "message"),
    [
        (COPTER, {"FRAME_CLASS": 7}, "tricopter"),
        (COPTER, {"FRAME_CLASS": 6}, "helicopter"),
        (COPTER, {"FRAME_TYPE": 4}, "quad V-tail"),
        (COPTER, {"RLL2SRV_TCONST": 0.5}, "ArduPlane"),
        (COPTER, {"ATC_RAT_RLL_P": None}, "save all of a multirotor's parameters"),
        (COPTER, {"MOT_THST_HOVER": 35}, "MOT_THST_HOVER: .*not a percentage"),
        (PX4, {"MAV_TYPE": 22}, "a VTOL"),
        (PX4, {"MAV_TYPE": 1}, "fixed wing"),
        (PX4, {"CA_AIRFRAME": 8}, "tilt servos"),
        (PX4, {"CA_ROTOR_COUNT": 3}, "tricopter"),
        (PX4, {"CA_ROTOR2_AY": 0.5}, "CA_ROTOR2 is tilted by 27°"),
    ],
)
def test_what_cannot_be_modelled_is_refused_by_name(dump, changes, message):
    with pytest.raises(InputError, match=message):
        draft(dump, **changes)


@pytest.mark.parametrize(
    ("dump", "changes", "gps"),
    [
        (COPTER, {}, True),
        (COPTER, {"EK3_SRC1_POSXY": 6}, False),
        (PX4, {}, True),
        (PX4, {"EKF2_EV_CTRL": 15}, True),
        (PX4, {"EKF2_EV_CTRL": 11, "EKF2_GPS_CTRL": 0}, False),
        (PX4, {"EKF2_EV_CTRL": None, "EKF2_AID_MASK": 24}, False),
    ],
)
def test_gps_or_motion_capture(dump, changes, gps):
    assert draft(dump, **changes).airframe.gps is gps


def test_each_releases_names_are_read():
    renamed = draft(COPTER, ATC_ACCEL_R_MAX=None, ATC_ACC_R_MAX=320).airframe
    assert renamed.parameters["ATC_ACCEL_R_MAX"] == 32000
    assert draft(PX4, MC_YAW_TQ_CUTOFF=None).airframe.parameters["MC_YAW_TQ_CUTOFF"] == 0


def test_an_unmeasured_hover_throttle_is_pointed_out():
    assert "MPC_THR_HOVER 0.5" in draft(PX4).untouched[0]
    assert "MPC_THR_HOVER" not in str(draft(PX4, MPC_THR_HOVER=0.42).untouched)


def test_a_tight_tune_implies_quick_motors():
    tight = dict.fromkeys(["ATC_ANG_RLL_P", "ATC_ANG_PIT_P"], 16.0) | {"INS_GYRO_FILTER": 60.0}
    frame = draft(COPTER, **tight).airframe
    assert frame.motor_lag_s < draft(COPTER).airframe.motor_lag_s
    assert "motor_lag_s" in frame.estimated
    assert worst_margin_deg(frame) > 0.0


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        ({"rate_gains": {"p": [4.5, 4.5, 4.5]}}, "looks like an attitude gain.*ATC_RAT_RLL_P"),
        ({"rate_gains": {"p": [0.1, 0.002, 0.2]}}, "bandwidth of .*ATC_RAT_PIT_P"),
        ({"rate_gains": {"p": [0.1] * 3, "d": [0.1, 0.1, 0]}}, "no smaller than p"),
        ({"parameters": {"ATC_ACCEL_R_MAX": 1100}}, "give centidegrees"),
        ({"parameters": {"ATC_ACCEL_R_MAX": 0, "ATC_ACC_R_MAX": 0}}, "only one of them"),
        ({"parameters": {"MC_AIRMODE": 1}}, "parameters: unknown parameter 'MC_AIRMODE'"),
    ],
)
def test_slips_in_an_airframe_file_are_refused(slip, message):
    short = {"autopilot": "ardupilot", "mass_kg": 10, "arm_length_m": 0.55, "hover_throttle": 0.45}
    with pytest.raises(InputError, match=message):
        airframe_from(short | slip)
