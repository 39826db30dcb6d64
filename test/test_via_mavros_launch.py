import tempfile
import unittest

import pytest
from launching import including, launch_testing
from ros_graph import PATIENT_LIMITS, patient_policy, running_graph
from std_msgs.msg import Bool
from std_srvs.srv import SetBool

from uav_learning.nodes.common import LATCHED

TFMessage = pytest.importorskip("tf2_msgs.msg").TFMessage
pytest.importorskip("mavros_msgs")


@pytest.mark.launch_test
def generate_test_description():
    folder = tempfile.TemporaryDirectory()
    arguments = {"policy": patient_policy("hover", folder.name), "limits": PATIENT_LIMITS}
    description = including(
        "fly_sim.launch.py", namespace="bridged", via_mavros="true", **arguments
    )
    return description, {"folder": folder}


class TestFlight(unittest.TestCase):
    def test_the_bridge_waits_to_be_engaged(self):
        with running_graph() as graph:
            engaged = graph.listen(Bool, "/bridged/engaged", LATCHED)
            frames = graph.listen(TFMessage, "/bridged/tf", 10)
            graph.until(lambda: len(frames) > 30 and engaged)
            assert [message.data for message in engaged] == [False]
            assert frames[-1].transforms[0].child_frame_id == "bridged/base_link"

            def is_granted():
                graph.spin(0.5)
                return graph.call(SetBool, "/bridged/engage", data=True).success

            graph.until(is_granted)
            graph.until(lambda: any(message.data for message in engaged))


@launch_testing.post_shutdown_test()
class TestShutdown(unittest.TestCase):
    def test_every_node_exits_cleanly(self, proc_info, folder):
        folder.cleanup()
        assert [process.returncode for process in proc_info] == [0, 0, 0, 0]
