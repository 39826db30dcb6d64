"""The route files that planners and ground stations write."""

import json
import math

import numpy as np
import pytest
from guided_flights import TRAJECTORY

from uav_learning import InputError
from uav_learning.control.commands import Route
from uav_learning.control.geography import Home
from uav_learning.flight.controller import Controller
from uav_learning.flight.route_file import load_route
from uav_learning.maths import UP, Vec3
from uav_learning.vehicles.rigid_body import State

HOME = Home(47.397742, 8.545594, Vec3(1.0, 2.0, 0.5))
NORTH, EAST = 47.397842, 8.545694  # by 11.12 m and 7.53 m, on PX4's sphere
PIECES = "duration," + "".join(f"{axis}^{n}," for axis in ("x", "y", "z", "yaw") for n in range(4))


@pytest.fixture
def load(tmp_path):
    def load(text, suffix=".csv", **options):
        (path := tmp_path / f"route{suffix}").write_text(text)
        return load_route(path, **options)

    return load


def item(command, *parameters, frame=3):
    values = [*parameters, *[0] * (7 - len(parameters))]
    return {"type": "SimpleItem", "command": command, "frame": frame, "params": values}


def plan(*items, **more):
    mission = {"firmwareType": 12, "hoverSpeed": 5, "plannedHomePosition": [47.0, 8.0, 488]}
    return json.dumps({"fileType": "Plan", "mission": mission | {"items": items}} | more)


def waypoints(*items):
    rows = [item(16, 0, 0, 0, 0, 47.0, 8.0, 488, frame=0), *items]
    cells = [[n, 0, row["frame"], row["command"], *row["params"], 1] for n, row in enumerate(rows)]
    text = "".join("\t".join(map(str, row)) + "\r\n" for row in cells)
    return "QGC WPL 110\r\n" + text.replace("None", "0")


WAYPOINT = item(16, 0, 0, 0, None, NORTH, HOME.longitude_deg, 5)
MISSION = (
    item(22, 0, 0, 0, None, 0, 0, 4),
    WAYPOINT,
    item(178, 1, 2.5, -1, frame=2),
    item(16, 3, 0, 0, 180, NORTH, EAST, 6),
    item(20, frame=2),
)


@pytest.mark.parametrize(
    ("write", "suffix", "usual_mps"), [(plan, ".plan", 5.0), (waypoints, ".waypoints", None)]
)
def test_a_mission_is_placed_by_the_autopilots_home(load, write, suffix, usual_mps):
    route = load(write(*MISSION), suffix).placed(HOME, "px4")
    offsets_m = [(0, 0, 4), (0, 11.119, 5), (7.527, 11.119, 6), (0, 0, 6), (0, 0, 0)]
    assert np.subtract(route.points_m, [HOME.position_m]) == pytest.approx(
        np.array(offsets_m), abs=0.002
    )
    assert route.speeds_mps == (usual_mps, usual_mps, 2.5, 2.5, 2.5)
    assert route.holds_s == (None, None, 3.0, None, None)
    assert route.headings_rad[:3] == (None, None, -math.pi / 2)
    assert route.lands


@pytest.mark.parametrize(("given_m", "pad_m"), [(100, 4), (5, 4), (2, 2), (0, 0), (-3, -3)])
def test_a_landing_does_not_climb_to_its_items_altitude(load, given_m, pad_m):
    mission = load(waypoints(WAYPOINT, item(21, 0, 0, 0, 0, 0, 0, given_m)), ".waypoints")
    assert mission.over_home.points_m[-1].z == pad_m


LANDING_PATTERN = {"type": "ComplexItem", "complexItemType": "fwLandingPattern"}
APPROACH = (item(189, frame=2), item(31, 1, 75, 0, 1, NORTH, EAST, 3), item(21))


