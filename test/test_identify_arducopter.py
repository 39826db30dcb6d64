"""The fit, on calibration flights of ArduCopter's own simulator (4.7-dev, July 2025).

benchmarks/identify_sitl.py flew them. The DataFlash log, in 5 m/s of wind, has default
logging and is cut down to 15 kinds of message. The shadow log, in calm air, is rounded.
"""

import dataclasses
import json
import lzma
import mmap
from pathlib import Path

import numpy as np
import pytest
from pymavlink.DFReader import DFReader_binary
from scipy.interpolate import make_interp_spline

from uav_learning.identification.airframe_file import draft_airframe
from uav_learning.identification.fit import identify
from uav_learning.identification.logs import read_record
from uav_learning.identification.logs.dataflash_tables import read_blocks
from uav_learning.vehicles.airframe import airframe_from, load_airframe
from uav_learning.vehicles.plausible import worst_margin_deg
from uav_learning.vehicles.rate_response import gain_with_thrust

# From the simulator's model, whose motors have no lag.
HOVER_THROTTLE, TILT_GAIN_PER_S = 0.364, 41.6


def unpacked(name, folder):
    packed = Path(__file__).parent / "data" / f"{name}.xz"
    (folder / name).write_bytes(lzma.decompress(packed.read_bytes()))
    return folder / name


@pytest.fixture
def log(tmp_path):
    return unpacked("arducopter_wind.bin", tmp_path)


def test_decodes_what_pymavlinks_own_reader_does(log):
    with log.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        (tables,) = read_blocks(data, ["RATE", "XKF1"])
    reader = DFReader_binary(str(log))
    messages = list(iter(lambda: reader.recv_match(type=["RATE", "XKF1"]), None))
    reader.close()
    for name in ("RATE", "XKF1"):
        for column, values in tables[name].items():
            expected = [getattr(each, column) for each in messages if each.get_type() == name]
            assert np.allclose(values, expected), (name, column)


def test_fits_the_dataflash_log_and_writes_its_parameters(cli, log):
    status, out, _ = cli("identify", log, "--mass", 3.0, "--arm-length", 0.35, "--json")
    answer = json.loads(out)
    assert status == 0
    assert answer["hover_throttle"] == pytest.approx(HOVER_THROTTLE, rel=0.02)
    assert answer["intervals"]["motor_lag_s"][1] < 0.025
    assert min(answer["intervals"]["roll_delay_s"]) >= 0.0
    frame = load_airframe(answer["airframe"])
    assert frame.rate_bandwidth_per_s[:2] == pytest.approx([TILT_GAIN_PER_S] * 2, rel=0.05)
    assert (frame.autopilot, frame.gps, frame.rate_gains.p.z) == ("ardupilot", True, 0.3)
    assert (frame.rotors[0].x_m, frame.rotors[0].y_m) == (0.35, 0.0)  # a plus frame
    assert frame.yaw_lead_s == pytest.approx(answer["yaw_lead_s"], rel=1e-3)
    assert frame.parameters["ATC_RAT_YAW_FLTE"] == 2.5


def test_the_stock_gains_are_stable_throughout_the_fitted_envelope(log):
    """They are near their limit: half as much gain again would shake the vehicle."""
    found = identify(read_record(log))
    draft = draft_airframe(found)
    frame = airframe_from(draft.document)
    assert worst_margin_deg(frame) > 5.0
    assert "oscillate" not in " ".join(draft.assumptions)
    slopes = np.diff([frame.thrust_share(throttle) for throttle in np.linspace(0.1, 0.9, 9)])
    assert slopes == pytest.approx(slopes[0], rel=0.02)
    ranges = frame.envelope
    most = ranges.rate_gain_scale.high * gain_with_thrust(frame, ranges.thrust_scale.high)
    assert 1.3 < most < 1.4

    roll = found.turns["roll"]
    turns = found.turns | {"roll": roll._replace(gain_per_s=roll.gain_per_s.scaled(1.4))}
    warning = draft_airframe(dataclasses.replace(found, turns=turns)).assumptions[-1]
    assert "lower ATC_RAT_RLL_P and ATC_RAT_RLL_D" in warning


def test_would_see_slow_motors_at_those_rates(log):
    """Motors with a lag fly the same flight if their commands lead by as much."""
    record, lag_s = read_record(log), 0.05

    def leading(series):
        slopes = make_interp_spline(*series, k=5)(series.times_s, 1)
        return series._replace(values=series.values + lag_s * slopes)

    slow = dataclasses.replace(
        record, setpoint=leading(record.setpoint), torque=leading(record.torque)
    )
    assert identify(slow).motor_lag_s.value == pytest.approx(lag_s, rel=0.2)


def test_does_not_take_the_throttles_filter_for_lag_in_a_shadow_log(tmp_path):
    found = identify(read_record(unpacked("arducopter_shadow.jsonl", tmp_path)))
    assert found.hover_throttle.value == pytest.approx(HOVER_THROTTLE, rel=0.02)
    assert found.motor_lag_s.high < 0.025
    assert found.turns["roll"].gain_per_s.value == pytest.approx(TILT_GAIN_PER_S, rel=0.2)
