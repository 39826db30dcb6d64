"""Fly a policy on a real autopilot, or the calibration flight. Read docs/first-flight.md first."""

from launch import LaunchDescription

from uav_learning.nodes.graph import SystemId, flight_with_mavros
from uav_learning.nodes.launching import describe_launch


def generate_launch_description() -> LaunchDescription:
    return describe_launch(
        flight_with_mavros,
        policy=(str, "A policy file that passed in the flight profile, for this vehicle."),
        task=(str, "FILE.py:CLASS, for a policy of your own task."),
        controller=(str, "FILE.py:CLASS, for a policy that is your own controller."),
        airframe=(str, "This vehicle's airframe file. A policy for another is refused."),
        calibrate=(bool, "Fly the calibration flight when engaged. Needs airframe, and no policy."),
        fcu_url=(str, "Starts MAVROS on this link. Default: use a MAVROS that is running."),
        system_id=(SystemId, "The autopilot's MAVLink system id, for fcu_url. Default: 1."),
        route=(str, "A route or trajectory file, flown each time that control begins."),
        limits=(str, "A file that changes the fence and the other limits."),
        shadow=(bool, "Compute and log commands, but never send one."),
        network=(bool, "Let other computers reach these nodes, and so engage and command them."),
        allow_unmeasured=(bool, "Accept an airframe whose rate loop is only an estimate."),
        log_folder=(str, "Where flight logs go. Default: ~/.ros/uav_learning."),
    )