@pytest.mark.parametrize(
    ("write", "suffix", "ending", "points", "landing"),
    [
        (plan, ".plan", [LANDING_PATTERN], 1, "item 3"),
        (plan, ".plan", [item(21)], 1, "item 3"),
        (waypoints, ".waypoints", APPROACH, 1, "line 5"),
        (waypoints, ".waypoints", [item(20, frame=2)], 2, ""),
        (plan, ".plan", [item(20, frame=2), *APPROACH], 2, "item 4"),
    ],
)
def test_a_wing_flies_what_lies_between_take_off_and_landing(
    load, write, suffix, ending, points, landing
):
    mission = load(write(MISSION[0], WAYPOINT, *ending), suffix, for_wing=True)
    route = mission.placed(HOME, "px4")
    assert np.subtract(route.points_m, [HOME.position_m]) == pytest.approx(
        np.array([(0, 11.119, 5), (0, 0, 5)][:points]), abs=0.002
    )
    assert route.is_plain
    assert mission.landing_item == landing


def test_a_wing_is_not_given_a_ground_speed_as_an_airspeed(load):
    with pytest.raises(InputError, match="item 3: sets a ground speed"):
        load(plan(*MISSION), ".plan", for_wing=True)


def test_a_degree_of_latitude_is_as_long_as_each_autopilot_has_it(load):
    mission = load(plan(item(16, 0, 0, 0, None, 1.0, -180.0, 5)), ".plan")
    norths_m = [mission.placed(Home(0.0, 180.0), k).points_m[0].y for k in ("px4", "ardupilot")]
    assert norths_m == pytest.approx([111_194.93, 111_318.84], abs=0.01)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (plan(WAYPOINT, item(206, 25, frame=2)), "item 2: DO_SET_CAM_TRIGG_DIST"),
        (plan(WAYPOINT, item(177, 1, 3, frame=2)), "item 2: DO_JUMP"),
        (plan(WAYPOINT, item(31337)), "item 2: command 31337"),
        (plan(WAYPOINT | {"frame": 10}), "item 1: .*terrain"),
        (plan(WAYPOINT | {"frame": 0}), "item 1: .*sea level"),
        (plan(WAYPOINT | {"autoContinue": False}), "autoContinue"),
        (plan({"type": "ComplexItem", "complexItemType": "StructureScan"}), "StructureScan"),
        (plan(WAYPOINT, item(21), WAYPOINT), "item 3: comes after the flight's end"),
        (plan(WAYPOINT, geoFence={"circles": [{}]}), "geoFence"),
        (plan(item(16, 0, 0, 0, None, 473978420, 85455940, 5)), "latitude: .*degrees"),
        (plan(), "no waypoints"),
        (plan(WAYPOINT)[:-9], "not JSON"),
        ("[1]", "not laid out"),
    ],
)
def test_what_a_mission_asks_that_cannot_be_done_is_refused_by_name(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text, ".plan")


def test_a_mission_waits_for_the_autopilots_home_and_is_checked_where_that_puts_it(load):
    controller, state = Controller(TRAJECTORY, load(plan(WAYPOINT), ".plan")), State(UP * 5.0)

    def engage(time_s):
        controller.set_engaged(True)
        controller.update(time_s, state)
        refusal, controller.refusal, flown = controller.refusal, "", controller.in_force
        controller.set_engaged(False)
        return flown or refusal

    assert "home" in engage(0.0)
    controller.set_home(Home(47.0, 8.0))
    assert "fence" in engage(0.02)
    controller.set_home(HOME)
    assert engage(0.04).points_m[0] == pytest.approx((1.0, 13.119, 5.5), abs=0.002)


