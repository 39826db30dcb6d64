import tempfile
import unittest
from pathlib import Path

import pytest
from launching import including, launch_testing
from ros_graph import running_graph
from std_srvs.srv import SetBool

pytest.importorskip("mavros_msgs")


@pytest.mark.launch_test
def generate_test_description():
    folder = tempfile.TemporaryDirectory()
    arguments = {"calibrate": "true", "airframe": "x500", "log_folder": folder.name}
    return including("fly_mavros.launch.py", namespace="real", **arguments), {"folder": folder}


class TestStart(unittest.TestCase):
    def test_it_refuses_without_an_autopilot(self):
        with running_graph() as graph:
            assert "not connected" in graph.call(SetBool, "/real/engage", data=True).message
            graph.until(lambda: graph.probe.count_publishers("/real/guard_ready"))

    def test_its_nodes_stay_on_this_computer_unless_asked(self):
        """The nodes are only described here, and never started."""
        from launch import LaunchContext

        from uav_learning.nodes.graph import flight_with_mavros
        from uav_learning.nodes.launching import describe_launch

        kinds = {"calibrate": (bool, ""), "airframe": (str, ""), "network": (bool, "")}
        *_, start = describe_launch(flight_with_mavros, **kinds).entities
        for network, is_local in (("", True), ("false", True), ("true", False)):
            context = LaunchContext()
            context.launch_configurations.update(
                calibrate="true", airframe="x500", namespace="", network=network
            )
            assert [bool(node.additional_env) for node in start.execute(context)] == [is_local] * 2


@launch_testing.post_shutdown_test()
class TestShutdown(unittest.TestCase):
    def test_every_node_exits_cleanly(self, proc_info, folder):
        with folder:
            assert len(list(Path(folder.name).glob("flight-*.jsonl"))) == 1
        assert [process.returncode for process in proc_info] == [0, 0]
