"""What `fly_mavros.launch.py` and the systemd unit start."""

import shlex
from pathlib import Path

import pytest

from uav_learning import InputError
from uav_learning.flight.policy import shipped_policy
from uav_learning.nodes.graph import MavrosSpec, body_frame, flight_with_mavros, local_discovery

HOVER = str(shipped_policy("hover"))


def test_a_flight_has_a_guard_and_no_node_takes_the_others_down():
    *nodes, mavros = flight_with_mavros("udp://127.0.0.1:14540@", 7, policy=HOVER)
    assert [node.name for node in nodes] == ["mavros_bridge", "guard", "policy"]
    assert not any(node.is_vital for node in nodes)
    assert mavros.parameters("")["tgt_system"] == 7


def test_calibrating_takes_an_airframe_and_no_policy():
    *nodes, mavros = flight_with_mavros("/dev/ttyAMA0", calibrate=True, airframe="x500_ardupilot")
    assert [node.name for node in nodes] == ["mavros_bridge", "guard"]
    assert mavros.autopilot == "ardupilot"
    for given in ({}, {"airframe": "x500", "policy": HOVER}):
        with pytest.raises(InputError, match="give airframe"):
            flight_with_mavros(calibrate=True, **given)


@pytest.mark.parametrize(
    ("version", "namespace"),
    [("2.6.0", "a/mavros"), ("2.14.0", "a/mavros"), ("2.15.0", "a"), ("2.16.1", "a")],
)
def test_every_mavros_is_started_so_that_its_topics_are_under_mavros(version, namespace):
    assert MavrosSpec("", "px4").namespace("a", version) == namespace


def test_two_vehicles_with_one_system_id_share_no_name():
    spec = MavrosSpec("", "px4")
    assert dict(spec.remappings("a"))["/uas1/mavlink_sink"] == "/a/uas1/mavlink_sink"
    assert dict(spec.remappings("/b"))["/uas1/mavlink_source"] == "/b/uas1/mavlink_source"
    assert spec.remappings("") == []
    assert [body_frame(each) for each in ("", "/", "a", "/b")] == [
        "base_link",
        "base_link",
        "a/base_link",
        "b/base_link",
    ]


def test_each_distribution_is_kept_local_by_the_variable_that_it_reads():
    assert local_discovery("jazzy") == {
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
        "ROS_STATIC_PEERS": "",
    }
    assert local_discovery("humble")["ROS_LOCALHOST_ONLY"] == "1"


def test_the_systemd_unit_passes_shadow_and_every_argument():
    """systemd splits an Environment line at unquoted spaces, into one variable each."""
    unit = (Path(__file__).parents[1] / "config/uav-learning.service").read_text()
    lines = [line.partition("=")[2] for line in unit.splitlines() if line.startswith("Environment")]
    assert all(len(shlex.split(line)) == 1 for line in lines)
    variables = dict(shlex.split(line)[0].split("=", 1) for line in lines)
    assert variables["SHADOW"] == "true"
    assert len(variables["ARGUMENTS"].split()) > 1
    assert '"shadow:=$$SHADOW" $$ARGUMENTS' in unit
