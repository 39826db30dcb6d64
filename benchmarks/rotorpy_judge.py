"""Our policies against RAPTOR and SE3Control, in RotorPy."""

import hashlib
import json
import math
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal

import peers
from rotorpy_cases import AIRFRAMES, CASES, Case, airframe_file
from tables import markdown

from uav_learning import train
from uav_learning.control.limits import Limits
from uav_learning.flight.policy import load_policy
from uav_learning.vehicles.airframe import load_airframe

Errors = dict[str, float | str]  # by case: metres, or why there is no figure

PEERS = {"RAPTOR": ("raptor",), "SE3Control": ("se3-soft", "se3-stiff")}  # the best setting counts
FAST_LIMITS = AIRFRAMES / "fast_limits.yaml"


def fly(vehicle: str, pilot: str | Path, cases: Iterable[Case], is_quick: bool) -> Errors:
    integrator, names = "quick" if is_quick else "own", (case.name for case in cases)
    return peers.run("rotorpy", "rotorpy_flight.py", vehicle, pilot, integrator, *names)


def fly_peer(vehicle: str, peer: str, is_quick: bool) -> Errors:
    """Its flights are deterministic, so they are kept until what is flown changes."""
    sources = [peers.BENCHMARKS / f"rotorpy_{name}.py" for name in ("cases", "flight", "pilots")]
    inputs = vehicle, peer, is_quick, *map(Path.read_text, [*sources, airframe_file("x500")])
    key = hashlib.sha256(repr(inputs).encode()).hexdigest()[:16]
    kept = peers.ROOT / ".peers/rotorpy" / f"flown-{key}.json"
    if not kept.exists():
        kept.write_text(json.dumps(fly(vehicle, peer, CASES[vehicle], is_quick)))
    return json.loads(kept.read_text())


def fly_file(vehicle: str, path: Path, is_quick: bool) -> Errors:
    """The fast cases are only for a policy that was trained under looser limits."""
    policy, wanted = load_policy(path), load_airframe(airframe_file(vehicle)).name
    if policy.airframe.name != wanted:
        sys.exit(f"{path} is for {policy.airframe.name}; train one on {airframe_file(vehicle)}")
    is_fast = bool(policy.flight_limits().looser_than(Limits()))
    cases = [case for case in CASES[vehicle] if is_fast or not case.is_fast]
    return fly(vehicle, path, cases, is_quick)


def train_and_fly(
    vehicle: str, kind: Literal["linear", "neural"], seed: int, folder: Path, is_quick: bool
) -> Errors:
    """A policy that the folder already holds is used again."""
    errors: Errors = {}
    for is_fast in sorted({case.is_fast for case in CASES[vehicle]}):
        path = folder / f"{vehicle}-{kind}{'-fast' * is_fast}-{seed}.yaml"
        if not path.exists():
            frame, limits = airframe_file(vehicle), FAST_LIMITS if is_fast else None
            train("trajectory", frame, seed=seed, limits=limits, policy=kind).policy.save(path)
        policy = load_policy(path)
        verdict = " ".join(policy.reasons) or "passed"
        print(f"{path.name}, of {len(policy.layers)} layers: {verdict}", flush=True)
        cases = [case for case in CASES[vehicle] if case.is_fast == is_fast]
        errors |= fly(vehicle, path, cases, is_quick)
    return errors


def table(vehicle: str, ours: dict[str, Errors], is_quick: bool) -> str:
    """Errors in centimetres, and the last of ours over the better peer's."""
    theirs = {}
    for peer, settings in PEERS.items():
        flown = [fly_peer(vehicle, setting, is_quick) for setting in settings]
        theirs[peer] = {name: min((each[name] for each in flown), key=_metres) for name in flown[0]}
    *_, last = ours

    def rows() -> Iterator[Sequence[str]]:
        for name in ours[last]:
            errors = [each.get(name, "") for each in (ours | theirs).values()]
            best_m = min(_metres(each[name]) for each in theirs.values())
            yield name, *map(_cm, errors), f"{_metres(ours[last][name]) / best_m:.2f}"

    return markdown((vehicle, *ours, *theirs, f"{last} over the better peer"), rows())


def _metres(error: float | str) -> float:
    return math.inf if isinstance(error, str) else error


def _cm(error: float | str) -> str:
    return error if isinstance(error, str) else f"{100 * error:.{0 if error >= 0.1 else 1}f}"
