"""A fixed wing's policy on FlightGear's Rascal 110, in JSBSim.

    uav-learning train fw-cruise --airframe examples/rascal_110.yaml --out rascal.yaml
    python benchmarks/jsbsim_rascal.py rascal.yaml FOLDER

FOLDER is a checkout of ThunderFly-aerospace/FlightGear-Rascal. It needs `pip install jsbsim`.
The policy node's own controller flies four legs that climb and descend 50 m, through the modelled
autopilot loop, with 40 ms of delay, the envelope's noise, and an airspeed that comes at 10 Hz.
The aircraft, its engine, the wind and the turbulence are JSBSim's.
"""

import argparse
import collections
import math
import shutil
import tempfile
from pathlib import Path
from typing import Any

import jsbsim
import numpy as np
from fixed_wing_routes import four_legs, leg_errors
from tables import markdown

from uav_learning import Policy, load_policy
from uav_learning.control.commands import Route
from uav_learning.control.law import CONTROL_PERIOD_S
from uav_learning.flight.controller import Controller
from uav_learning.maths import UP, Draws, Quaternion, Vec3
from uav_learning.vehicles.fixed_wing import sensed
from uav_learning.vehicles.rigid_body import State

FOOT_M, SLUGS_PER_FT3_KGPM3, EARTH_M = 0.3048, 515.379, 6_371_000.0
STEP_S, STEPS, DELAY_STEPS, AIRSPEED_STEPS = 0.004, 5, 2, 5
HEIGHT_M, WIND_MPS, LONGEST_S = 80.0, 5.0, 400.0
MOTIONS = ("rotational", "translational")
AIRS = {"calm": (0.0, False), "5 m/s": (WIND_MPS, False), "5 m/s, turbulent": (WIND_MPS, True)}


def rascal(folder: Path, root: Path, speed_mps: float, wind_mps: float) -> Any:
    """In level flight to the north, with the wind from the west."""
    (own := root / "aircraft" / "rascal").mkdir(parents=True, exist_ok=True)
    shutil.copy(folder / "Rascal110-JSBSim.xml", own / "rascal.xml")
    shutil.copytree(folder / "Engines", own / "Engines", dirs_exist_ok=True)
    jsbsim.FGJSBBase().debug_lvl = 0
    model = jsbsim.FGFDMExec(str(root))
    model.load_model("rascal")
    model.set_dt(STEP_S)
    for name, value in {
        "h-sl-ft": HEIGHT_M / FOOT_M,
        "vn-fps": speed_mps / FOOT_M,
        "ve-fps": wind_mps / FOOT_M,
    }.items():
        model[f"ic/{name}"] = value
    model.run_ic()
    model["atmosphere/wind-east-fps"] = wind_mps / FOOT_M
    # A propeller that starts from rest takes endless torque, so the aircraft is held meanwhile.
    names = [f"simulation/integrator/{a}/{b}" for a in ("rate", "position") for b in MOTIONS]
    integrators = {name: model[name] for name in names}
    for name in names:
        model[name] = 0
    model["fcs/throttle-cmd-norm"] = 0.3
    for _ in range(500):
        model.run()
    for name, integrator in integrators.items():
        model[name] = integrator
    return model


def truth(model: Any, density_kgpm3: float) -> State:
    """With the airspeed that would give the same forces in air of the policy's density."""
    roll, pitch, yaw = (model[f"attitude/{name}-rad"] for name in ("phi", "theta", "psi"))
    north, east, down = (model[f"velocities/v-{n}-fps"] * FOOT_M for n in ("north", "east", "down"))
    thinning = math.sqrt(model["atmosphere/rho-slugs_ft3"] * SLUGS_PER_FT3_KGPM3 / density_kgpm3)
    return State(
        Vec3(
            model["position/long-gc-rad"] * EARTH_M,
            model["position/lat-geod-rad"] * EARTH_M,
            model["position/h-sl-meters"],
        ),
        Vec3(east, north, -down),
        Quaternion.from_euler(roll, -pitch, math.pi / 2 - yaw),
        Vec3(*(model[f"velocities/{axis}-rad_sec"] for axis in "pqr")).flipped(),
        model["velocities/vt-fps"] * FOOT_M * thinning,
    )


def fly(policy: Policy, model: Any, seed: int) -> dict[str, Any]:
    wing: Any = policy.airframe
    envelope, stabiliser, rng = wing.envelope, wing.stabiliser, Draws.seeded(seed)
    points_m = four_legs(UP * HEIGHT_M, wing.cruise_airspeed_mps)
    controller, state = Controller(policy, Route(points_m)), truth(model, wing.air_density_kgpm3)
    loop, sent = stabiliser.start(state.rates_radps, 0.3), collections.deque(maxlen=DELAY_STEPS + 1)
    flown, airspeed_mps, step = [], state.airspeed_mps, 0
    while not controller.guidance.is_finished and step * CONTROL_PERIOD_S < LONGEST_S:
        if step % AIRSPEED_STEPS == 0:
            airspeed_mps = state.airspeed_mps + rng.normal(envelope.airspeed_noise_mps)
        measured = State(
            state.position_m + rng.normal3(envelope.position_noise_m),
            state.velocity_mps + rng.normal3(envelope.velocity_noise_mps),
            state.attitude.turned(rng.normal3(envelope.attitude_noise_rad)),
            state.rates_radps + rng.normal3(envelope.rate_noise_radps),
            airspeed_mps,
        )
        if breach := controller.limits.breach(wing, measured):
            raise SystemExit(f"handed back: {controller.limits.describe(breach, wing, measured)}")
        wrench = controller.update(step * CONTROL_PERIOD_S, measured)
        sent.append(controller.law.setpoint(wrench, measured))
        for _ in range(STEPS):
            loop, effort, throttle = stabiliser.step(loop, sent[0], sensed(state), STEP_S)
            for name, value in zip(("aileron", "elevator", "rudder"), effort, strict=True):
                model[f"fcs/{name}-cmd-norm"] = value
            model["fcs/throttle-cmd-norm"] = throttle
            model.run()
            state = truth(model, wing.air_density_kgpm3)
        flown.append((*state.position_m, state.airspeed_mps))
        step += 1
    rows = np.array(flown)
    airspeeds = f"{rows[:, 3].min():.1f} to {rows[:, 3].max():.1f}"
    return leg_errors(rows[:, :3], points_m, wing.cruise_airspeed_mps) | {"airspeed_mps": airspeeds}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("policy", type=load_policy)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    given, rows = parser.parse_args(), []
    for air, (wind_mps, is_turbulent) in AIRS.items():
        with tempfile.TemporaryDirectory() as root:
            speed_mps = given.policy.airframe.cruise_airspeed_mps
            model = rascal(given.folder, Path(root), speed_mps, wind_mps)
            if is_turbulent:  # MIL-F-8785C's Dryden spectrum, for that wind
                model["simulation/randomseed"], model["atmosphere/turb-type"] = given.seed, 3
                model["atmosphere/turbulence/milspec/severity"] = 3
                model["atmosphere/turbulence/milspec/windspeed_at_20ft_AGL-fps"] = wind_mps / FOOT_M
            rows.append({"air": air} | fly(given.policy, model, given.seed))
    print(markdown(list(rows[0]), ([*map(str, row.values())] for row in rows)))


if __name__ == "__main__":
    main()
