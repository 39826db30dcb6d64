"""Damaged logs of both autopilots give a fit or a refusal. A hang fails by the alarm."""

import signal
import struct

import calibration_flights as flights
import dataflash_files
import numpy as np
import pytest
import ulog_files

from uav_learning.errors import InputError
from uav_learning.flight.log import MAX_LOG_BYTES
from uav_learning.identification.fit import identify
from uav_learning.identification.fitting.grid import on_grid
from uav_learning.identification.logs import read_record
from uav_learning.identification.logs.ulog_tables import MOST_DAMAGE_BYTES
from uav_learning.identification.record import tidy

HUNG_AFTER_S = 300
ROWS = 1200
HEAD_BYTES = 1500  # about where the definitions end


@pytest.fixture(autouse=True)
def alarm():
    before = signal.signal(signal.SIGALRM, lambda *_: pytest.fail("it hangs"))
    signal.alarm(HUNG_AFTER_S)
    yield
    signal.alarm(0)
    signal.signal(signal.SIGALRM, before)


def flight(write):
    frame, rows = flights.calm_flight(0 if write is write_ulog else 7)
    return frame, rows[:ROWS]


def write_ulog(path):
    frame, rows = flight(write_ulog)
    return ulog_files.write_ulog(path, frame, ulog_files.topics_of(frame, rows))


def write_dataflash(path):
    frame, rows = flight(write_dataflash)
    return dataflash_files.write_dataflash(path, frame, dataflash_files.messages_of(frame, rows))


def cut(data, at, rng):
    return data[:at]


def overwritten(data, at, rng):
    size = rng.integers(1, 3000)
    return data[:at] + rng.bytes(size) + data[at + size :]


def filled(data, at, rng):
    size = rng.integers(1, 600)
    return data[:at] + bytes([rng.choice([1, 255, ord("D")])]) * size + data[at + size :]


def zeroed(data, at, rng):
    size = rng.integers(1, 9)
    return data[:at] + bytes(size) + data[at + size :]


def spliced(data, at, rng):
    return data[:at] + data[rng.integers(0, len(data)) :]


def speckled(data, at, rng):
    damaged = np.frombuffer(data, np.uint8).copy()
    damaged[rng.integers(16, at + 1, 12)] = rng.integers(0, 256, 12)
    return damaged.tobytes()


@pytest.mark.parametrize("write", [write_ulog, write_dataflash])
def test_any_damage_gives_usable_flight_or_a_refusal(tmp_path, write):
    log, rng, outcomes = write(tmp_path / "log"), np.random.default_rng(0), []
    whole = log.read_bytes()
    for damage in (cut, overwritten, filled, zeroed, spliced, speckled):
        for reach in (HEAD_BYTES, len(whole)) * 12:
            log.write_bytes(damage(whole, rng.integers(16, reach), rng))
            try:
                grid = on_grid(read_record(log))
            except InputError:
                outcomes.append(False)
                continue
            outcomes.append(True)
            assert len(grid.times_s) <= 2 * ROWS
            assert np.isfinite(grid.rates_radps).all()
    assert 0.4 < np.mean(outcomes) < 0.9


@pytest.mark.parametrize("write", [write_ulog, write_dataflash])
def test_the_flight_around_the_damage_is_still_fitted(tmp_path, write):
    log, rng = write(tmp_path / "log"), np.random.default_rng(0)
    data = log.read_bytes()
    data = speckled(overwritten(data, len(data) // 2, rng), len(data) - 1, rng)
    log.write_bytes(data[:-7] + rng.bytes(50_000))
    hover = identify(read_record(log)).hover_throttle.value
    assert hover == pytest.approx(flights.truth(*flight(write))["hover_throttle"], rel=0.03)


@pytest.mark.parametrize(
    "definition",
    [
        b"vehicle_attitude:uint64_t timestamp;float[999999999] q;",
        b"vehicle_attitude:uint64_t timestamp;vehicle_attitude[99] q;",
    ],
)
def test_a_ulog_topic_of_absurd_size_is_left_out(tmp_path, definition):
    log = write_ulog(tmp_path / "log")
    data, sound = log.read_bytes(), b"vehicle_attitude:uint64_t timestamp;float[4] q;"
    old, new = (struct.pack("<H", len(text)) + b"F" + text for text in (sound, definition))
    log.write_bytes(data.replace(old, new))
    with pytest.raises(InputError, match="no valid vehicle_attitude"):
        read_record(log)


def test_a_ulog_that_is_damaged_in_its_definitions_and_shorter_than_they_claim(tmp_path):
    log = write_ulog(tmp_path / "log")
    data = log.read_bytes()
    log.write_bytes(data[:16] + b"\xff\xff\x00" + data[16:60_000])
    assert read_record(log).notes == ("Parts of the log are damaged, and were left out.",)


def test_a_ulog_is_given_up_after_so_much_damage(tmp_path):
    log = write_ulog(tmp_path / "log")
    data = log.read_bytes()
    log.write_bytes(data[:16] + bytes(MOST_DAMAGE_BYTES) + data[16:])
    with pytest.raises(InputError, match="too damaged"):
        read_record(log)


@pytest.mark.parametrize("length", [0, 2, 255])
def test_a_dataflash_message_of_absurd_length_is_left_out(tmp_path, length):
    log = write_dataflash(tmp_path / "log")
    data = bytearray(log.read_bytes())
    data[data.index(b"RATE") - 1] = length
    log.write_bytes(data)
    with pytest.raises(InputError, match="no valid RATE"):
        read_record(log)


@pytest.mark.parametrize("stamp_s", [0.25, 7.5, -3.0, 1.8e13, np.nan])
def test_a_row_with_a_wrong_stamp_is_left_out(stamp_s):
    times_s = np.arange(10.0)
    times_s[4] = stamp_s
    kept = tidy(times_s, np.arange(10.0))
    assert 4.0 not in kept.values
    assert len(kept.times_s) >= 8


def test_a_log_over_the_limit_is_refused_unread(tmp_path):
    log = write_dataflash(tmp_path / "log")
    with log.open("ab") as file:
        file.truncate(MAX_LOG_BYTES + 1)  # sparse, so it takes no room
    with pytest.raises(InputError, match="over the limit of 1 GB"):
        read_record(log)
