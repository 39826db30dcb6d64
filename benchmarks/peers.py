"""Other simulators, each installed from PyPI into an environment of its own under .peers/."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

BENCHMARKS = Path(__file__).resolve().parent
ROOT = BENCHMARKS.parent
# Each peer, and the libraries that set its speed.
REQUIREMENTS = {
    "crazyflow": ["crazyflow==0.4.0", "jax==0.10.1"],
    "flybots": ["flybots==2.0.0", "numpy==2.4.6"],
    "rotorpy": ["rotorpy==3.0.0", "foundation-policy==1.0.1", "numpy==2.4.6", "scipy==1.17.1"],
    "pyflyt": ["PyFlyt==0.29.0", "pybullet==3.2.7"],
    "jsbsim": ["jsbsim==1.3.3"],
}


def install(peer: str, python: str = sys.executable) -> None:
    """Make the peer's environment with this interpreter, unless it is there already."""
    folder = ROOT / ".peers" / peer
    receipt, wanted = folder / "installed.txt", " ".join(REQUIREMENTS[peer])
    if receipt.is_file() and receipt.read_text() == wanted:
        return
    print(f"Installing {wanted} in {folder}", file=sys.stderr)
    try:
        subprocess.run([python, "-m", "venv", "--clear", folder], check=True)
    except (OSError, subprocess.CalledProcessError):
        sys.exit(f"{python} could not make an environment for {peer}; see --help")
    (folder.parent / "COLCON_IGNORE").touch()
    pip = [str(folder / "bin/python"), "-m", "pip", "install", "--quiet", *REQUIREMENTS[peer]]
    subprocess.run(pip, check=True, stdout=sys.stderr)
    receipt.write_text(wanted)


def run(peer: str, script: str, *arguments: str | Path) -> Any:
    """Run a script from this folder in the peer's environment, and read its `answer.json`.

    Peers print banners and leave logs behind, so the script runs in a temporary folder.
    """
    command = [ROOT / ".peers" / peer / "bin/python", BENCHMARKS / script, *arguments]
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"{script} failed in {peer}'s environment:\n{done.stderr}")
        return json.loads(Path(folder, "answer.json").read_text())


def answer(value: object) -> None:
    """How a script that `run` started hands back its result."""
    Path("answer.json").write_text(json.dumps(value))
