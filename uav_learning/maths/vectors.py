"""Vectors and rotations, as tuples."""

from __future__ import annotations

from typing import NamedTuple

from uav_learning.maths.scalars import atan2, clip, cos, maximum, sin, sqrt

# A NamedTuple's own constructor is a Python function, which would double the time of a sum.
_new = tuple.__new__


class Vec3(NamedTuple):
    x: float
    y: float
    z: float

    def __add__(self, other: Vec3) -> Vec3:  # type: ignore[override]
        return _new(Vec3, (self.x + other.x, self.y + other.y, self.z + other.z))

    def __sub__(self, other: Vec3) -> Vec3:
        return _new(Vec3, (self.x - other.x, self.y - other.y, self.z - other.z))

    def __mul__(self, factor: float) -> Vec3:  # type: ignore[override]
        return _new(Vec3, (self.x * factor, self.y * factor, self.z * factor))

    def __rmul__(self, factor: float) -> Vec3:  # type: ignore[override]
        return self * factor

    def __truediv__(self, divisor: float) -> Vec3:
        return self * (1.0 / divisor)

    def __neg__(self) -> Vec3:
        return Vec3(-self.x, -self.y, -self.z)

    def dot(self, other: Vec3) -> float:
        return self.x * other.x + self.y * other.y + self.z * other.z

    def cross(self, other: Vec3) -> Vec3:
        return Vec3(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )

    def norm(self) -> float:
        return sqrt(self.dot(self))

    def times(self, other: Vec3) -> Vec3:
        """The product, axis by axis."""
        return _new(Vec3, (self.x * other.x, self.y * other.y, self.z * other.z))

    def over(self, other: Vec3) -> Vec3:
        """The quotient, axis by axis."""
        return Vec3(self.x / other.x, self.y / other.y, self.z / other.z)

    def horizontal(self) -> Vec3:
        return Vec3(self.x, self.y, 0.0)

    def clipped(self, limits: Vec3) -> Vec3:
        """Each axis held within plus or minus its limit."""
        x, y, z = limits
        return Vec3(clip(self.x, -x, x), clip(self.y, -y, y), clip(self.z, -z, z))

    def shortened(self, length: float) -> Vec3:
        """The same direction, no longer than `length`, which must be positive."""
        return self * (length / maximum(self.norm(), length))

    def flipped(self) -> Vec3:
        """Forward-left-up axes to forward-right-down, or back."""
        return Vec3(self.x, -self.y, -self.z)


# Makes a NumPy scalar on the left defer to `__rmul__`, and not build an array.
Vec3.__array_ufunc__ = None  # type: ignore[attr-defined]

ZERO = Vec3(0.0, 0.0, 0.0)
UP = Vec3(0.0, 0.0, 1.0)


class Quaternion(NamedTuple):
    """The rotation from the body frame to the world frame."""

    w: float = 1.0
    x: float = 0.0
    y: float = 0.0
    z: float = 0.0

    @staticmethod
    def from_euler(roll_rad: float, pitch_rad: float, yaw_rad: float) -> Quaternion:
        """Yaw, then pitch, then roll. In forward-left-up axes, positive pitch is nose down."""
        roll = Quaternion(cos(roll_rad / 2), sin(roll_rad / 2), 0.0, 0.0)
        pitch = Quaternion(cos(pitch_rad / 2), 0.0, sin(pitch_rad / 2), 0.0)
        yaw = Quaternion(cos(yaw_rad / 2), 0.0, 0.0, sin(yaw_rad / 2))
        return yaw @ pitch @ roll

    def __matmul__(self, other: Quaternion) -> Quaternion:
        w, x, y, z = self
        return Quaternion(
            w * other.w - x * other.x - y * other.y - z * other.z,
            w * other.x + x * other.w + y * other.z - z * other.y,
            w * other.y - x * other.z + y * other.w + z * other.x,
            w * other.z + x * other.y - y * other.x + z * other.w,
        )

    def inverse(self) -> Quaternion:
        return Quaternion(self.w, -self.x, -self.y, -self.z)

    def norm(self) -> float:
        w, x, y, z = self
        return sqrt(w * w + x * x + y * y + z * z)

    def normalised(self) -> Quaternion:
        scale = 1.0 / self.norm()
        return Quaternion(self.w * scale, self.x * scale, self.y * scale, self.z * scale)

    def turned(self, angle_body_rad: Vec3) -> Quaternion:
        """This attitude after a small rotation about the body's axes."""
        w, x, y, z = self @ Quaternion(1.0, *(angle_body_rad * 0.5))
        # It is nearly a unit already, so one Newton step does for the square root and division.
        scale = 1.5 - 0.5 * ((w * w + x * x) + (y * y + z * z))
        return Quaternion(w * scale, x * scale, y * scale, z * scale)

    def rows(self) -> tuple[Vec3, Vec3, Vec3]:
        """The rotation matrix. Its rows are east, north and up, seen from the body."""
        east, north, up = self._matrix()
        return Vec3(*east), Vec3(*north), Vec3(*up)

    def _matrix(self) -> tuple[tuple[float, float, float], ...]:
        """In plain tuples, which Python builds several times as fast."""
        w, x, y, z = self
        x2, y2, z2 = x + x, y + y, z + z
        return (
            (1.0 - y * y2 - z * z2, x * y2 - w * z2, x * z2 + w * y2),
            (x * y2 + w * z2, 1.0 - x * x2 - z * z2, y * z2 - w * x2),
            (x * z2 - w * y2, y * z2 + w * x2, 1.0 - x * x2 - y * y2),
        )

    def to_world(self, body: Vec3) -> Vec3:
        x, y, z = body
        return Vec3(*[a * x + b * y + c * z for a, b, c in self._matrix()])

    def to_body(self, world: Vec3) -> Vec3:
        x, y, z = world
        east, north, up = self._matrix()
        return Vec3(
            east[0] * x + north[0] * y + up[0] * z,
            east[1] * x + north[1] * y + up[1] * z,
            east[2] * x + north[2] * y + up[2] * z,
        )

    def tilt_rad(self) -> float:
        up = self.rows()[2]
        return atan2(up.horizontal().norm(), up.z)

    def heading_rad(self) -> float:
        """Where the nose points: zero is east, and north is a quarter turn."""
        east, north, _ = self.rows()
        return atan2(north.x, east.x)
