"""`uav-learning identify`, on whole logs of both kinds and on broken ones."""

import dataclasses
import functools
import json
import mmap

import calibration_flights as flights
import dataflash_files
import numpy as np
import pytest
import pyulog
import ulog_files as ulogs

from uav_learning.flight.log import LogWriter
from uav_learning.identification.airframe_file import draft_airframe
from uav_learning.identification.fit import identify
from uav_learning.identification.fitting.spans import LONGEST_USED_S, usable_spans_s
from uav_learning.identification.logs import flight_log, read_record, tables, ulog_tables
from uav_learning.maths import Vec3
from uav_learning.vehicles.airframe import load_airframe
from uav_learning.vehicles.envelope import Conditions


def flight():
    return flights.calm_flight(0)


@functools.cache
def topics():
    return ulogs.topics_of(*flight())


@pytest.fixture
def ulog(tmp_path):
    return lambda topics, **more: ulogs.write_ulog(tmp_path / "a.ulg", flight()[0], topics, **more)


def assert_identifies(
    log, names=("hover_throttle", "drag_per_s", "motor_lag_s", "pitch_gain_per_s")
):
    truth = flights.truth(*flight())
    flights.assert_close(identify(read_record(log)).values, {name: truth[name] for name in names})


def test_writes_an_airframe_and_a_plot_that_do_not_hold_the_location(cli, ulog, tmp_path):
    status, out, _ = cli("identify", ulog(topics()), "--mass", 1.2, "--json")
    answer, truth = json.loads(out), flights.truth(*flight())
    assert status == 0
    for name in ("hover_throttle", "drag_per_s", "motor_lag_s"):
        low, high = answer["intervals"][name]
        assert low < answer[name] < high
        assert answer[name] == pytest.approx(truth[name], rel=0.02 if "hover" in name else 0.2)
    frame = load_airframe(answer["airframe"])
    assert (frame.mass_kg, frame.gps) == (1.2, True)
    assert frame.rate_gains.p == pytest.approx(flight()[0].rate_gains.p, rel=1e-3)
    assert (tmp_path / answer["plot"]).read_bytes().startswith(b"\x89PNG")
    written = (tmp_path / answer["airframe"]).read_text() + " ".join(answer["notes"])
    assert not any(place in written for place in ("47.3", "8.54", "488.2", "1234", "5678"))


def test_fits_the_bridges_calibration_flight(ulog):
    frame = dataclasses.replace(flight()[0], gps=False, position_lead_s=0.1)
    rows = flights.fly(frame, 0, flights.calibrating(frame))
    found = identify(read_record(ulog(ulogs.topics_of(frame, rows))))
    flights.assert_close(found.values, flights.truth(frame, rows))
    assert not found.advice
    assert draft_airframe(found).document["position_lead_s"] == pytest.approx(0.1, abs=0.025)


def test_decodes_what_pyulog_does(ulog):
    log = ulog(topics())
    theirs = pyulog.ULog(str(log))
    wanted = {topic.name: topic.data for topic in theirs.data_list}
    with log.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        (ours,) = ulog_tables.ULog(data, wanted).read_blocks()
    assert tables.ParameterHistory(ours.pop("parameters")).last == theirs.initial_parameters
    np.testing.assert_equal(ours, wanted)


def test_takes_only_the_tuning_from_the_parameters(ulog):
    plain = read_record(ulog(topics())).tuning
    assert read_record(ulog(topics(), SIH_MASS=9.0, SIH_KDV=3.0, MPC_THR_HOVER=0.9)).tuning == plain
    doubled = read_record(ulog(topics(), MC_ROLLRATE_K=2.0)).tuning.rate_gains
    assert doubled.p == plain.rate_gains.p._replace(x=2 * plain.rate_gains.p.x)


def test_reads_the_topics_of_old_releases(ulog):
    assert_identifies(ulog(ulogs.topics_of(*flight(), old_names=True)))


