import tempfile
import unittest
from pathlib import Path

import pytest
from launching import including, launch_testing

from uav_learning import load_policy
from uav_learning.tasks.catalogue import TASKS


@pytest.mark.launch_test
def generate_test_description():
    folder = tempfile.TemporaryDirectory()
    return including("train.launch.py", profile="ideal", out=folder.name), {"folder": folder}


class TestTraining(unittest.TestCase):
    def test_the_last_task_is_saved(self, proc_output):
        proc_output.assertWaitFor("fw-waypoint.yaml", timeout=1800)


@launch_testing.post_shutdown_test()
class TestShutdown(unittest.TestCase):
    def test_all_six_are_trained_and_the_node_exits_cleanly(self, proc_info, folder):
        with folder:
            for task in TASKS:
                assert load_policy(Path(folder.name, f"{task}.yaml")).held_out.success_rate >= 0.99
        assert [process.returncode for process in proc_info] == [0]
