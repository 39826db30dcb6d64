"""A fixed wing as a tape measure sees it. Every `behind_m` is from the wing root's leading edge."""

import dataclasses
from typing import Annotated

from uav_learning.errors import InputError
from uav_learning.files.schema import Between
from uav_learning.vehicles.fixed_wing import Airspeed, Mass
from uav_learning.vehicles.propellers import PitchSpeed, StaticThrust, ThrottleSets

_METRES = "give metres, not millimetres or inches"
Size = Annotated[float, Between(0.005, 12.0, _METRES)]
SizeOrZero = Annotated[float, Between(0.0, 12.0, _METRES)]
Offset = Annotated[float, Between(-6.0, 6.0, _METRES)]


@dataclasses.dataclass(frozen=True)
class Wing:
    span_m: Size
    root_chord_m: Size
    tip_chord_m: Size
    sweep_m: Offset = 0.0  # how far the tip's leading edge is behind the root's
    dihedral_m: Offset = 0.0  # how far the tip is above the root

    def __post_init__(self) -> None:
        if not 2.0 <= self.span_m**2 / self.area_m2 <= 40.0:
            raise InputError(
                f"span_m: is {self.span_m**2 / self.area_m2:.3g} mean chords, and only 2 to 40 "
                "can be estimated; measure from tip to tip"
            )
        for key, most_spans in (("sweep_m", 0.75), ("dihedral_m", 0.2)):
            if abs(getattr(self, key)) > most_spans * self.span_m:
                raise InputError(f"{key}: is too much for the span; give metres, not degrees")

    @property
    def area_m2(self) -> float:
        return self.span_m * (self.root_chord_m + self.tip_chord_m) / 2

    def chord_m(self, share: float) -> float:
        """At this share of the way from the root to the tip."""
        return self.root_chord_m + (self.tip_chord_m - self.root_chord_m) * share

    @property
    def mean_share(self) -> float:
        """Where the mean aerodynamic chord lies, between the root and the tip."""
        root_m, tip_m = self.root_chord_m, self.tip_chord_m
        return (root_m + 2 * tip_m) / (3 * (root_m + tip_m))


@dataclasses.dataclass(frozen=True)
class Ailerons:
    """On a flying wing, the elevons. Their ends are measured from the centre line."""

    inner_m: SizeOrZero
    outer_m: Size
    chord_m: Size


@dataclasses.dataclass(frozen=True)
class Tail:
    span_m: Size
    root_chord_m: Size
    tip_chord_m: Size
    behind_m: Size
    elevator_chord_m: Size

    def __post_init__(self) -> None:
        if self.elevator_chord_m > self.root_chord_m:
            raise InputError("elevator_chord_m: is more than root_chord_m, which includes it")


@dataclasses.dataclass(frozen=True)
class Fin:
    height_m: Size
    root_chord_m: Size
    tip_chord_m: Size
    behind_m: SizeOrZero
    rudder_chord_m: SizeOrZero = 0.0
    on_wing_tips: bool = False  # one on each

    def __post_init__(self) -> None:
        if self.on_wing_tips and self.rudder_chord_m:
            raise InputError("rudder_chord_m: rudders on the wing tips cannot be estimated")
        if self.rudder_chord_m > self.root_chord_m:
            raise InputError("rudder_chord_m: is more than root_chord_m, which includes it")


@dataclasses.dataclass(frozen=True)
class MeasuredPropeller:
    static_thrust_n: StaticThrust
    pitch_speed_mps: PitchSpeed | None = None
    throttle_sets: ThrottleSets = "speed"


@dataclasses.dataclass(frozen=True, kw_only=True)
class Measurements:
    """The keys of a file that has a `wing`; docs/fixed-wings.md explains them."""

    mass_kg: Mass
    cruise_airspeed_mps: Airspeed
    balance_m: Offset
    wing: Wing
    ailerons: Ailerons
    tail: Tail | None = None
    fin: Fin
    propeller: MeasuredPropeller

    def __post_init__(self) -> None:
        wing, ailerons, half_m = self.wing, self.ailerons, self.wing.span_m / 2
        if ailerons.outer_m > 1.01 * half_m:
            raise InputError(
                f"ailerons: outer_m: is beyond the tip, {half_m:.3g} m from the centre line"
            )
        if ailerons.outer_m - ailerons.inner_m < 0.05 * half_m:
            raise InputError("ailerons: inner_m: must be well inside outer_m")
        if self.hinged_shares[0] > 0.6:
            raise InputError("ailerons: chord_m: is most of the wing; measure from the hinge back")
        if self.tail and self.tail.behind_m < wing.root_chord_m:
            raise InputError(
                "tail: behind_m: is inside the wing; measure from the wing's leading edge"
            )
        for key, part in (("tail", self.tail), ("fin", self.fin)):
            sizes = {} if part is None else vars(part)
            for name in (name for name in sizes if sizes[name] > 1.5 * wing.span_m):
                raise InputError(f"{key}: {name}: is far more than the wing's span; {_METRES}")
        if self.balance_m <= (leading_m := wing.sweep_m * wing.mean_share):
            raise InputError(
                f"balance_m: no aircraft balances ahead of its mean chord, which begins at "
                f"{leading_m:.3g} m; measure back from the wing root's leading edge"
            )

    @property
    def mean_chord_m(self) -> float:
        return self.wing.chord_m(self.wing.mean_share)

    @property
    def hinged_shares(self) -> tuple[float, float, float]:
        """How much of the chord moves, at the middle of the aileron, elevator and rudder."""

        def share(part: Tail | Fin, moving_m: float) -> float:
            return min(2 * moving_m / (part.root_chord_m + part.tip_chord_m), 1.0)

        wing, ailerons, tail = self.wing, self.ailerons, self.tail
        middle = (ailerons.inner_m + ailerons.outer_m) / wing.span_m
        aileron = ailerons.chord_m / wing.chord_m(middle)
        elevator = share(tail, tail.elevator_chord_m) if tail else aileron
        return aileron, elevator, share(self.fin, self.fin.rudder_chord_m)

    @property
    def length_m(self) -> float:
        """With a nose of the usual length."""
        wing, last = self.wing, self.tail or self.fin
        nose_m = wing.root_chord_m * (1.0 if self.tail else 0.3)
        ends_m = wing.root_chord_m, wing.sweep_m + wing.tip_chord_m
        return nose_m + max(*ends_m, last.behind_m + last.root_chord_m)
