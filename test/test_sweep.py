"""`uav-learning sweep`, on local cores and on a real Dask cluster."""

import csv
import dataclasses
import json
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
from distributed import LocalCluster

from uav_learning import InputError, Settings, train
from uav_learning.learning.sweep_file import load_sweep

QUICK = "profiles: [ideal]\nsettings: {generations: [2], population: [8]}\n"
AIRFRAME = "mass_kg: 1.2\narm_length_m: 0.2\nhover_throttle: 0.4\nautopilot: px4\n"
# In a worker, it takes one token from the folder, if there is one, and does as the token says.
MORTAL_TASK = """
import multiprocessing, os, signal, time
from pathlib import Path
from uav_learning.tasks.hover import Hover

class Mortal(Hover):
    def __init__(self, airframe, profile, practice=False):
        super().__init__(airframe, profile, practice)
        if not (practice and multiprocessing.parent_process()):
            return
        print("a task may print")
        for token in sorted(Path({folder!r}).glob("token.*")):
            try:
                token.unlink()
            except FileNotFoundError:
                continue
            if token.suffix == ".die":
                os.kill(os.getpid(), signal.SIGKILL)
            if token.suffix == ".raise":
                raise ValueError("as asked")
            if token.suffix == ".hang":
                time.sleep(600)
            return
"""


@pytest.fixture
def sweep(cli):
    def run(text, *options, status=0):
        Path("grid.yaml").write_text(text, encoding="utf-8")
        answer = cli("sweep", "grid.yaml", "--json", *options)
        assert answer[0] == status, answer[2]
        return answer[2] if status == 2 else json.loads(answer[1])

    return run


@pytest.fixture
def mortal(tmp_path):
    """Leaves tokens for the task's workers, and gives a sweep of it."""
    (tmp_path / "mortal.py").write_text(MORTAL_TASK.format(folder=str(tmp_path)))

    def with_tokens(*tokens, seeds=(0, 1)):
        for number, token in enumerate(tokens):
            (tmp_path / f"token.{number}.{token}").touch()
        return f"tasks: [mortal.py:Mortal]\nseeds: {list(seeds)}\n{QUICK}"

    return with_tokens


def loopback_cluster(workers):
    return LocalCluster(
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},  # its health pages, on a free port
        n_workers=workers,
        threads_per_worker=1,
    )


def contents(folder):
    paths = [Path(folder, "sweep.csv"), *Path(folder).glob("policies/*.yaml")]
    return {path.name: path.read_bytes() for path in paths}


def counts(answer):
    return answer["trained"], answer["reused"], answer["broke"]


def wait_until(condition):
    deadline_s = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline_s
        time.sleep(0.05)


def test_a_sweep_gives_the_policies_that_train_does_and_retrains_only_what_is_new(sweep):
    answer = sweep(f"tasks: [hover]\nseeds: [0, 5]\n{QUICK}")
    assert counts(answer) == (2, 0, 0)
    assert Path(answer["plot"]).read_bytes().startswith(b"\x89PNG")
    row = list(csv.DictReader(Path(answer["table"]).read_text().splitlines()))[1]
    result = train("hover", None, "ideal", 5, Settings(generations=2, population=8))
    result.policy.save("alone.yaml")
    assert Path("runs/grid", row["policy"]).read_bytes() == Path("alone.yaml").read_bytes()
    assert (row["seed"], float(row["mean_return"])) == ("5", result.held_out.mean_return)
    assert counts(sweep(f"tasks: [hover]\nseeds: [5, 6, 0]\n{QUICK}")) == (1, 2, 0)


def test_a_change_to_any_input_changes_the_policy_file(tmp_path, mortal):
    (tmp_path / "mine.yaml").write_text(AIRFRAME)
    (tmp_path / "grid.yaml").write_text(f"{mortal(seeds=[0])}airframes: [mine.yaml]\n")
    recipes = [load_sweep(tmp_path / "grid.yaml")[0].recipe]
    for name, old, new in [
        ("mine.yaml", "1.2", "1.3"),
        ("mortal.py", "as asked", "edited"),
        ("grid.yaml", "[8]", "[10]"),
        ("grid.yaml", "[0]", "[1]"),
        ("grid.yaml", "ideal", "flight"),
    ]:
        (tmp_path / name).write_text((tmp_path / name).read_text().replace(old, new))
        recipes.append(load_sweep(tmp_path / "grid.yaml")[0].recipe)
    other_release = dataclasses.replace(recipes[-1], code_sha256="0")
    assert len({recipe.file_name for recipe in [*recipes, other_release]}) == len(recipes) + 1
    with pytest.raises(InputError, match="another version"):
        other_release.run()


def test_lost_workers_change_nothing_locally_or_on_a_cluster(sweep, mortal, tmp_path):
    assert counts(sweep(mortal("die"), "--out", "local")) == (2, 0, 0)
    assert not list(tmp_path.glob("token.*"))
    with loopback_cluster(workers=2) as cluster:
        answer = sweep(mortal("die"), "--out", "dask", "--scheduler", cluster.scheduler_address)
    assert counts(answer) == (2, 0, 0)
    assert not list(tmp_path.glob("token.*"))
    assert contents("dask") == contents("local")


