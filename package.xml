<?xml version="1.0"?>
<?xml-model href="http://download.ros.org/schema/package_format3.xsd" schematypens="http://www.w3.org/2001/XMLSchema"?>
<package format="3">
  <name>uav_learning</name>
  <version>0.2.0</version>
  <description>Train a readable flight policy in seconds, and fly it through ROS 2.</description>
  <maintainer email="maintainers@example.org">The uav_learning maintainers</maintainer>
  <license>Apache-2.0</license>

  <!-- Flying -->
  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>builtin_interfaces</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>mavros</exec_depend>
  <exec_depend>mavros_extras</exec_depend>
  <exec_depend>mavros_msgs</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-yaml</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>
  <exec_depend>trajectory_msgs</exec_depend>
  <exec_depend>visualization_msgs</exec_depend>

  <!-- Training. Humble's NumPy is too old for it, and a companion computer needs none of it. -->
  <exec_depend condition="$ROS_DISTRO != humble">python3-gymnasium-pip</exec_depend>
  <exec_depend condition="$ROS_DISTRO != humble">python3-matplotlib</exec_depend>
  <exec_depend condition="$ROS_DISTRO != humble">python3-numba</exec_depend>
  <exec_depend condition="$ROS_DISTRO != humble">python3-scipy</exec_depend>
  <exec_depend condition="$ROS_DISTRO != humble">python3-tqdm</exec_depend>

  <test_depend>launch_testing</test_depend>
  <test_depend>launch_testing_ros</test_depend>
  <test_depend>python3-hypothesis</test_depend>
  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
