"""Builds a `mavros_msgs` for tests, as PyPI has none: `python test/mavros_interfaces.py`.

It declares only the interfaces that the bridge uses, and goes into the running Python's virtual
environment, which needs requirements/ros.txt, requirements/interfaces.txt, CMake and a compiler.
"""

import importlib.util
import os
import re
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import numpy as np

ESTIMATOR_FLAGS = """attitude velocity_horiz velocity_vert pos_horiz_rel pos_horiz_abs pos_vert_abs
pos_vert_agl const_pos_mode pred_pos_horiz_rel pred_pos_horiz_abs gps_glitch accel_error"""
MESSAGES = {  # each starts with a header
    "State": "bool connected, bool armed, bool guided, bool manual_input, string mode, "
    "uint8 system_status",
    "ExtendedState": "uint8 vtol_state, uint8 landed_state",
    "EstimatorStatus": ", ".join(f"bool {name}_status_flag" for name in ESTIMATOR_FLAGS.split()),
    "AttitudeTarget": "uint8 type_mask, geometry_msgs/Quaternion orientation, "
    "geometry_msgs/Vector3 body_rate, float32 thrust",
    "PositionTarget": "uint8 coordinate_frame, uint16 type_mask, geometry_msgs/Point position, "
    "geometry_msgs/Vector3 velocity, geometry_msgs/Vector3 acceleration_or_force, float32 yaw, "
    "float32 yaw_rate",
    "TimesyncStatus": "uint64 remote_timestamp_ns, int64 observed_offset_ns, "
    "int64 estimated_offset_ns, float32 round_trip_time_ms",
    "VfrHud": "float32 airspeed, float32 groundspeed, int16 heading, float32 throttle, "
    "float32 altitude, float32 climb",
}
SERVICES = {
    "SetMode": "uint8 base_mode, string custom_mode, ---, bool mode_sent",
    "MessageInterval": "uint32 message_id, float32 message_rate, ---, bool success",
    "CommandLong": "bool broadcast, uint16 command, uint8 confirmation, "
    + "".join(f"float32 param{number}, " for number in range(1, 8))
    + "---, bool success, uint8 result",
}
INTERFACES = {f"msg/{k}.msg": f"std_msgs/Header header, {v}" for k, v in MESSAGES.items()} | {
    f"srv/{name}.srv": fields for name, fields in SERVICES.items()
}
PACKAGE = """<package format="3">
  <name>mavros_msgs</name>
  <version>0.0.0</version>
  <description>A few of MAVROS's interfaces, for tests only.</description>
  <maintainer email="maintainers@example.org">The uav_learning maintainers</maintainer>
  <license>Apache-2.0</license>
  <member_of_group>rosidl_interface_packages</member_of_group>
</package>"""
CMAKE = f"""cmake_minimum_required(VERSION 3.16)
project(mavros_msgs)
foreach(name ament_cmake rosidl_default_generators std_msgs geometry_msgs)
  find_package(${{name}} REQUIRED)
endforeach()
rosidl_generate_interfaces(mavros_msgs {" ".join(INTERFACES)} DEPENDENCIES std_msgs geometry_msgs)
ament_package()"""


def point_wheels_at_this_python(prefix):
    """The wheels' CMake files name the include folders of the machine that built them."""
    for path in prefix.glob("share/*/cmake/*Export.cmake"):
        text = re.sub(r'/opt/python/[^;"]*/numpy/[^;"]*', np.get_include(), path.read_text())
        path.write_text(re.sub(r'/opt/python/[^;"]*', sysconfig.get_path("include"), text))


def build(prefix):
    environment = os.environ | {
        "AMENT_PREFIX_PATH": str(prefix),
        "PATH": f"{prefix / 'bin'}:{os.environ['PATH']}",
    }
    files = {name: fields.replace(", ", "\n") for name, fields in INTERFACES.items()}
    with tempfile.TemporaryDirectory() as folder:
        for name, text in (files | {"package.xml": PACKAGE, "CMakeLists.txt": CMAKE}).items():
            Path(folder, name).parent.mkdir(exist_ok=True)
            Path(folder, name).write_text(f"{text}\n")
        options = {
            "CMAKE_PREFIX_PATH": prefix,
            "CMAKE_INSTALL_PREFIX": prefix,
            "Python3_EXECUTABLE": sys.executable,
            "BUILD_TESTING": "OFF",
        }
        for arguments in (
            ["-B", "build", "-Wno-dev", *(f"-D{key}={value}" for key, value in options.items())],
            ["--build", "build", "--parallel", str(os.cpu_count()), "--target", "install"],
        ):
            command = ["cmake", *arguments]
            subprocess.run(
                command, cwd=folder, env=environment, stdout=subprocess.DEVNULL, check=True
            )


if __name__ == "__main__":
    if sys.prefix == sys.base_prefix:
        sys.exit("run this with a virtual environment's Python")
    if importlib.util.find_spec("mavros_msgs") is None:
        point_wheels_at_this_python(Path(sys.prefix))
        build(Path(sys.prefix))
