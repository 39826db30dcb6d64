import ast
import subprocess
import sys
from pathlib import Path

import pytest

import uav_learning

PACKAGE = Path(uav_learning.__file__).parent
ROS = {
    "rclpy",
    "rcl_interfaces",
    "builtin_interfaces",
    "ament_index_python",
    "launch",
    "launch_ros",
}

# Top to bottom, with the libraries that each layer adds to those of the layers below it.
LAYERS = {
    "cli": {"tqdm"},
    "nodes": set(),
    "identification": set(),
    "report": set(),
    "envs": {"gymnasium", "stable_baselines3", "matplotlib"},
    "exchange": {"onnx"},
    "learning": {"distributed", "dask"},
    "analysis": set(),
    "engine": {"numba", "llvmlite"},
    "simulation": set(),
    "flight": set(),
    "tasks": set(),
    "control": set(),
    "vehicles": {"aerosandbox", "scipy"},
    "autopilots": set(),
    "settings": set(),
    "files": {"yaml", "numpy"},
    "tracing": set(),
    "maths": set(),
    "errors": set(),
}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def test_every_folder_is_a_layer():
    assert {path.stem for path in PACKAGE.glob("[a-z]*") if path.suffix != ".typed"} == set(LAYERS)


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_down(layer):
    below = list(LAYERS)[list(LAYERS).index(layer) :]
    libraries = sys.stdlib_module_names.union(*(LAYERS[name] for name in below))
    for path in [*PACKAGE.glob(f"{layer}/**/*.py"), *PACKAGE.glob(f"{layer}.py")]:
        for top, *rest in imports(path):
            if top == "uav_learning":
                assert not rest or rest[0] in [*below, "__version__"], path
            elif top in ROS or top.endswith(("_msgs", "_srvs")):
                assert layer == "nodes", path
            else:
                assert top in libraries, path


def test_the_flight_code_loads_nothing_heavy():
    script = (
        "import sys, uav_learning, uav_learning.nodes.policy, uav_learning.nodes.simulator\n"
        "from uav_learning.flight import bridge, policy\n"
        "uav_learning.load_policy(policy.shipped_policy('fw-cruise'))\n"
        "print(*{'numba', 'scipy', 'gymnasium', 'matplotlib', 'tqdm'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b""


def test_a_companion_computer_flies_and_says_what_training_lacks():
    def run(*arguments):
        script = (
            "import sys\n"
            "from uav_learning.cli.main import TRAINING_LIBRARIES, main\n"
            "sys.modules.update(dict.fromkeys(TRAINING_LIBRARIES))\n"
            "sys.exit(main())"
        )
        return subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True)

    assert run("fly", "--lockstep", "--duration", "0.2").returncode == 0
    refused = run("train", "hover")
    assert refused.returncode == 2
    assert b"install requirements/run.txt" in refused.stderr
