"""The speed benchmark's whole commands, each from the start of its process to its exit."""

import dataclasses
import json
import lzma
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import large_logs as logs
from peers import ROOT
from tables import figure, markdown

from uav_learning import load_airframe
from uav_learning.flight.policy import shipped_policy
from uav_learning.vehicles.airframe import format_airframe

FIRST_RELEASE = "a4f459e"
# A child's peak memory starts from its parent's, so each command gets a small parent of its own.
STOPWATCH = """
import resource, subprocess, sys, time
started_s = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
peak_kib = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print([time.perf_counter() - started_s, peak_kib * 1024e-6, status])
"""
QUADROTOR = "{autopilot: px4, mass_kg: 3.2, arm_length_m: 0.33, hover_throttle: 0.47}"
HEXACOPTER = """
{autopilot: ardupilot, gps: true, mass_kg: 2.6, hover_throttle: 0.38, rotors: [
  {x_m: 0.24, y_m: 0.14, spin: cw}, {x_m: 0.24, y_m: -0.14, spin: ccw},
  {x_m: 0.0, y_m: 0.28, spin: ccw}, {x_m: 0.0, y_m: -0.28, spin: cw},
  {x_m: -0.24, y_m: 0.14, spin: cw}, {x_m: -0.24, y_m: -0.14, spin: ccw}]}
"""


class Timed(NamedTuple):
    seconds: float
    peak_mb: float
    status: int  # 1 if what it judged fell short


def timed(*arguments: object, **environment: str) -> Timed:
    """`uav-learning`, run in an empty folder. As in an installed package, bytecode is kept."""
    command = [sys.executable, "-m", "uav_learning", *map(str, arguments)]
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", **environment}
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(
            [sys.executable, "-c", STOPWATCH, *command],
            cwd=folder,
            env=environment,
            capture_output=True,
            text=True,
            check=True,
        )
    result = Timed(*json.loads(done.stdout))
    if result.status not in (0, 1) or "Traceback" in done.stderr:
        sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")
    return result


def training() -> str:
    """Each command starts from an empty cache, which its later rows find as it was left."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def written(text: str) -> Path:
            (path := folder / f"{hash(text)}.yaml").write_text(text)
            return path

        def edited(shipped: str) -> tuple[str, Path]:
            frame = load_airframe(shipped)
            changes = {
                "inertia_kgm2": frame.inertia_kgm2 * 1.1,
                "motor_lag_s": 1.1 * frame.motor_lag_s,
            }
            text = format_airframe(dataclasses.replace(frame, **changes))
            return f"`{shipped}`, with its inertia and motor lag edited", written(text)

        x500 = [("`x500`, from an empty cache", "x500"), edited("x500")]
        vehicles = {
            "train hover": [
                *x500,
                ("`examples/my_quad.yaml`", ROOT / "examples/my_quad.yaml"),
                ("Another four-line quadrotor, of 3.2 kg", written(QUADROTOR)),
                ("An ArduPilot hexacopter with GPS", written(HEXACOPTER)),
            ],
            "train trajectory --policy neural": x500,
            "train fw-cruise": [
                ("`aerosonde`, from an empty cache", "aerosonde"),
                edited("aerosonde"),
            ],
        }
        timed("train", "hover", "--profile", "ideal")  # writes the bytecode
        yardstick_s = _first_release_s(folder)
        rows = [("T", "`quad250`, once compiled", "", "", figure(yardstick_s), "1")]
        for command, airframes in vehicles.items():
            cache = folder / command
            for what, airframe in airframes:
                known = len(list(cache.rglob("*.bin")))
                run = timed(*command.split(), "--airframe", airframe, NUMBA_CACHE_DIR=str(cache))
                compiled = str(len(list(cache.rglob("*.bin"))) - known)
                times = figure(run.seconds), figure(run.seconds / yardstick_s)
                rows.append((f"`{command}`", what, compiled, "no" if run.status else "yes", *times))
    return markdown(
        ("Command", "Vehicle", "Programs compiled", "Passed", "Seconds", "Over T"), rows
    )


def others() -> str:
    hover, curve, wing = map(shipped_policy, ("hover", "trajectory", "fw-waypoint"))
    data = ROOT / "test/data"
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "flight.jsonl")
        log.write_bytes(lzma.decompress((data / "arducopter_shadow.jsonl.xz").read_bytes()))
        a_log = f"A flight log of {log.stat().st_size / 1e6:.0f} MB"
        dump = data / "rate_responses/px4_stock.param", "--mass", 2, "--arm-length", 0.25
        network = data / "onnx/ppo_dynamo.onnx", "--task", "hover", "--profile", "ideal"
        runs = [
            ("--help", "", ()),
            ("airframe", "A PX4 parameter file", (*dump, "--out", "quad.yaml")),
            ("certify", "`hover`", (hover, "--out", "policy.yaml")),
            ("certify", "`fw-waypoint`", (wing, "--out", "policy.yaml")),
            ("evaluate", "`hover`, 1,000 episodes", (hover,)),
            ("evaluate", "`hover`, 200,000 episodes", (hover, "--episodes", 200_000)),
            ("stress", "`hover`", (hover,)),
            ("stress", "`fw-waypoint`", (wing,)),
            ("diagnose", "`hover`", ("hover",)),
            ("rehearse", "`hover`, every fault", (hover,)),
            ("fly", "`trajectory`, 10 s in lockstep", (curve, "--lockstep", "--duration", 10)),
            ("import", "A PPO network, as ONNX", (*network, "--out", "policy.yaml")),
            ("export", "`trajectory`, as C", (curve, "--out", "law.c")),
            ("plot", a_log, (log, "--out", "flight.png")),
            ("identify", a_log, (log,)),
        ]
        # The first run may have to compile.
        best = [min(timed(name, *arguments) for _ in range(2)) for name, _, arguments in runs]
    return _costs([(*run[:2], result) for run, result in zip(runs, best, strict=True)])


def large_logs() -> str:
    with tempfile.TemporaryDirectory() as folder:
        log = logs.write_flight_log(Path(folder, "large.jsonl"))
        rows = [
            ("plot", "A flight log of 1 GB", timed("plot", log, "--out", "flight.png")),
            ("identify", "A flight log of 1 GB", timed("identify", log)),
        ]
        log.unlink()
        log = logs.write_ulog(Path(folder, "large.ulg"))
        return _costs([*rows, ("identify", "A ULog of 1 GB", timed("identify", log))])


def _costs(runs: list[tuple[str, str, Timed]]) -> str:
    rows = [(f"`{name}`", on, figure(r.seconds), f"{r.peak_mb:.0f}") for name, on, r in runs]
    return markdown(("Command", "On", "Seconds", "Peak memory, MB"), rows)


def _first_release_s(folder: Path) -> float:
    """T: its `train hover`, the better of two runs after one that compiles."""
    archive = subprocess.check_output(["git", "archive", FIRST_RELEASE], cwd=ROOT)
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    return min(timed("train", "hover", PYTHONPATH=str(folder)).seconds for _ in range(3))
