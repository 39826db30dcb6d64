"""What the launch tests share. Importing it skips them where the real packages are missing."""

import pytest

# Not `launch`: from the repository's root, that name finds the folder of launch files.
launch_testing = pytest.importorskip(
    "launch_testing", reason="launch_testing is not on PyPI; source a ROS 2 installation"
)


def including(name, **arguments):
    """A test description that runs one of the installed launch files."""
    from ament_index_python.packages import get_package_share_directory
    from launch import LaunchDescription
    from launch.actions import IncludeLaunchDescription, SetLaunchConfiguration
    from launch_testing.actions import ReadyToTest

    path = f"{get_package_share_directory('uav_learning')}/launch/{name}"
    include = IncludeLaunchDescription(path, launch_arguments=arguments.items())
    # On a busy machine, exiting can take longer than the 5 s after which launch starts killing.
    patience = [SetLaunchConfiguration(f"{name}_timeout", "60") for name in ("sigterm", "sigkill")]
    return LaunchDescription([*patience, include, ReadyToTest()])
