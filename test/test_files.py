import dataclasses
import errno
import os
import shutil
import signal
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from uav_learning import InputError, Settings, load_airframe, load_policy
from uav_learning.control.commands import Route, Trajectory
from uav_learning.files.schema import convert
from uav_learning.files.text import write_file
from uav_learning.files.yaml_text import parse_yaml
from uav_learning.flight.policy import shipped_policy
from uav_learning.flight.route_file import load_route
from uav_learning.settings import load_settings
from uav_learning.vehicles.airframe import airframe_from, format_airframe, shipped_airframes
from uav_learning.vehicles.multirotor import Multirotor

SHORT = "name: mine\nautopilot: px4\nmass_kg: 0.9\narm_length_m: 0.16\nhover_throttle: 0.42\n"
POLICY = shipped_policy("hover").read_text()
ROUTE = Route(((1.5, 0, 3), (2, -2.25, 4)))


def policy_content(path):
    policy = load_policy(path)
    return policy.airframe, policy.weights.tolist(), policy.held_out, policy.training


# Each format: its reader, a clean file, a key in it, its value, and that value with an exponent.
FORMATS = {
    "airframe": (load_airframe, SHORT, "mass_kg", "0.9", "9e-1"),
    "settings": (load_settings, "crash_penalty: 0.5\n", "crash_penalty", "0.5", "5e-1"),
    "route": (load_route, "points:\n- y_m: 0\n  x_m: 1.5\n  z_m: 3\n", "x_m", "1.5", "15e-1"),
    "policy": (policy_content, POLICY, "control_period_s", "0.02", "2e-2"),
}


@pytest.fixture
def saved(tmp_path):
    def save(content, name="vol d'été 1.yaml"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@pytest.mark.parametrize("kind", FORMATS)
def test_files_as_people_save_them_read_the_same(saved, kind):
    read, text, key, value, exponent = FORMATS[kind]
    expected = read(saved(text, "clean.yaml"))
    for variant in (
        text.replace("\n", "\r\n"),
        "\N{BYTE ORDER MARK}" + text,
        f"# für später\n---\n{text}\n\n",
        text.replace(f"{key}: {value}", f"{key}: {exponent}"),
        text.replace(f"{key}: {value}", f'{key}: "{value}"  '),
    ):
        assert variant != text
        assert read(saved(variant)) == expected


@pytest.mark.parametrize("kind", FORMATS)
def test_mistakes_are_refused_with_file_key_and_cause(saved, kind):
    read, text, key, value, _ = FORMATS[kind]
    line = next(line for line in text.splitlines(keepends=True) if f"{key}:" in line)
    newer = "format_version: 3\n" + text.replace("format_version: 2\n", "")
    for variant, message in (
        (text.replace(line, line.replace(key, key + "s")), f"did you mean '{key}'"),
        (text.replace(line, line * 2), f"{key}: duplicate key"),
        (text.replace(line, line.replace(".", ",")), f"{key}: .* has a comma"),
        (text.replace(line, line.replace(value, ".nan")), f"{key}: expected a finite number"),
        (text.replace(line, line.replace(value, "1e999")), f"{key}: expected a finite number"),
        (text.replace(line, line.replace(value, "")), f"{key}: has no value"),
        (newer, "format_version: 3 is newer"),
        (text.encode("utf-16"), "not UTF-8"),
        ("", "is empty"),
    ):
        with pytest.raises(InputError, match=f"été 1.yaml: .*({message})"):
            read(saved(variant))


def test_absurd_sizes_are_refused(saved):
    bomb = "a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(60))
    for text, message in ((bomb, "200,000 values"), ("[" * 10**5, "nest"), ("#" * 10**7, "4 MB")):
        with pytest.raises(InputError, match=message):
            load_airframe(saved(text))


@given(st.text(alphabet="ab1:-[]{}&*!|>'\",? \n\t\0", max_size=30))
def test_nonsense_gets_a_message_and_never_a_traceback(text):
    with pytest.raises(InputError):
        convert(Multirotor, parse_yaml(text))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("mass_kg: 0.9", "mass_kg: 900", "mass_kg: .*not grams"),
        ("mass_kg: 0.9", "mass_kg: 33", "mass_kg: .*not grams"),
        ("0.16", "160", "arm_length_m: .*metres"),
        ("0.42", "42", "hover_throttle: .*not a percentage"),
        ("0.42", "0.95", "hover_throttle: .*too little to hover"),
        ("hover_throttle: 0.42", "rotor_max_thrust_n: 2", "rotor_max_thrust_n: .*too little"),
        ("hover_throttle: 0.42", "", "hover_throttle: is missing"),
        ("0.42", "0.42\nrotor_max_thrust_n: 20", "not both"),
        ("0.42", "0.42\ninertia_kgm2: [0.004, 0.004, 0.02]", "inertia_kgm2: no rigid body"),
        ("0.42", "0.42\ninertia_kgm2: [4, 4, 7]", "inertia_kgm2: .*check the units"),
        ("0.42", "0.42\nenvelope: {delay_s: [0.06, 0.01]}", "envelope: delay_s: .*lower end"),
        ("px4", "betaflight", "autopilot: unknown choice"),
        ("arm_length_m: 0.16", f"rotors: [{'{x_m: 0.1, y_m: 0.1, spin: cw},' * 4}]", "rotors: "),
    ],
)
def test_impossible_airframes_are_refused(saved, old, new, message):
    with pytest.raises(InputError, match=message):
        load_airframe(saved(SHORT.replace(old, new)))


