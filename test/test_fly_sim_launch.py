import math
import unittest

import pytest
from launching import including, launch_testing
from nav_msgs.msg import Odometry
from ros_graph import PATIENT_LIMITS, running_graph

from uav_learning.nodes import messages


@pytest.mark.launch_test
def generate_test_description():
    return including("fly_sim.launch.py", namespace="drone", limits=PATIENT_LIMITS)


class TestFlight(unittest.TestCase):
    def test_the_vehicle_settles_on_its_goal(self):
        with running_graph() as graph:
            odometry = graph.listen(Odometry, "/drone/odom")

            def errors_m():
                positions_m = (messages.state(each).position_m for each in odometry[-50:])
                return [math.dist(position_m, (0, 0, 3)) for position_m in positions_m]

            graph.until(lambda: len(odometry) > 50 and max(errors_m()) < 0.06, timeout_s=60.0)
            assert sum(errors_m()) / 50 < 0.05


@launch_testing.post_shutdown_test()
class TestShutdown(unittest.TestCase):
    def test_every_node_exits_cleanly(self, proc_info):
        assert [process.returncode for process in proc_info] == [0, 0]
