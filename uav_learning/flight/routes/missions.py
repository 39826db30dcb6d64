"""Ground stations' missions: QGroundControl's `.plan`, and Mission Planner's `.waypoints`."""

import dataclasses
import itertools
import json
import math
import re
from collections.abc import Iterator
from typing import Annotated, Any, NamedTuple

from uav_learning.control.commands import MAX_TRAJECTORY_S, Route
from uav_learning.control.geography import GeoRoute, Home, Latitude, Longitude
from uav_learning.control.multirotor_guidance import GATE_M
from uav_learning.errors import InputError, concerning
from uav_learning.files.schema import Between, checked
from uav_learning.maths import UP

WAYPOINT, LOITER_UNLIMITED, LOITER_TIME, RETURN, LAND, TAKE_OFF = 16, 17, 19, 20, 21, 22
DELAYS, CHANGE_SPEED, LAND_START = (93, 112), 178, 189
_COMMAND_NAMES = {  # MAVLink's, for those that ground stations offer
    18: "NAV_LOITER_TURNS",
    30: "NAV_CONTINUE_AND_CHANGE_ALT",
    31: "NAV_LOITER_TO_ALT",
    82: "NAV_SPLINE_WAYPOINT",
    84: "NAV_VTOL_TAKEOFF",
    85: "NAV_VTOL_LAND",
    92: "NAV_GUIDED_ENABLE",
    94: "NAV_PAYLOAD_PLACE",
    114: "CONDITION_DISTANCE",
    115: "CONDITION_YAW",
    177: "DO_JUMP",
    179: "DO_SET_HOME",
    181: "DO_SET_RELAY",
    183: "DO_SET_SERVO",
    189: "DO_LAND_START",
    195: "DO_SET_ROI_LOCATION",
    197: "DO_SET_ROI_NONE",
    201: "DO_SET_ROI",
    203: "DO_DIGICAM_CONTROL",
    205: "DO_MOUNT_CONTROL",
    206: "DO_SET_CAM_TRIGG_DIST",
    211: "DO_GRIPPER",
    530: "SET_CAMERA_MODE",
    1000: "DO_GIMBAL_MANAGER_PITCHYAW",
    2000: "IMAGE_START_CAPTURE",
    2001: "IMAGE_STOP_CAPTURE",
    2500: "VIDEO_START_CAPTURE",
    2501: "VIDEO_STOP_CAPTURE",
    3000: "DO_VTOL_TRANSITION",
}
AIRSPEED, GROUND_SPEED = 0.0, 1.0  # what a change of speed sets
OVER_HOME_FRAMES = (3, 6)
_FRAME_NAMES = {0: "sea level", 5: "sea level", 10: "the terrain", 11: "the terrain"}
PX4, FIXED_WING = 12, 1  # in a plan's firmwareType and vehicleType
Speed = Annotated[float, Between(0.05, 200.0)]
Wait = Annotated[float, Between(0.0, MAX_TRAJECTORY_S, "give seconds")]


class _Item(NamedTuple):
    name: str
    command: int
    frame: int
    parameters: tuple[float | None, ...]
    continues: bool


class _Point(NamedTuple):
    place_deg: tuple[float, float] | None
    height_m: float
    heading_rad: float | None
    speed_mps: float | None
    hold_s: float | None


def from_plan(text: str, for_wing: bool = False) -> GeoRoute:
    try:
        plan = json.loads(text)
        mission, fence = plan["mission"], plan.get("geoFence") or {}
        if fence.get("polygons") or fence.get("circles") or fence.get("polygon"):
            raise InputError(
                "geoFence: only a limits file fences a policy; take it out of the plan"
            )
        is_wing = for_wing or mission.get("vehicleType") == FIXED_WING
        speed_mps = checked(
            "hoverSpeed", Speed | None, None if is_wing else mission.get("hoverSpeed")
        )
        latitude_deg, longitude_deg = mission["plannedHomePosition"][:2]
        home = _home("plannedHomePosition", latitude_deg, longitude_deg)
        items = list(_plan_items(mission["items"]))
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno}: is not JSON: {error.msg}") from None
    except InputError:
        raise
    except KeyError as error:
        raise InputError(f"is not a QGroundControl plan, as it has no {error}") from None
    except (TypeError, AttributeError, ValueError, RecursionError):
        raise InputError("is not laid out as a QGroundControl plan") from None
    if for_wing:
        return _wing_route(items, home)
    return _route(items, home, speed_mps, zero_is_north=mission.get("firmwareType") == PX4)


