"""Files that each release wrote, and what it flew with them. Neither is ever regenerated."""

import json
from pathlib import Path

import numpy as np
import pytest
import yaml

from uav_learning import evaluate, load_airframe, load_policy
from uav_learning.control.limits import load_limits
from uav_learning.engine.keys import episode_keys
from uav_learning.engine.pilots import network_pilot
from uav_learning.engine.rollouts import Rollouts
from uav_learning.files.schema import to_document
from uav_learning.flight.log import read_log
from uav_learning.flight.route_file import load_route
from uav_learning.learning.sweep_file import load_sweep
from uav_learning.settings import load_settings
from uav_learning.simulation.flight_record import read_record

HERE = Path(__file__).parent
ORBIT = f"{HERE.parent}/examples/orbit.py:Orbit"
GEOMETRIC = f"{HERE.parent}/examples/geometric.py:Geometric"
FORMATS = ["format_1", "format_2"]
FLIGHTS = {
    f"{version}/{name}": flight
    for version in FORMATS
    for name, flight in json.loads((HERE / "data" / f"{version}_flights.json").read_text()).items()
}
READERS = {
    "airframe.multirotor.yaml": load_airframe,
    "airframe.fixed_wing.yaml": load_airframe,
    "settings.yaml": load_settings,
    "limits.yaml": lambda path: load_limits(load_airframe("quad250"), path),
}


def released(name):
    task, controller = (
        ORBIT if "orbit" in name else None,
        GEOMETRIC if "controller" in name else None,
    )
    return load_policy(HERE / name, task, controller)


def flown(policy):
    film = Rollouts(policy.make_task(), network_pilot(policy.shape)).record(
        policy.weights, episode_keys(7, np.arange(2))
    )
    columns = {"positions_m": film.state.position_m, "actions": film.action}
    return {key: np.array(values)[:, :151:30].T for key, values in columns.items()}


def stored(name):
    document = yaml.safe_load((HERE / name).read_text())
    document.pop("format_version", None)
    return document


def assert_holds(opened, written):
    """Every value that was written is there. A later release may add keys, and estimates."""
    if isinstance(written, dict):
        for key in written.keys() - {"estimated"}:
            assert_holds(opened[key], written[key])
    elif isinstance(written, list):
        for pair in zip(opened, written, strict=True):
            assert_holds(*pair)
    else:
        assert opened == written


# The first release flew ArduCopter through a loop that was not that firmware's.
@pytest.mark.parametrize("name", [name for name in FLIGHTS if "arducopter_gps" not in name])
def test_a_released_policy_flies_the_same_path(name):
    for key, values in flown(released(name)).items():
        np.testing.assert_allclose(values, FLIGHTS[name][key], atol=5e-3)


@pytest.mark.parametrize("name", [name for name in FLIGHTS if name.startswith("format_1")])
def test_a_released_policy_earns_its_recorded_return(name):
    policy = released(name)
    assert evaluate(policy, 2000).mean_return == pytest.approx(
        policy.held_out.mean_return, rel=0.01
    )


@pytest.mark.parametrize("name", [name for name in FLIGHTS if name.startswith("format_2")])
def test_a_sealed_policy_opens_whole_with_its_verdict(name, tmp_path):
    policy = load_policy(HERE / name)
    assert policy.reasons == tuple(stored(name)["verdict"]["reasons"])
    policy.save(tmp_path / "again.yaml")
    assert_holds(stored(tmp_path / "again.yaml"), stored(name))


@pytest.mark.parametrize("version", FORMATS)
@pytest.mark.parametrize("name", READERS)
def test_a_file_opens_whole(version, name):
    assert_holds(to_document(READERS[name](HERE / version / name)), stored(f"{version}/{name}"))


@pytest.mark.parametrize(("version", "runs"), [("format_1", 8), ("format_2", 16)])
def test_a_sweep_has_all_its_runs(version, runs):
    assert len(load_sweep(HERE / version / "sweep.yaml")) == runs


def test_a_wing_from_a_tape_measure_keeps_its_size():
    wing = load_airframe(HERE / "format_2/airframe.measured.yaml")
    assert (wing.mass_kg, wing.span_m) == (6.58, 2.8)
    assert wing.wing_area_m2 == pytest.approx(2.8 * (0.41 + 0.3) / 2, rel=0.01)


def test_a_route_opens_whole():
    route = load_route(HERE / "format_2/route.yaml")
    table = np.column_stack([route.positions_m, route.times_s, route.headings_rad])
    assert table.tolist() == [[*each.values()] for each in stored("format_2/route.yaml")["points"]]


def test_a_record_opens_whole():
    rows = np.genfromtxt(path := HERE / "format_2/record.csv", delimiter=",", names=True)
    np.testing.assert_equal(read_record(path), {name: rows[name] for name in rows.dtype.names})


def test_a_flight_log_opens_whole():
    log = read_log(path := HERE / "format_2/flight.jsonl")
    records = [json.loads(line) for line in path.read_text().splitlines()[1:]]
    assert log.events == [(each["t"], each["event"]) for each in records if "event" in each]
    for name in set().union(*records) - {"t", "event", "parameters"}:
        written = [np.ravel(each[name]) for each in records if name in each]
        np.testing.assert_equal(log.channels[name].values, written)
    assert (log.parameters["COM_OF_LOSS_T"], log.damaged_lines) == (0.2, 0)
