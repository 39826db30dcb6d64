"""`uav-learning identify`, on ArduCopter's DataFlash logs."""

import functools

import calibration_flights as flights
import dataflash_files
import numpy as np
import pytest

from uav_learning.errors import InputError
from uav_learning.identification.fit import identify
from uav_learning.identification.logs import read_record

LANDED = 18


def flight():
    return flights.calm_flight(7)


@functools.cache
def messages():
    return dataflash_files.messages_of(*flight())


@pytest.fixture
def dataflash(tmp_path):
    return functools.partial(dataflash_files.write_dataflash, tmp_path / "a.bin", flight()[0])


def test_fits_a_pilots_flight_at_the_default_logging_rates(dataflash):
    found = identify(read_record(dataflash(messages())))
    flights.assert_close(found.values, flights.truth(*flight()))


def test_takes_the_frame_and_the_position_source_from_the_parameters(dataflash):
    record = read_record(dataflash(messages(), FRAME_CLASS=2, EK3_SRC1_POSXY=6))
    assert (len(record.build.rotors), record.gps) == (6, False)


def test_reads_the_messages_of_old_releases(dataflash):
    old = messages().copy()
    old["NKF1"] = old.pop("XKF1")
    times_s, imu = old["IMU"]
    old["IMU"] = times_s, {name: column for name, column in imu.items() if name != "I"}
    new, old = (read_record(dataflash(each)) for each in (messages(), old))
    assert np.array_equal(old.velocity_mps.values, new.velocity_mps.values)
    assert np.array_equal(old.rates_radps.values, new.rates_radps.values)


def test_takes_the_estimator_core_that_flew_and_notes_when_it_had_no_fix(dataflash):
    times_s, states = messages()["XKF1"]
    both_s, cores = np.repeat(times_s, 2), np.tile([0, 1], len(times_s))
    states = {name: np.repeat(column, 2) * cores for name, column in states.items()}
    status = {"C": cores, "PI": np.ones(len(cores)), "SS": np.where(both_s < 10.0, 0b101, 0b111)}
    two = messages() | {"XKF1": (both_s, states | {"C": cores}), "XKF4": (both_s, status)}
    one, two = (read_record(dataflash(each)) for each in (messages(), two))
    assert np.array_equal(two.velocity_mps.values, one.velocity_mps.values)
    assert np.array_equal(two.navigating.values[:, 0] > 0, times_s >= 10.0)


@pytest.mark.parametrize(
    ("change", "more", "cause"),
    [
        ({}, {"banner": b"ArduPlane V4.6.0"}, "a log of ArduPlane"),
        ({}, {"FRAME_CLASS": 6}, "helicopter"),
        ({"EV": (np.zeros(1), {"Id": [LANDED]})}, {}, "no take-off"),
        ({"RATE": (np.zeros(0), {})}, {}, "no valid RATE messages; set LOG_BITMASK"),
    ],
)
def test_refuses_a_log_and_names_the_cause(dataflash, change, more, cause):
    with pytest.raises(InputError, match=cause):
        read_record(dataflash(messages() | change, **more))


def test_asks_for_the_binary_of_a_text_log(tmp_path):
    (tmp_path / "a.log").write_text("FMT, 128, 89, FMT, BBnNZ, Type,Length,Name,Format,Columns\n")
    with pytest.raises(InputError, match=r"give the \.bin"):
        read_record(tmp_path / "a.log")