def test_reads_a_log_with_two_flights_dropouts_and_a_cut_end(ulog):
    rest = ulogs.without(topics(), lambda t: t > 8.0)
    rest = ulogs.with_field(rest, "vehicle_land_detected", "landed", 1.0)
    rest = ulogs.with_field(rest, "vehicle_rates_setpoint", "thrust_body", (0.0, 0.0, -0.2))
    whole = ulogs.joined(rest, topics(), rest, topics())
    log = ulog(ulogs.without(whole, lambda t: t % 17.0 < 0.6))
    log.write_bytes(log.read_bytes()[:-1003])
    assert_identifies(log)


def test_the_wind_may_change_between_flights(tmp_path):
    frame = flights.in_calm(flights.random_airframe(36))
    east, west = (
        flights.fly(frame, 0, conditions=Conditions(wind_mps=Vec3(speed, 0, 0), delay_s=0.02))
        for speed in (4.0, -4.0)
    )
    rest = ulogs.without(topics(), lambda t: t > 8.0)
    rest = ulogs.with_field(rest, "vehicle_land_detected", "landed", 1.0)
    whole = ulogs.joined(ulogs.topics_of(frame, east), rest, ulogs.topics_of(frame, west))
    found = identify(read_record(ulogs.write_ulog(tmp_path / "a.ulg", frame, whole)))
    flights.assert_close(found.values, flights.truth(frame, east))


def test_frequent_dropouts_are_named(ulog):
    found = identify(read_record(ulog(ulogs.without(topics(), lambda t: t % 4.0 < 0.15))))
    assert "Dropouts" in found.advice[0]


def test_uses_the_liveliest_part_of_a_long_log(ulog):
    quiet = topics()
    for axis in ("roll", "pitch", "yaw"):
        quiet = ulogs.with_field(quiet, "vehicle_rates_setpoint", axis, 0.0)
    spans_s = np.array(usable_spans_s(read_record(ulog(ulogs.joined(*[quiet] * 4, topics())))))
    assert np.diff(spans_s).sum() <= LONGEST_USED_S
    assert spans_s.max() > ulogs.BOOT_S + 300.0


