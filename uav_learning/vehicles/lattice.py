"""A measured aircraft's coefficients, by AeroSandbox's vortex lattice and its airfoil model."""

import math
from typing import Any, NamedTuple

import aerosandbox as asb
import numpy as np

from uav_learning.maths import UP, ZERO, Vec3
from uav_learning.vehicles.measurements import Fin, Measurements, Tail

NUDGE_RAD = 1e-3
# A lattice has no boundary layer. These are Roskam's two corrections for a plain flap.
# The first is for an airfoil with nine tenths of the theoretical lift slope.
HINGE_EFFICIENCY = 0.8
# The second, K', is what separation leaves at each throw, by the flap's share of the chord.
THROWS_DEG = (10, 15, 20, 25, 30, 40, 60)
ATTACHED_SHARES = {
    0.1: (1.0, 0.98, 0.90, 0.79, 0.71, 0.64, 0.56),
    0.25: (1.0, 0.98, 0.85, 0.70, 0.64, 0.57, 0.48),
    0.5: (1.0, 0.91, 0.70, 0.60, 0.55, 0.49, 0.42),
}
WING_STRIPS, TAIL_STRIPS = 14, 6  # on each side
TAIL_RISE_CHORDS = 0.3  # above the wing's wake
VISCOSITY_PA_S = 1.81e-5


class Coefficients(NamedTuple):
    lift: float
    side: float
    roll: float
    pitch: float
    yaw: float


class Section(NamedTuple):
    """The wing's airfoil at cruise speed."""

    zero_lift_rad: float
    most_lift: float
    least_drag: float


def section(plane: Measurements, density_kgpm3: float) -> Section:
    reynolds = density_kgpm3 * plane.cruise_airspeed_mps * plane.mean_chord_m / VISCOSITY_PA_S
    airfoil = asb.Airfoil("naca2412" if plane.tail else "mh45")  # the second is reflexed
    polar = airfoil.get_aero_from_neuralfoil(alpha=np.arange(0.0, 18.0), Re=reynolds)
    lift, drag = polar["CL"], polar["CD"]
    return Section(-float(lift[0]) / math.tau, float(lift.max()), float(drag.min()))


def slopes(plane: Measurements, throw_rad: float) -> dict[str, Coefficients]:
    """Derivatives, by the airframe file's names and signs. Camber changes none, so is left out.

    The airframe's model is linear, so a surface's is the one that is right at its full throw.
    """
    speed_mps, neutral = plane.cruise_airspeed_mps, _airplane(plane, ZERO)

    def solve(airplane: Any, alpha: float = 0.0, **motion: float) -> Any:
        point = asb.OperatingPoint(velocity=speed_mps, alpha=alpha, **motion)
        found = asb.VortexLatticeMethod(
            airplane,
            point,
            spanwise_resolution=1,
            chordwise_resolution=8,
            chordwise_spacing_function=np.linspace,
        ).run()
        return np.array([found[name] for name in ("CL", "CY", "Cl", "Cm", "Cn")], float)

    # Some derivatives grow with the lift, so all are taken at an angle that is usual in cruise.
    alpha_deg, nudge_deg = 4.0, math.degrees(NUDGE_RAD)
    span_radps, chord_radps = (
        NUDGE_RAD * 2 * speed_mps / length_m for length_m in (plane.wing.span_m, plane.mean_chord_m)
    )
    cruising = solve(neutral, alpha_deg)
    nudged = {
        "alpha": solve(neutral, alpha_deg + nudge_deg),
        "beta": solve(neutral, alpha_deg, beta=nudge_deg),
        "p": solve(neutral, alpha_deg, p=span_radps),
        "q": solve(neutral, alpha_deg, q=chord_radps),
        "r": solve(neutral, alpha_deg, r=span_radps),
    }
    efficiencies = np.diag([_efficiency(share, throw_rad) for share in plane.hinged_shares])
    for name, axis in zip(("aileron", "elevator", "rudder"), efficiencies, strict=True):
        surfaces_deg = Vec3(*axis * nudge_deg)
        nudged[name] = solve(_airplane(plane, surfaces_deg), alpha_deg)
    return {
        name: Coefficients(*((values - cruising) / NUDGE_RAD).tolist())
        for name, values in nudged.items()
    }


