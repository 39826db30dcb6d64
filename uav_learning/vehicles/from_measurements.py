"""A fixed wing's airframe file, from a tape measure and from its autopilot's parameters."""

import dataclasses
import importlib.util
import math
from typing import Any

from uav_learning.autopilots.catalogue import fixed_wing_firmware
from uav_learning.autopilots.rules import Parameters
from uav_learning.errors import InputError, unknown
from uav_learning.files.schema import checked, convert, rounded, to_document
from uav_learning.vehicles.fixed_wing import SEA_LEVEL_KGPM3, Density, FixedWing, Throw
from uav_learning.vehicles.measurements import Measurements
from uav_learning.vehicles.rigid_body import GRAVITY_MPS2

# Radii of gyration, over half the span and half the length. The Aerosonde's in roll is 0.19, and
# the X8's 0.30.
ROLL_GYRATION, PITCH_GYRATION = 0.27, 0.42
FUSELAGE_CHORDS = 0.03  # how far a fuselage moves the neutral point forward
LEAST_STATIC_MARGIN = 0.02
# What the airfoil does not account for: a fuselage, wheels, horns and a rough finish.
EXTRA_DRAG, FLYING_WING_EXTRA_DRAG = 0.018, 0.010
WING_LIFT_SHARE = 0.9  # of its airfoil's most
OSWALD_FACTOR = 0.8
PITCH_SPEED_CRUISES = 2.0


def estimated_document(document: dict[str, Any]) -> dict[str, Any]:
    """The keys of a file of coefficients. Any that the measured file gives itself are kept."""
    measured_keys, other_keys = (
        [field.name for field in dataclasses.fields(kind)] for kind in (Measurements, FixedWing)
    )
    for key in document:
        if key not in measured_keys + other_keys:
            raise unknown("key", key, measured_keys + other_keys)
    plane = convert(Measurements, {k: v for k, v in document.items() if k in measured_keys})
    given = {key: value for key, value in document.items() if key not in measured_keys}
    density = checked("air_density_kgpm3", Density, given.get("air_density_kgpm3", SEA_LEVEL_KGPM3))
    throw_rad = given.get("surface_limit_rad", FixedWing.surface_limit_rad)
    throw_rad = checked("surface_limit_rad", Throw, throw_rad)
    estimates = _coefficients(plane, density, throw_rad) | {"inertia_kgm2": _inertia_kgm2(plane)}
    estimated = [key for key in estimates if key not in given]
    propeller = to_document(plane.propeller)
    if propeller["pitch_speed_mps"] is None:
        propeller["pitch_speed_mps"] = PITCH_SPEED_CRUISES * plane.cruise_airspeed_mps
        estimated.append("propeller")
    known = {
        "source": "Estimated from its measurements, with AeroSandbox.",
        "gps": True,
        "mass_kg": plane.mass_kg,
        "cruise_airspeed_mps": plane.cruise_airspeed_mps,
        "wing_area_m2": plane.wing.area_m2,
        "span_m": plane.wing.span_m,
        "chord_m": plane.mean_chord_m,
        "elevons": plane.tail is None,
        "propeller": propeller,
    }
    marked = checked("estimated", tuple[str, ...], given.get("estimated", ()))
    return rounded(known, 6) | rounded(estimates, 4) | given | {"estimated": [*marked, *estimated]}


def with_parameters(document: dict[str, Any], values: Parameters) -> dict[str, Any]:
    """With the autopilot's gains and settings; and its airspeeds, where the file gives none."""
    firmware = fixed_wing_firmware(values)
    firmware.check_readable(values)
    density = document.get("air_density_kgpm3", SEA_LEVEL_KGPM3)
    true_per_calibrated = math.sqrt(
        SEA_LEVEL_KGPM3 / checked("air_density_kgpm3", Density, density)
    )
    least, cruise, most = (
        values.get(n, 0.0) * true_per_calibrated for n in firmware.airspeed_names
    )
    airspeeds: dict[str, Any] = {"cruise_airspeed_mps": cruise} if cruise else {}
    if least and most:
        airspeeds["airspeed_range_mps"] = [least, most]
    tuning = {
        "autopilot": firmware.autopilot,
        "rate_gains": to_document(firmware.gains_in(values) or firmware.default_gains),
        "parameters": firmware.settings_in(values),
    }
    given = {key: value for key, value in document.items() if value is not None}
    return rounded(airspeeds, 6) | given | rounded(tuning, 6)


def _coefficients(plane: Measurements, density_kgpm3: float, throw_rad: float) -> dict[str, Any]:
    if importlib.util.find_spec("aerosandbox") is None:
        raise InputError(
            "wing: estimating from measurements needs AeroSandbox: pip install aerosandbox. "
            "The file that `uav-learning airframe --out` then writes does not"
        )
    from uav_learning.vehicles import lattice

    by, section = lattice.slopes(plane, throw_rad), lattice.section(plane, density_kgpm3)
    lift_per_rad, chord_m = by["alpha"].lift, plane.mean_chord_m
    margin = -by["alpha"].pitch / lift_per_rad - (FUSELAGE_CHORDS if plane.tail else 0.0)
    if margin < LEAST_STATIC_MARGIN:
        neutral_m = plane.balance_m + margin * chord_m
        raise InputError(
            f"balance_m: at {plane.balance_m:g} m it would be unstable in pitch, as the neutral "
            f"point is at {neutral_m:.3f} m; such an aircraft balances near "
            f"{neutral_m - 0.1 * chord_m:.3f} m, back from the wing root's leading edge"
        )
    if by["beta"].yaw <= 0.0:
        raise InputError("fin: is too small or too far forward to keep the nose into the wind")
    zero_lift = -section.zero_lift_rad * lift_per_rad
    force_n = 0.5 * density_kgpm3 * plane.cruise_airspeed_mps**2 * plane.wing.area_m2
    cruise_rad = (plane.mass_kg * GRAVITY_MPS2 / force_n - zero_lift) / lift_per_rad

    def of(coefficient: str, *causes: str) -> dict[str, float]:
        return {cause: round(getattr(by[cause], coefficient), 5) + 0.0 for cause in causes}

    lateral = ("beta", "p", "r", "aileron", "rudder")
    # The aircraft is taken to be rigged for level flight at cruise speed.
    stability = {"zero": margin * lift_per_rad * cruise_rad, "alpha": -margin * lift_per_rad}
    extra_drag = EXTRA_DRAG if plane.tail else FLYING_WING_EXTRA_DRAG
    return {
        "lift": {"zero": zero_lift} | of("lift", "alpha", "q", "elevator"),
        "drag": {"zero": section.least_drag + extra_drag, "oswald_factor": OSWALD_FACTOR},
        "pitch": stability | of("pitch", "q", "elevator"),
        **{name: of(name, *lateral) for name in ("side", "roll", "yaw")},
        "stall": {"angle_rad": (WING_LIFT_SHARE * section.most_lift - zero_lift) / lift_per_rad},
    }


def _inertia_kgm2(plane: Measurements) -> list[float]:
    roll = plane.mass_kg * (ROLL_GYRATION * plane.wing.span_m / 2) ** 2
    pitch = plane.mass_kg * (PITCH_GYRATION * plane.length_m / 2) ** 2
    return [roll, pitch, 0.95 * (roll + pitch)]
