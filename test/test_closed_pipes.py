import os
import subprocess
import sys

import pytest

# A command that prints as it goes, then saves its work and reports a shortfall.
SCRIPT = """
import pathlib, sys
from uav_learning.cli import airframe, common, main

def run(arguments):
    for _ in range(3):
        print("x" * 10_000, flush=True)
        print("progress", file=sys.stderr)
    pathlib.Path("saved").touch()
    return common.Answer({}, "done", status=3)

airframe.run = run
sys.exit(main.main())
"""


def unread(arguments, folder, errors_too=False):
    """The status and the error output of Python, when nobody reads its output."""
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe:
        errors = pipe if errors_too else subprocess.PIPE
        done = subprocess.run(
            [sys.executable, *arguments], stdout=pipe, stderr=errors, cwd=folder, check=False
        )
    return done.returncode, done.stderr


@pytest.mark.parametrize("arguments", [["--help"], ["airframe", "quad250", "--json"]])
def test_a_closed_pipe_is_not_an_error(tmp_path, arguments):
    assert unread(["-m", "uav_learning", *arguments], tmp_path) == (0, b"")


@pytest.mark.parametrize("errors_too", [False, True])
def test_a_command_that_prints_as_it_goes_finishes_its_work(tmp_path, errors_too):
    status, errors = unread(["-c", SCRIPT, "airframe", "quad250"], tmp_path, errors_too)
    assert (status, errors) == (3, None if errors_too else b"progress\n" * 3)
    assert (tmp_path / "saved").exists()
