"""The HTML report of a training run."""

import base64
import dataclasses
import runpy
import sys
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from uav_learning import InputError, Settings, certify, train
from uav_learning.control.network import Layer
from uav_learning.flight.policy import load_policy, shipped_policy
from uav_learning.learning.search import Generation
from uav_learning.learning.training import TrainingResult
from uav_learning.report.flights import sample_flights
from uav_learning.report.page import write_report
from uav_learning.tasks.catalogue import TASKS

HOSTILE = '<script>alert("$\\nope$")</script> &amp; é $main'
OWN_TASK = f"""
from uav_learning.tasks.hover import Hover

class Own(Hover):
    duration_s = 2.0

    def observe(self, state, goal):
        return super().observe(state, goal) | {{{HOSTILE!r}: state.position_m.z}}
"""
SECTIONS = [
    "Learning curve",
    "Endings",
    "Flight paths",
    "Reward",
    "Step response",
    "Stress envelope",
    "Gains",
    "Airframe",
]


class Page(HTMLParser):
    def __init__(self, result, folder):
        super().__init__()
        self.tags, self.attributes, self.texts = [], [], []
        write_report(result, folder / "report.html")
        self.feed((folder / "report.html").read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.texts.append((self.lasttag, data))

    def under(self, tag):
        return [text for each, text in self.texts if each == tag and text.strip()]

    @property
    def figures(self):
        """Parsing them also shows that each is in the page, and well formed."""
        sources = [value for name, value in self.attributes if name in ("src", "href")]
        encoded = [source.removeprefix("data:image/svg+xml;base64,") for source in sources]
        return [ElementTree.fromstring(base64.b64decode(each, validate=True)) for each in encoded]


def shipped(task, profile="flight", **changes):
    policy = dataclasses.replace(load_policy(shipped_policy(task, profile)), **changes)
    history = (Generation(0, 0, 10.0, 0.0, 1.0), Generation(1, 99, 500.0, 1.0, 0.0))
    return TrainingResult(policy, policy.held_out, history, 99, 1.0, False)


@pytest.mark.parametrize(
    ("task", "profile"),
    [("hover", "flight"), ("fw-cruise", "flight"), *((task, "ideal") for task in TASKS)],
)
def test_the_page_has_every_part_and_needs_no_other_file(tmp_path, task, profile):
    result = shipped(task, profile)
    page = Page(result, tmp_path)
    verdict = "Passed" if profile == "flight" else "For simulation only"
    assert page.under("h2") == [verdict, *SECTIONS]
    assert len(page.figures) == (5 if profile == "flight" else 4)
    assert not {"script", "link"} & set(page.tags)
    assert set(result.held_out.terminations) | set(result.policy.actions) <= set(page.under("th"))
    assert len(page.under("mark")) == len(result.policy.airframe.estimated)
    assert f"{result.policy.gains.max():.3g}" in page.under("td")


def test_a_failed_policy_is_reported_with_its_shortfalls(tmp_path):
    good = shipped("hover").policy
    rolling = Layer(np.zeros_like(good.gains), np.array([0, 1, 0, 0], np.float32))
    failed = certify(dataclasses.replace(good, layers=(rolling,)))
    page = Page(
        shipped("hover", layers=failed.layers, held_out=failed.held_out, verdict=failed.verdict),
        tmp_path,
    )
    assert page.under("h2")[0] == "Did not pass"
    assert all(reason[1:] in "".join(page.under("p")) for reason in failed.reasons)
    assert ("class", "bar crash") in page.attributes
    assert failed.held_out.crashes == 10_000
    legend = "".join(page.figures[1].itertext())
    assert any(f"worst flight ({reason})" in legend for reason in failed.held_out.terminations)


def test_a_users_names_stay_text_with_their_own_task_and_hidden_layers(tmp_path):
    (tmp_path / "own.py").write_text(OWN_TASK, encoding="utf-8")
    airframe = dataclasses.replace(shipped("hover").policy.airframe, name=HOSTILE, source=HOSTILE)
    settings = Settings(hidden_layers=(3, 2), generations=1, population=8)
    page = Page(train(f"{tmp_path}/own.py:Own", airframe, "ideal", settings=settings), tmp_path)
    assert "script" not in page.tags
    assert page.under("title") == page.under("h1") == [f"own.py:Own on {HOSTILE}"]
    assert HOSTILE in page.under("th")
    assert page.under("summary")[:2] == ["Hidden layer 1", "Hidden layer 2"]


def test_an_existing_page_is_replaced_only_when_asked(tmp_path):
    path, result = tmp_path / "report.html", shipped("hover", "ideal")
    path.write_text("mine")
    with pytest.raises(InputError, match="already exists"):
        write_report(result, path)
    assert path.read_text() == "mine"
    write_report(result, path, overwrite=True)
    assert path.read_text(encoding="utf-8").startswith("<!DOCTYPE html>")


def test_a_drawn_flight_stops_where_its_episode_does():
    flight = sample_flights(shipped("landing", "ideal").policy).median
    assert flight.ending.reason == "landed"
    assert 0.05 < flight.position_m[2, -1] < 0.1


def test_the_example_draws_a_flight(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["draw_flight.py", str(tmp_path / "flight.png")])
    runpy.run_path(str(Path(__file__).parents[1] / "examples" / "draw_flight.py"))
    assert (tmp_path / "flight.png").read_bytes().startswith(b"\x89PNG")