def from_waypoints(text: str, for_wing: bool = False) -> GeoRoute:
    lines = [
        (f"line {number}", re.split(r"[\s,]+", line.strip(" \t,")))
        for number, line in enumerate(text.splitlines(), 1)
        if line.strip(" \t,") and not line.lstrip().startswith("#")
    ]
    if not lines or lines[0][1][:2] != ["QGC", "WPL"]:
        raise InputError("does not start with the line 'QGC WPL 110'")
    items = []
    for name, cells in lines[1:]:
        if len(cells) != 12:
            advice = "decimals take a point" if len(cells) > 12 else "part them with tabs"
            raise InputError(f"{name}: has {len(cells)} values, not 12; {advice}")
        parameters = [None if cell.lower() == "nan" else cell for cell in cells[4:11]]
        items.append(_item(name, cells[3], cells[2], parameters, checked(name, int, cells[11])))
    if not items or items[0].command != WAYPOINT or items[0].frame in OVER_HOME_FRAMES:
        raise InputError("its first item must be the home position, at its height over sea level")
    home = _home(items[0].name, *items[0].parameters[4:6])
    return _wing_route(items[1:], home) if for_wing else _route(items[1:], home)


def _home(name: str, latitude_deg: Any, longitude_deg: Any) -> Home:
    home: Home = checked(name, Home, {"latitude_deg": latitude_deg, "longitude_deg": longitude_deg})
    return home


def _plan_items(items: list[dict[str, Any]], within: str = "") -> Iterator[_Item]:
    for number, item in enumerate(items, 1):
        name = within or f"item {number}"
        if item["type"] == "SimpleItem":
            parameters = [*item["params"], *item.get("coordinate", ())]
            yield _item(
                name, item["command"], item["frame"], parameters, item.get("autoContinue", 1)
            )
        elif laid_out := item.get("TransectStyleComplexItem", {}).get("Items"):
            yield from _plan_items(laid_out, f"{name}, a {item['complexItemType']}")
        elif item["complexItemType"] == "fwLandingPattern":
            yield _item(name, LAND_START, 2, [None] * 7, True)
        else:
            raise InputError(f"{name}: a {item['complexItemType']} cannot be flown by a policy")


def _item(name: str, command: Any, frame: Any, parameters: list[Any], continues: Any) -> _Item:
    with concerning(name):
        if len(parameters) != 7:
            raise InputError(f"has {len(parameters)} parameters, not 7")
        numbers = checked("parameters", tuple[float | None, ...], parameters)
        kinds = checked("command", int, command), checked("frame", int, frame)
    return _Item(name, *kinds, numbers, bool(continues))


def _wing_route(items: list[_Item], home: Home) -> GeoRoute:
    """The part between the take-off and the landing, which are the autopilot's to fly."""
    flown = list(itertools.takewhile(lambda item: item.command not in (LAND_START, LAND), items))
    left = items[len(flown) :]
    for item in flown:
        if item.command == CHANGE_SPEED and item.parameters[0] == GROUND_SPEED:
            raise InputError(f"{item.name}: sets a ground speed; a fixed wing takes an airspeed")
    route = _route([item for item in flown if item.command != TAKE_OFF], home, can_land=False)
    return dataclasses.replace(route, landing_item=left[0].name) if left else route