@given(st.floats(0.03, 10), st.floats(0.8, 1.3), st.floats(0.2, 0.7), st.booleans())
def test_the_short_form_hovers_where_it_says_with_wider_ranges(mass_kg, size, throttle, is_px4):
    frame = airframe_from(
        {
            "name": "short",
            "autopilot": "px4" if is_px4 else "ardupilot",
            "mass_kg": mass_kg,
            "arm_length_m": 0.18 * mass_kg**0.42 * size,
            "hover_throttle": throttle,
        }
    )
    assert frame.thrust_share(throttle) * frame.max_thrust_n == pytest.approx(frame.weight_n)
    assert {"inertia_kgm2", "drag_per_s", "motor_lag_s"} <= set(frame.estimated)
    assert frame.envelope.drag_scale.high > load_airframe("quad250").envelope.drag_scale.high


@pytest.mark.parametrize("name", shipped_airframes())
def test_a_written_airframe_reads_back_whole(saved, name):
    assert load_airframe(saved(format_airframe(load_airframe(name)))) == load_airframe(name)


@pytest.mark.parametrize(
    "table",
    [
        "x_m,y_m,z_m\n1.5,0,3\n2,-2.25,4",
        '\N{BYTE ORDER MARK}"X_m", "y_m", "z_m"\r\n"1.5", 0, 3\r\n,,\r\n2,-2.25,4\r\n,,\r\n',
        "Survey of the north field;;;\n\nz_m;x_m;y_m;\n3;1,5;0;\n4;2;-2,25;\n",
        "x_m\ty_m\tz_m\n1.5\t0\t3\n2\t\N{MINUS SIGN}2.25\t4\n",
    ],
)
def test_a_route_from_a_spreadsheet(saved, table):
    assert load_route(saved(table, "route.csv")) == ROUTE


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("1,2,3\n", "header row"),
        ("x_m,y_m,z_m\n1,5,0,3\n", "line 2: has a value under no column"),
        ("x_m;y_m;z_m\n1,500;0;3\n", "line 2: x_m: .*comma"),
        ("x_m,y_m,z_m\n1,,3\n", "line 2: y_m: is missing"),
        ("x_m,y_m,z_m,time\n1,2,3,4\n", "did you mean 'time_s'"),
        ("x_m,y_m,z_m,time_s\n1,2,3,1\n1,2,3,1\n", "point 2 is not later"),
    ],
)
def test_an_ambiguous_route_is_refused(saved, table, message):
    with pytest.raises(InputError, match=message):
        load_route(saved(table, "route.csv"))


def test_points_with_times_make_a_trajectory(saved):
    assert isinstance(
        load_route(saved("time_s,x_m,y_m,z_m\n0,0,0,3\n2,1,0,3", "t.csv")), Trajectory
    )


def test_the_example_settings_are_the_defaults(pytestconfig):
    assert load_settings(pytestconfig.rootpath / "examples/settings.yaml") == Settings()


@pytest.mark.parametrize(
    "path", sorted(shipped_policy("hover").parent.iterdir()), ids=lambda p: p.name
)
def test_a_policy_file_saves_back_unchanged(path, tmp_path):
    load_policy(path).save(tmp_path / "copy.yaml")
    assert (tmp_path / "copy.yaml").read_text() == path.read_text()


def test_a_policy_takes_one_observation_or_a_batch():
    policy = load_policy(shipped_policy("hover", "ideal"))
    batch = np.random.default_rng(0).normal(size=(5, 18))
    assert policy(batch)[3] == pytest.approx(policy(batch[3].tolist()), abs=1e-6)
    assert np.abs(policy(100 * batch)).max() == 1.0
    with pytest.raises(InputError, match="18 numbers"):
        policy(np.zeros(17))


