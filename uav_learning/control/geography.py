"""Routes in latitude and longitude, and where they lie in the odometry's frame."""

import dataclasses
import math
from typing import Annotated

from uav_learning.control.commands import Route
from uav_learning.files.schema import Between
from uav_learning.maths import ZERO, Vec3

Latitude = Annotated[float, Between(-90.0, 90.0, "give degrees")]
Longitude = Annotated[float, Between(-180.0, 180.0, "give degrees")]
# The sphere on which each autopilot lays out its local frame.
EARTH_RADII_M = {"px4": 6_371_000.0, "ardupilot": 6_378_100.0}


@dataclasses.dataclass(frozen=True)
class Home:
    """The autopilot's home, on the globe and in its local frame."""

    latitude_deg: Latitude
    longitude_deg: Longitude
    position_m: Vec3 = ZERO

    def offset_m(self, latitude_deg: float, longitude_deg: float, radius_m: float) -> Vec3:
        """East and north of here, by the azimuthal equidistant projection."""
        here, there = math.radians(self.latitude_deg), math.radians(latitude_deg)
        apart = math.radians(longitude_deg - self.longitude_deg)
        east, along = math.cos(there) * math.sin(apart), math.cos(there) * math.cos(apart)
        north = math.cos(here) * math.sin(there) - math.sin(here) * along
        up = math.sin(here) * math.sin(there) + math.cos(here) * along
        sine = max(math.hypot(east, north), 1e-15)
        return Vec3(east, north, 0.0) * (radius_m * math.atan2(sine, up) / sine)


@dataclasses.dataclass(frozen=True)
class GeoRoute:
    """A ground station's mission. It becomes a `Route` once the autopilot's home is known."""

    over_home: Route  # all but where its points are: each is at its height, over the origin
    places_deg: tuple[tuple[float, float] | None, ...]  # latitude and longitude; None is home
    planned_home: Home
    landing_item: str = ""  # where a fixed wing's landing begins, which is left out

    def placed(self, home: Home, autopilot: str) -> Route:
        radius_m = EARTH_RADII_M[autopilot]
        points_m = tuple(
            home.position_m + height_m + (home.offset_m(*place, radius_m) if place else ZERO)
            for height_m, place in zip(self.over_home.points_m, self.places_deg, strict=True)
        )
        return dataclasses.replace(self.over_home, points_m=points_m)