def _route(
    items: list[_Item],
    home: Home,
    speed_mps: float | None = None,
    zero_is_north: bool = False,
    can_land: bool = True,
) -> GeoRoute:
    """`zero_is_north` is for PX4, which turns to a waypoint's yaw. ArduPilot leaves 0 for none."""
    points: list[_Point] = []
    usual_mps, last = speed_mps, None
    for item in items:
        with concerning(item.name):
            if last and last.command in (LAND, RETURN, LOITER_UNLIMITED):
                raise InputError(f"comes after the flight's end, at {last.name}")
            if not item.continues:
                raise InputError("cannot wait to be told to continue; turn autoContinue on")
            if item.command == CHANGE_SPEED:
                speed_mps = _changed_speed_mps(item, speed_mps, usual_mps)
            elif item.command in DELAYS and points:
                hold_s = (points[-1].hold_s or 0.0) + checked("delay", Wait, item.parameters[0])
                points[-1] = points[-1]._replace(hold_s=hold_s)
            else:
                points += _points(item, points[-1] if points else None, speed_mps, zero_is_north)
        last = item
    if not (points and last):
        raise InputError("has no waypoints")
    lands = last.command in (LAND, RETURN)
    if lands and not can_land:  # a return then ends over home, as the autopilots' own does
        points, lands = points[:-1], False
    places_deg, heights_m, *columns = zip(*points, strict=True)
    headings_rad, speeds_mps, holds_s = (
        column if any(value is not None for value in column) else None for column in columns
    )
    over_home_m = tuple(UP * each for each in heights_m)
    return GeoRoute(Route(over_home_m, headings_rad, speeds_mps, holds_s, lands), places_deg, home)


def _changed_speed_mps(item: _Item, now_mps: float | None, usual_mps: float | None) -> float | None:
    kind, speed_mps = item.parameters[:2]
    if kind not in (AIRSPEED, GROUND_SPEED):
        raise InputError("DO_CHANGE_SPEED cannot set a climb or descent speed; see max_descent_mps")
    if speed_mps in (None, 0.0, -1.0, -2.0):
        return usual_mps if speed_mps == -2.0 else now_mps
    return float(checked("speed", Speed, speed_mps))


def _points(
    item: _Item, before: _Point | None, speed_mps: float | None, zero_is_north: bool
) -> list[_Point]:
    command, (first, _, _, yaw_deg, latitude_deg, longitude_deg, height_m) = (
        item.command,
        item.parameters,
    )
    if command not in (WAYPOINT, LOITER_UNLIMITED, LOITER_TIME, RETURN, LAND, TAKE_OFF):
        name = "a delay before the first point" if command in DELAYS else f"command {command}"
        raise InputError(f"{_COMMAND_NAMES.get(command, name)} cannot be flown by a policy")
    is_landing = command in (LAND, RETURN)
    if is_landing and not before:
        raise InputError("a landing needs a waypoint before it")
    if item.frame not in OVER_HOME_FRAMES and not is_landing:
        base = _FRAME_NAMES.get(item.frame, f"frame {item.frame}")
        raise InputError(f"its altitude is over {base}; make it relative to home")

    place_deg = before.place_deg if before and command != RETURN else None
    # Ground stations leave both at zero to mean "here".
    if command != RETURN and (latitude_deg or longitude_deg or command == WAYPOINT):
        place_deg = (
            checked("latitude", Latitude, latitude_deg),
            checked("longitude", Longitude, longitude_deg),
        )
    heading_rad = before.heading_rad if before else None
    if command == WAYPOINT and yaw_deg is not None and (yaw_deg or zero_is_north):
        heading_rad = math.radians(90.0 - yaw_deg)
    if before and is_landing:
        over = _Point(place_deg, before.height_m, heading_rad, speed_mps, None)
        pad_m = (height_m or 0.0) if command == LAND and item.frame in OVER_HOME_FRAMES else 0.0
        if pad_m > 0.0:  # it may be only the ground station's default height; never climb to it
            pad_m = min(pad_m, before.height_m - GATE_M)
        return [over, over._replace(height_m=pad_m)]
    hold_s = checked("hold", Wait, first) if first and command in (WAYPOINT, LOITER_TIME) else None
    height_m = before.height_m if before and not height_m else checked("altitude", float, height_m)
    return [_Point(place_deg, height_m, heading_rad, speed_mps, hold_s)]