@pytest.mark.parametrize(
    ("tokens", "problem"), [(["raise"], "mortal.py:20: `raise"), (["die"] * 3, "BrokenProcessPool")]
)
def test_a_run_that_breaks_is_reported_and_tried_again_next_time(sweep, mortal, tokens, problem):
    answer = sweep(mortal(*tokens, seeds=[0]), status=1)
    assert counts(answer) == (0, 0, 1)
    assert answer["runs"][0]["problem"].startswith(problem)
    assert counts(sweep(mortal(seeds=[0]))) == (1, 0, 0)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_sweep_leaves_no_worker_and_resumes(sweep, mortal, tmp_path, ending):
    Path("grid.yaml").write_text(mortal("live", "hang"))
    command = [sys.executable, "-m", "uav_learning", "sweep", "grid.yaml"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            wait_until(
                lambda: any(tmp_path.glob("runs/*/*/*.yaml")) and not any(tmp_path.glob("token.*"))
            )
            workers = psutil.Process(process.pid).children()
            process.send_signal(ending)
            assert process.communicate(timeout=120)[0] == b""
        finally:
            process.kill()
    assert process.returncode == (130 if ending == signal.SIGINT else -ending)
    wait_until(lambda: all(map(has_ended, workers)))
    assert counts(sweep(mortal())) == (1, 1, 0)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_names_stay_text_in_the_table_and_the_plot(sweep):
    name = "=1+$\\nope$ é.yaml"
    Path(name).write_text(AIRFRAME)
    answer = sweep(f"tasks: [hover]\nairframes: ['{name}', quad250]\n{QUICK}")
    rows = csv.DictReader(Path(answer["table"]).read_text(encoding="utf-8").splitlines())
    assert [row["airframe"] for row in rows] == [f"'{name}", "quad250"]


def test_tasks_meet_only_airframes_of_their_kind(tmp_path):
    path = tmp_path / "my grid é.yaml"
    text = 'tasks: [hover, fw-cruise]\r\nairframes: [x500, x8]\r\nsettings: {spread: ["1e-2"]}\r\n'
    path.write_bytes(text.encode("utf-8-sig"))
    places = [(*cell.place.values(),) for cell in load_sweep(path)]
    assert places == [("hover", "x500", "flight", 0.01, 0), ("fw-cruise", "x8", "flight", 0.01, 0)]


def test_a_module_beside_a_task_travels_with_it_and_is_in_its_hash(tmp_path):
    (tmp_path / "task.py").write_text(
        "import sizes\nfrom uav_learning.tasks.hover import Hover\n"
        "class Mine(Hover):\n    duration_s = sizes.DURATION_S\n"
    )
    (path := tmp_path / "sweep.yaml").write_text(
        "tasks: [task.py:Mine]\nprofiles: [ideal]\nsettings: {generations: [1]}"
    )
    recipes = []
    for duration_s in (1.0, 2.0):
        (tmp_path / "sizes.py").write_text(f"DURATION_S = {duration_s}")
        recipes.append(load_sweep(path)[0].recipe)
    assert recipes[0].file_name != recipes[1].file_name
    assert recipes[0].run().held_out.mean_length <= 50


def test_the_example_is_a_valid_sweep():
    assert len(load_sweep(Path(__file__).parents[1] / "examples" / "sweep.yaml")) == 8


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("task: [hover]", "did you mean 'tasks'"),
        ("tasks: [hovr]", "tasks: unknown task 'hovr'"),
        ("tasks: []", "tasks: is empty"),
        ("tasks: [absent.py:Task]", "absent.py: cannot be read"),
        ("tasks: [hover]\nseeds: 3", "seeds: expected a list"),
        ("tasks: [hover]\nseeds: [1, 1.0]", "seeds: has the same value twice"),
        ("tasks: [hover]\nairframes: [x50]", "airframes: unknown airframe 'x50'"),
        ("tasks: [hover]\nairframes: [x8]", "hover is for a multirotor"),
        ("tasks: [hover]\nairframes: [x500, x8]", "none of the tasks is for x8"),
        ("tasks: [hover]\nsettings: {generation: [3]}", "did you mean 'generations'"),
        ("tasks: [hover]\nsettings: {spread: [.nan]}", "settings: spread: expected a finite"),
        ("tasks: [hover]\nsettings: {spread: [1, 1.0]}", "spread: has the same value twice"),
        (f"tasks: [hover, landing]\nseeds: {list(range(5001))}", "over the limit of 10,000"),
    ],
    ids=lambda value: value[:40],
)
def test_a_bad_file_is_refused_before_anything_is_written(sweep, text, message):
    error = sweep(text, status=2)
    assert error.startswith("uav-learning: grid.yaml: ")
    assert message in error
    assert list(Path().iterdir()) == [Path("grid.yaml")]


def test_a_table_that_no_sweep_wrote_is_kept(sweep):
    Path("sweep.csv").write_text("mine")
    assert "already exists" in sweep("tasks: [hover]", "--out", ".", status=2)
    assert Path("sweep.csv").read_text() == "mine"


def test_a_lost_scheduler_ends_the_sweep(sweep, monkeypatch):
    monkeypatch.setattr("uav_learning.learning.workers.CONNECT_TIMEOUT_S", 2)
    with loopback_cluster(workers=0) as cluster, ThreadPoolExecutor(1) as pool:
        error = pool.submit(
            sweep, "tasks: [hover]", "--scheduler", cluster.scheduler_address, status=2
        )
        wait_until(lambda: cluster.scheduler.tasks)
        cluster.close()
        assert "run this again to resume" in error.result(timeout=120)


def test_a_scheduler_that_does_not_answer_is_bad_input(sweep, monkeypatch):
    monkeypatch.setattr("uav_learning.learning.workers.CONNECT_TIMEOUT_S", 0.5)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        assert "cannot reach" in sweep("tasks: [hover]", "--scheduler", address, status=2)
