"""Train policies: all six by default."""

from launch import LaunchDescription

from uav_learning.nodes.graph import NodeSpec
from uav_learning.nodes.launching import describe_launch


def generate_launch_description() -> LaunchDescription:
    return describe_launch(
        lambda **given: [NodeSpec("trainer", given)],
        task=(str, "A task, FILE.py:CLASS, or all. Default: all."),
        airframe=(str, "A shipped airframe's name, or a file."),
        profile=(str, "flight or ideal. Default: flight."),
        policy=(str, "linear or neural. Default: linear."),
        config=(str, "A file of search settings."),
        limits=(str, "A limits file to train and test under."),
        seed=(int, "One seed gives one policy."),
        out=(str, "The policy file, or for all a folder. Default: a new folder under runs/."),
    )
