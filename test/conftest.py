import os
import signal

import pytest
from hypothesis import HealthCheck, settings

from uav_learning.cli.main import main

# DDS stays on this host, in a domain of its own, so no test can reach a real vehicle.
os.environ.update(
    ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST",
    ROS_STATIC_PEERS="",
    ROS_DOMAIN_ID=str(88 + os.getpid() % 13),
)

# A background job ignores Ctrl-C, and the programs that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

# Nothing that Hypothesis does may depend on how busy the machine is.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs `uav-learning` in an empty folder, giving its status, output and error output."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return run