def _efficiency(hinged_share: float, throw_rad: float) -> float:
    throw_deg = math.degrees(throw_rad)
    attached = [np.interp(throw_deg, THROWS_DEG, row) for row in ATTACHED_SHARES.values()]
    return HINGE_EFFICIENCY * float(np.interp(hinged_share, list(ATTACHED_SHARES), attached))


def _plate(hinged_share: float = 0.0, down_deg: float = 0.0) -> Any:
    """A thin, flat section, with this share of its chord turned down."""
    x = np.linspace(1.0, 0.0, 41)
    camber = -np.maximum(x - (1.0 - hinged_share), 0.0) * math.radians(down_deg)
    half = 0.02 * x * (1.0 - x)
    upper, lower = np.column_stack([x, camber + half]), np.column_stack([x, camber - half])
    return asb.Airfoil("plate", coordinates=np.vstack([upper, lower[-2::-1]]))


def _airplane(plane: Measurements, surfaces_deg: Vec3) -> Any:
    """Its axes are back, right and up. The surfaces roll right, pitch down and yaw left."""
    aileron_deg, elevator_deg, rudder_deg = surfaces_deg
    wing, tail, fin = plane.wing, plane.tail, plane.fin
    rise_m = TAIL_RISE_CHORDS * plane.mean_chord_m
    _, elevator_share, rudder_share = plane.hinged_shares
    parts = [_wing(plane, aileron_deg, 0.0 if tail else elevator_deg)]
    if tail:
        root_m, reach_m = Vec3(tail.behind_m, 0.0, rise_m), Vec3(0.0, tail.span_m / 2, 0.0)
        parts.append(_surface(tail, root_m, reach_m, elevator_share, elevator_deg))
    root_m = Vec3(fin.behind_m, 0.0, rise_m)
    if fin.on_wing_tips:
        root_m = Vec3(fin.behind_m, wing.span_m / 2, wing.dihedral_m)
    parts.append(_surface(fin, root_m, UP * fin.height_m, rudder_share, -rudder_deg))
    return asb.Airplane(
        # The lattice turns about its origin, so that is put at the centre of mass.
        wings=[part.translate(np.array([-plane.balance_m, 0.0, 0.0])) for part in parts],
        xyz_ref=ZERO,
        s_ref=wing.area_m2,
        c_ref=plane.mean_chord_m,
        b_ref=wing.span_m,
    )


def _wing(plane: Measurements, aileron_deg: float, elevon_deg: float) -> Any:
    wing, ailerons, half_m = plane.wing, plane.ailerons, plane.wing.span_m / 2
    inner, outer = ailerons.inner_m / half_m, ailerons.outer_m / half_m
    hinged_share, sections = plane.hinged_shares[0], []
    for rightward in np.linspace(-1.0, 1.0, 2 * WING_STRIPS + 1):
        # A section stands for half a strip on each side, and turns by how much of that is aileron.
        out, reach = abs(rightward), 0.5 / WING_STRIPS
        covered = max(min(out + reach, outer) - max(out - reach, inner), 0.0) * WING_STRIPS
        down_deg = covered * (elevon_deg - np.sign(rightward) * aileron_deg)
        edge_m = np.array([wing.sweep_m * out, half_m * rightward, wing.dihedral_m * out])
        sections.append(asb.WingXSec(edge_m, wing.chord_m(out), 0, _plate(hinged_share, down_deg)))
    return asb.Wing(xsecs=sections)


def _surface(
    part: Tail | Fin, root_m: Vec3, reach_m: Vec3, hinged_share: float, down_deg: float
) -> Any:
    """Its trailing edge is straight, as a hinge line usually makes it."""
    taper_m = part.root_chord_m - part.tip_chord_m
    airfoil = _plate(hinged_share, down_deg)
    sections = [
        asb.WingXSec(
            np.array(root_m + reach_m._replace(x=taper_m) * out),
            part.root_chord_m - taper_m * out,
            airfoil=airfoil,
        )
        for out in np.linspace(0.0, 1.0, TAIL_STRIPS + 1)
    ]
    return asb.Wing(xsecs=sections, symmetric=bool(root_m.y + reach_m.y))
