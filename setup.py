from pathlib import Path

from setuptools import find_packages, setup

NAME = "uav_learning"
MESSAGES = [
    "std",
    "geometry",
    "nav",
    "sensor",
    "trajectory",
    "diagnostic",
    "rosgraph",
    "visualization",
]
ROS_WHEELS = [
    "ros-jazzy-rclpy[fastrtps]>=7.1,<8",
    "ros-jazzy-std-srvs",
    *(f"ros-jazzy-{name}-msgs" for name in MESSAGES),
]


def shared(folder: str) -> tuple[str, list[str]]:
    files = sorted(str(path) for path in Path(folder).iterdir() if path.is_file())
    return f"share/{NAME}/{folder}", files


setup(
    name=NAME,
    version="0.2.0",
    description="Train a readable flight policy in seconds, and fly it through ROS 2.",
    license="Apache-2.0",
    python_requires=">=3.10",
    packages=find_packages(include=[NAME, f"{NAME}.*"]),
    package_data={
        "": ["py.typed", "*.html", "*.in", "*.yaml", "airframes/*.yaml", "policies/*.yaml"]
    },
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        shared("launch"),
        shared("config"),
        shared("hook"),
    ],
    install_requires=[
        "gymnasium>=1.1",
        "matplotlib>=3.6",
        "numba>=0.60",
        "numpy>=1.26",
        "pyyaml>=5.4",
        "scipy>=1.11",
        "tqdm>=4.60",
    ],
    extras_require={
        "ros": ROS_WHEELS,
        "measure": ["aerosandbox>=4.2"],
        "cluster": ["dask[distributed]"],
        "onnx": ["onnx>=1.17"],
        "sb3": ["stable-baselines3>=2.6"],
        # colcon runs pytest only if this extra names it. launch_testing crashes pytest 9.1.
        "test": [
            "pytest<9.1",
            "hypothesis",
            "dask[distributed]",
            "pymavlink",
            "pyulog",
            "onnx",
            "onnxruntime",
        ],
    },
    entry_points={
        "console_scripts": [
            f"uav-learning = {NAME}.cli.main:main",
            f"trainer_node = {NAME}.nodes.trainer:main",
            f"policy_node = {NAME}.nodes.policy:main",
            f"simulator_node = {NAME}.nodes.simulator:main",
            f"mavros_bridge_node = {NAME}.nodes.mavros_bridge:main",
            f"guard_node = {NAME}.nodes.guard:main",
            f"mavros_simulator_node = {NAME}.nodes.mavros_simulator:main",
        ]
    },
    zip_safe=False,
)
