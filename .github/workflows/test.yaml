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
