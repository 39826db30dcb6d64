"""Runs what the manual tells a newcomer to run."""

import inspect
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import uav_learning
import uav_learning.tasks

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
# The other pages' commands need a flight log, a cluster, a vehicle or the peers, and say so.
RUNNABLE = [
    "README.md",
    "docs/training.md",
    "docs/tasks.md",
    "docs/own-tasks.md",
    "docs/own-policies.md",
]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


@pytest.mark.parametrize("page", RUNNABLE)
def test_the_commands_and_the_code_run(page, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    lines = [
        shlex.split(line, comments=True) for line in "".join(blocks(page, "bash")).splitlines()
    ]
    commands = [["-m", "uav_learning", *line[1:]] for line in lines if line[:1] == ["uav-learning"]]
    commands += [["-c", code] for code in blocks(page, "python")]
    assert commands
    for command in commands:
        done = subprocess.run(
            [sys.executable, *command], cwd=tmp_path, capture_output=True, text=True
        )
        assert done.returncode == 0, (command, done.stdout, done.stderr)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings], anchor


def test_the_reference_and_the_docstrings_cover_the_public_names():
    page = (ROOT / "docs/python.md").read_text()
    for module in (uav_learning, uav_learning.tasks):
        assert [name for name in module.__all__ if not re.search(rf"[`.]{name}\b", page)] == []
    for public in (getattr(uav_learning, name) for name in uav_learning.__all__):
        if inspect.isfunction(public):
            parameters = inspect.signature(public).parameters
            assert [name for name in parameters if f"    {name}: " not in public.__doc__] == []


def test_every_file_states_the_same_version():
    version = uav_learning.__version__
    assert f'version="{version}"' in (ROOT / "setup.py").read_text()
    assert f"<version>{version}</version>" in (ROOT / "package.xml").read_text()
    assert f"## {version}\n" in (ROOT / "CHANGELOG.md").read_text()