@pytest.mark.parametrize(
    "text",
    [
        "t,p_x,p_y,p_z,v_x,v_y,v_z\n0,0,0,3,0,0,0\n2,1,0,3,0.8,0,0\n",
        ',t,p_x,p_y,p_z,v_x,v_y,v_z,notes\n0,0,0,0,3,0,0,0,"up, then\nwait"\n1,2,1,0,3,0.8,0,0,\n',
        "# t x y z vx vy vz speed\n1.7e9 0 0 3 0 0 0 0\n1700000002  1 0 3 8e-1 0 0 0.8\n",
        "time_s;x_m;y_m;z_m;vx_mps;vy_mps;vz_mps;why\n0;0;0;3;0;0;0;Go.\n2;1;0;3;0,8;0;0;1,500\n",
    ],
)
def test_a_planners_states(load, text):
    curve = load(text)
    assert curve.times_s.tolist() == [0.0, 2.0]
    assert curve.positions_m.tolist() == [[0, 0, 3], [1, 0, 3]]
    assert curve.velocities_mps.tolist() == [[0, 0, 0], [0.8, 0, 0]]


@pytest.mark.parametrize(
    "text",
    [
        "x_m,y_m,z_m,heading_deg\n1,2,3,90",
        f"x,y,z,yaw\n1,2,3,{math.pi / 2}",
        "p_x,p_y,p_z,q_w,q_x,q_y,q_z\n1,2,3,0.5,0,0,0.5",
    ],
)
def test_headings_in_any_form(load, text):
    assert load(text) == Route((Vec3(1.0, 2.0, 3.0),), (math.pi / 2,))


def test_headings_may_count_on(load):
    rows = "".join(f"{n},0,0,3,{n}\n" for n in range(12))
    assert load(f"t,x,y,z,heading_rad\n{rows}").headings_rad[-1] == 11.0


def test_polynomial_pieces(load):
    curve = load(
        f"{PIECES}\n2,0,0,0.75,-0.25,0,0,0,0,3,0,0,0,0,0.5,0,0,\n1,1,0,0,0,0,0,1,0,3,0,0,0,1,0,0,0,"
    )
    t = curve.times_s
    assert t[-1] == 3.0
    assert curve.positions_m[:, 0] == pytest.approx(np.where(t < 2, 0.75 * t**2 - 0.25 * t**3, 1))
    assert curve.velocities_mps[:, 1] == pytest.approx(2.0 * np.maximum(t - 2.0, 0.0))
    assert curve.headings_rad == pytest.approx(np.minimum(t / 2, 1.0))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x_m,y_m,z_m\n47.397742,8.545594,5\n47.397842,8.545594,5", "latitudes"),
        ("x_m,y_m,z_m\n3.139003,-1.686855,5\n3.139103,-1.686855,5", "latitudes"),
        ("lat,lon,alt\n47.397742,8.545594,5", r"\.plan"),
        ("x_m,y_m,z_m,heading_rad\n0,0,3,0\n1,0,3,90", "radians"),
        ("x_m,y_m,z_m,heading\n0,0,3,0", "did you mean 'heading_rad'"),
        ("x_m,y_m,z_m,timestamp\n0,0,3,0", "did you mean 'time_s'"),
        ("x,y,z,speed_mps\n0,0,3,1", "'speed_mps' cannot set a speed"),
        ("x,y,z,hold_s\n0,0,3,10", "'hold_s' cannot set a speed or a wait"),
        ("x,y,z,ax,ay,az\n0,0,3,0,0,0", "need a time_s column"),
        ("t,x,y,z,vx,vy\n0,0,0,3,0,0", "vz_mps: the column is missing"),
        ("x,y,z\n# first\n#N/A,0,3\n1,0,3", "line 3: x: .*#N/A"),
        ("x,x_m,y,z\n0,0,0,3", "duplicates"),
        ("x_m,y_m,z_m,notes\n1,5,0,3,", "under no column"),
        (f"{PIECES}\n" + "1,0,1,0,0,0,0,0,0,3,0,0,0,0,0,0,0\n" * 2, "piece 2 starts 1.00 m"),
    ],
)
def test_a_table_that_would_fly_something_else_is_refused(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text)