def test_no_shortened_policy_file_loads(saved):
    for length in range(1, len(POLICY.rstrip()), 23):
        with pytest.raises(InputError):
            load_policy(saved(POLICY[:length]))
    with pytest.raises(InputError):
        load_policy(saved(POLICY.rstrip()[:-1]))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("task: hover", "task: fw-cruise", "is for a fixed_wing"),
        ("task: hover", "task: evil.py:Evil", "task: 'evil.py:Evil' is not one of"),
        ("profile: flight", "profile: ideal", "observation: hover in the ideal"),
        ("  up_x:", "  down_x:", "gains: needs one line"),
        ("[0.0082, 0.0082,", "[0.0082, 0.0082, 0.1,", "airframe: inertia_kgm2"),
        ("  tilt_damping: 0.5\n", "", "law: tilt_damping: is missing"),
        ("task: hover", "task: !!python/object/apply:os.getcwd []", "tags"),
    ],
)
def test_a_mismatched_policy_is_refused(saved, old, new, message):
    with pytest.raises(InputError, match=message):
        load_policy(saved(POLICY.replace(old, new)))


def test_a_users_code_runs_only_when_named(cli, tmp_path, pytestconfig):
    shutil.copy(pytestconfig.rootpath / "examples/orbit.py", task := tmp_path / "orbit.py")
    task.write_text(task.read_text() + "\nopen('ran', 'w').close()\n")
    assert cli("train", "orbit.py:Orbit", "--profile", "ideal", "--out", "p.yaml")[0] == 0
    (tmp_path / "ran").unlink()

    assert load_policy("p.yaml")(np.zeros(21)).shape == (4,)
    assert "name its file" in cli("evaluate", "p.yaml")[2]
    assert not (tmp_path / "ran").exists()

    task.write_bytes((task.read_text() + "# edited\n").replace("\n", "\r\n").encode())
    command = [sys.executable, "-m", "uav_learning", "fly", "p.yaml", "--task", "orbit.py:Orbit"]
    assert "mission   succeeded" in subprocess.check_output([*command, "--lockstep"], text=True)


def test_a_file_is_replaced_only_when_asked(saved):
    policy, path = load_policy(shipped_policy("hover")), saved("precious")
    with pytest.raises(InputError, match="already exists"):
        policy.save(path)
    assert path.read_text() == "precious"
    dataclasses.replace(policy, training=None).save(path, overwrite=True)
    assert load_policy(path).training is None


def test_a_full_disk_leaves_the_old_file_whole(saved, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    path = saved("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space left"):
        write_file(path, "new", overwrite=True)
    assert [each.read_text() for each in path.parent.iterdir()] == ["old"]


def test_a_kill_during_a_save_leaves_the_old_file_whole(saved):
    path = saved("old")
    script = (
        "import os, sys; from uav_learning.files.text import write_file\n"
        "os.fsync = lambda _: os.kill(os.getpid(), 9)\n"
        "write_file(sys.argv[1], 'new', overwrite=True)"
    )
    assert subprocess.run([sys.executable, "-c", script, path]).returncode == -signal.SIGKILL
    assert path.read_text() == "old"


def test_a_line_that_is_indented_with_a_tab_is_named(tmp_path):
    (path := tmp_path / "quad.yaml").write_text("mass_kg: 1\nenvelope:\n\twind_mps: 2\n")
    with pytest.raises(InputError, match=r"line 3: .* spaces, not tabs"):
        load_airframe(path)


def test_a_tables_headings_may_give_their_units_as_people_write_them(tmp_path):
    header = "Time (s),X (m),Y [m],z m,vx (m/s),vy (m/s),vz (m/s),Yaw (°)"
    (path := tmp_path / "route.csv").write_text(f"{header}\n0,0,0,3,1,0,0,0\n2,2,0,3,1,0,0,90\n")
    route = load_route(path)
    assert route.velocities_mps.tolist() == [[1.0, 0.0, 0.0]] * 2
    assert route.headings_rad.tolist() == pytest.approx([0.0, 1.570796])
    path.write_text("x (ft),y (ft),z (ft)\n0,0,10\n")
    with pytest.raises(InputError, match="x_m: the column is missing"):
        load_route(path)


def test_a_parameter_file_given_as_an_airframe_names_the_command_that_converts_it():
    with pytest.raises(InputError, match="holds parameters; `uav-learning airframe`"):
        load_airframe("vehicle.param")
