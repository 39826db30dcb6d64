name: test

on: [push, pull_request]

jobs:
  # ROS from PyPI, as `make test` uses on a bare machine. The launch tests skip here.
  wheels:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run

  # An official ROS, with the real launch, launch_testing and mavros_msgs.
  jazzy:
    runs-on: ubuntu-24.04
    container: ros:jazzy
    steps:
      - uses: actions/checkout@v4
      - run: >-
          apt-get update && apt-get install -y python3-venv
          ros-jazzy-launch-testing-ros ros-jazzy-mavros-msgs ros-jazzy-visualization-msgs
      - run: source /opt/ros/jazzy/setup.bash && .ci/run
        shell: bash

  # The oldest ROS that flies: Python 3.10 and NumPy 1.21, without Numba.
  humble:
    runs-on: ubuntu-24.04
    container: ros:humble
    env:
      ROS_LOCALHOST_ONLY: "1"
      PYTHONPATH: test # its pytest is too old to read this from pyproject.toml
    steps:
      - uses: actions/checkout@v4
      - run: >-
          apt-get update && apt-get install -y python3-hypothesis python3-matplotlib python3-scipy
          ros-humble-launch-testing-ros ros-humble-mavros-msgs ros-humble-visualization-msgs
      - run: |
          source /opt/ros/humble/setup.bash
          colcon build
          source install/setup.bash
          python3 -m pytest test/test_bridge.py test/test_bridge_nodes.py test/test_flight_graph.py \
            test/test_calibration_flight.py test/test_fly_mavros_launch.py \
            test/test_fly_sim_launch.py test/test_via_mavros_launch.py
        shell: bash