@pytest.mark.parametrize("kind", ["ulog", "dataflash", "own"])
def test_a_log_too_large_to_hold_keeps_its_liveliest_blocks(tmp_path, monkeypatch, kind):
    frame, rows = flights.calm_flight(7 if kind == "dataflash" else 0)
    start = rows[0]._replace(sent=rows[200].sent, followed=rows[200].followed)
    rows = [start] * 3000 + rows + [start] * 3000
    rows = [row._replace(time_s=number * 0.02) for number, row in enumerate(rows)]
    log = tmp_path / "log"
    if kind == "ulog":
        ulogs.write_ulog(log, frame, ulogs.topics_of(frame, rows))
    elif kind == "dataflash":
        dataflash_files.write_dataflash(log, frame, dataflash_files.messages_of(frame, rows))
    else:
        flights.write_log(log, frame, rows)
    whole = read_record(log)
    for module in (tables, flight_log):
        monkeypatch.setattr(module, "BLOCK_BYTES", log.stat().st_size // 30)
    assert np.array_equal(read_record(log).attitude.values, whole.attitude.values)
    monkeypatch.setattr(tables, "KEPT_BYTES", log.stat().st_size // (5 if kind == "own" else 2))
    part = read_record(log)
    times_s = part.setpoint.times_s - whole.setpoint.times_s[0]
    assert len(times_s) < 0.8 * len(whole.setpoint.times_s)
    assert np.diff(times_s[(times_s > 62.0) & (times_s < 118.0)]).max() < 0.11
    assert np.ptp(times_s) > 56.0
    assert (part.tuning, part.flying.values.all()) == (whole.tuning, whole.flying.values.all())


def test_flight_before_the_thrust_curve_changed_is_left_out(ulog):
    log = ulog(topics())
    data, key = log.read_bytes(), b"float THR_MDL_FAC"
    change = bytes([len(key) + 5, 0, ord("P"), len(key)]) + key + np.float32(0.3).tobytes()
    at = data.index(np.uint64((ulogs.BOOT_S + 20.0) * 1e6).tobytes()) - 5
    log.write_bytes(data[:at] + change + data[at:])
    record = read_record(log)
    assert record.tuning.thrust_expo == pytest.approx(0.3)
    assert usable_spans_s(record)[0][0] == pytest.approx(ulogs.BOOT_S + 21.5, abs=0.6)


def test_drag_is_null_without_a_position_fix(cli, ulog):
    blind = ulogs.with_field(topics(), "vehicle_local_position", "v_xy_valid", 0.0)
    answer = json.loads(cli("identify", ulog(blind), "--json")[1])
    assert answer["drag_per_s"] is answer["vertical_drag_per_s"] is None
    assert answer["motor_lag_s"] == pytest.approx(flights.truth(*flight())["motor_lag_s"], rel=0.2)
    assert "drag_per_s" in load_airframe(answer["airframe"]).estimated


@pytest.mark.parametrize("shadow", [False, True])
def test_reads_our_own_log(tmp_path, shadow):
    log = flights.write_log(tmp_path / "flight.jsonl", *flight(), shadow)
    log.write_bytes(log.read_bytes()[:-50])
    assert_identifies(log)
    assert read_record(log).notes == ("Damaged lines were left out: 1.",)


@pytest.mark.parametrize(
    ("change", "parameters", "cause"),
    [
        (dict, {"MAV_TYPE": 1}, "the log of a fixed wing"),
        (dict, {"MAV_TYPE": 22}, "the log of a VTOL"),
        (dict, {"THR_MDL_FAC": 7}, "THR_MDL_FAC: 7 is not between"),
        (lambda t: ulogs.with_field(t, "vehicle_status", "arming_state", 1), {}, "never armed"),
        (lambda t: ulogs.with_field(t, "vehicle_land_detected", "landed", 1), {}, "never left"),
        (lambda t: ulogs.without(t, lambda t: t > 6.0), {}, "too little flight"),
        (lambda t: ulogs.without(t, lambda t: t % 3.0 < 0.5), {}, "in dropouts"),
        (lambda t: ulogs.with_field(t, "vehicle_attitude", "q", (0, 1, 0, 0)), {}, "tumbling"),
        (lambda t: {k: v for k, v in t.items() if "rates" not in k}, {}, "vehicle_rates_setpoint"),
    ],
)
def test_refuses_a_ulog_and_names_the_cause(cli, ulog, tmp_path, change, parameters, cause):
    log = ulog(change(topics()), **parameters)
    status, out, error = cli("identify", log, "--json")
    assert (status, out) == (2, "")
    assert f"{log}: " in error
    assert cause in error
    assert list(tmp_path.iterdir()) == [log]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "is empty"), (b"time,x\n", "is neither"), (b"ULog\x01\x12\x35\x01", "too damaged")],
)
def test_refuses_other_files(cli, tmp_path, content, cause):
    (tmp_path / "log").write_bytes(content)
    assert cause in cli("identify", "log")[2]


@pytest.mark.parametrize(("airspeed_mps", "cause"), [(20.0, "fixed wing"), (0.0, "no flight")])
def test_refuses_our_own_log(cli, tmp_path, airspeed_mps, cause):
    log = LogWriter(tmp_path / "flight.jsonl")
    log.parameters({"MC_ROLLRATE_P": "text", "MAV_TYPE": None})
    log.sample(0.0, airspeed_mps=airspeed_mps)
    log.close()
    assert cause in cli("identify", log.path)[2]


def test_refuses_bad_arguments_and_loses_nothing(cli, ulog, tmp_path):
    log = ulog(topics())
    before = log.read_bytes()
    (tmp_path / "old.yaml").write_text("mine")
    assert "cannot be read" in cli("identify", "absent.ulg")[2]
    assert "kilograms, not grams" in cli("identify", log, "--mass", 1500)[2]
    assert "already exists" in cli("identify", log, "--out", "old.yaml")[2]
    assert "the log's or the plot's" in cli("identify", log, "--out", log, "--overwrite")[2]
    assert ((tmp_path / "old.yaml").read_text(), log.read_bytes()) == ("mine", before)


def test_gives_the_values_but_no_file_if_the_size_cannot_be(cli, ulog, tmp_path):
    status, out, _ = cli("identify", ulog(topics()), "--mass", 150, "--arm-length", 0.1)
    assert status == 1
    assert "hover_throttle" in out
    assert "NO AIRFRAME WAS WRITTEN: mass_kg" in out
    assert not (tmp_path / "runs").exists()
