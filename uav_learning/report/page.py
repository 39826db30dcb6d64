"""The report of a policy: one HTML page that needs no other file."""

from collections.abc import Collection, Mapping
from typing import Any
from xml.etree.ElementTree import Element

from uav_learning import __version__
from uav_learning.analysis.linearisation import Linear
from uav_learning.analysis.margins import find_stability, linearised
from uav_learning.control.law import ControlLaw
from uav_learning.errors import InputError
from uav_learning.files.schema import to_document
from uav_learning.files.text import PathLike, check_writable, write_file
from uav_learning.flight.policy import Policy
from uav_learning.flight.summary import Summary
from uav_learning.learning.stress import Stress, find_limits
from uav_learning.learning.training import TrainingResult
from uav_learning.report import plots, verdict_text
from uav_learning.report.flights import RANKED_EPISODES, Flights, sample_flights
from uav_learning.report.gains import heat_maps
from uav_learning.report.markup import document, image, table, tag
from uav_learning.report.stress_tables import Table, limits_table, margin_tables
from uav_learning.tasks.task import Ending, is_crash


def write_report(subject: TrainingResult | Policy, path: PathLike, overwrite: bool = False) -> None:
    """Stress a trained or certified policy, draw some of its flights, and write the page."""
    check_writable(path, overwrite)
    policy, result = (subject, None) if isinstance(subject, Policy) else (subject.policy, subject)
    if policy.held_out is None:
        raise InputError("the policy has no results to report: certify it first")
    task, flights = policy.make_task(), sample_flights(policy)
    loops = linearised(task, policy.layers)
    stress = Stress(find_limits(policy), find_stability(task, loops))
    title = f"{policy.task} on {policy.airframe.name}"
    page = document(
        title,
        tag("h1", title),
        tag("p.note", _about(policy, result)),
        _verdict(policy, policy.held_out),
        *([_section("Learning curve", *_learning_curve(result))] if result else []),
        _section("Endings", *_endings(policy.held_out)),
        _section("Flight paths", *_flight_paths(flights)),
        _section("Reward", *_reward(flights)),
        _section("Step response", *_step_response(loops, task.law)),
        _section("Stress envelope", *_stress(stress, policy)),
        *([] if policy.controller else [_section("Gains", *_gains(policy))]),
        _section("Airframe", *_airframe(policy)),
    )
    write_file(path, page, overwrite)


def _section(title: str, note: str, *content: Element) -> Element:
    return tag("section", tag("h2", title), tag("p.note", note), *content)


def _about(policy: Policy, result: TrainingResult | None) -> str:
    facts = [
        f"{policy.profile} profile",
        *([f"seed {policy.training.seed}"] if policy.training else []),
        *([f"flown by {policy.controller}"] if policy.controller else []),
        *([f"{result.env_steps:,} steps in {result.search_seconds:.1f} s"] if result else []),
        *(["search interrupted"] if result and result.interrupted else []),
        f"uav_learning {__version__}",
    ]
    return " · ".join(facts)


def _verdict(policy: Policy, held_out: Summary) -> Element:
    tone = "ideal" if policy.profile == "ideal" else "passed" if policy.passed else "failed"
    headline, *lines = verdict_text.lines(policy)
    error = "height error" if policy.airframe.kind == "fixed_wing" else "error"
    figures = {
        f"of {held_out.episodes:,} succeeded": f"{held_out.success_rate:.2%}",
        f"crashes; 95% bound {100 * held_out.crash_rate_bound:.3g}%": f"{held_out.crashes:,}",
        "more would be handed back": f"{held_out.unsafe - held_out.crashes:,}",
        f"median {error}": f"{held_out.error_m.median:.3f} m",
        f"p95 {error}": f"{held_out.error_m.p95:.3f} m",
        "mean return": f"{held_out.mean_return:.1f}",
    }
    tiles = (tag("div", tag("b", value), tag("span.note", what)) for what, value in figures.items())
    return tag(
        f"section.verdict.{tone}",
        tag("h2", headline.rstrip(".").capitalize()),
        *(tag("p", line) for line in lines),
        tag("div.figures", *tiles),
    )


def _figure(description: str, *drawing: Any) -> Element:
    return image(plots.render("svg", *drawing), description)


def _learning_curve(result: TrainingResult) -> tuple[str, Element]:
    note = "The policy on the validation episodes, after each generation and each round of descent."
    return note, _figure("Return and success by generation", plots.learning_curve, result.history)


def _endings(held_out: Summary) -> tuple[str, Element]:
    def row(reason: str, percent: float) -> tuple[str, str, Element]:
        bar = "div.bar.crash" if is_crash(Ending[reason.upper()]) else "div.bar"
        count = round(percent / 100.0 * held_out.episodes)
        return reason, f"{count:,} ({percent:.4g}%)", tag(bar, style=f"width:{percent:.2f}%")

    rows = (row(*ending) for ending in held_out.terminations.items())
    return "How the held-out episodes ended. Crashes are red.", table((), rows, "bars")


def _flight_paths(flights: Flights) -> tuple[Any, ...]:
    note = (
        f"The median and the worst of {RANKED_EPISODES} held-out episodes, and others in grey. "
        "A dot is a start, and a red cross a crash."
    )
    paths = _figure("Paths, heights and errors", plots.flight_paths, flights)
    return note, paths, _figure("Heading and tilt", plots.attitudes, flights)


def _reward(flights: Flights) -> tuple[str, Element]:
    rows = ((name, f"{mean:+.4f}") for name, mean in flights.reward_terms.items())
    return "What each term adds to a step, on average over the grey flights.", table(
        (), rows, "values"
    )


def _step_response(loops: Mapping[str, Linear | None], law: ControlLaw) -> tuple[Any, ...]:
    steady = {name: linear for name, linear in loops.items() if linear}
    if not steady:
        return ("None: the policy has no steady flight near its goal to step from.",)
    note = "The linearised loop after a small step in its goal, as a share of the step."
    return note, _figure("Step responses", plots.step_responses, steady, law)


def _stress(stress: Stress, policy: Policy) -> tuple[Any, ...]:
    airframe = policy.airframe
    limits = limits_table(stress, airframe)
    margins = tag("div.columns", *map(_titled, margin_tables(stress, airframe)))
    if not stress.limits:
        return limits.note, margins
    curves = _figure("Outcomes by condition", plots.stress_envelope, stress.limits, policy)
    return limits.note, curves, table(limits.rows[0], limits.rows[1:]), margins


def _titled(part: Table) -> Element:
    content = table(part.rows[0], part.rows[1:]) if part.rows else tag("p", part.note)
    return tag("div", tag("h3", part.title), content)


def _gains(policy: Policy) -> tuple[Any, ...]:
    note = "An action is the sum of its column's gains times the inputs, clipped to ±1."
    if policy.shape.hidden:
        note += " That holds near equilibrium; further out, the network's layers correct it."
    return note, *heat_maps(policy)


def _airframe(policy: Policy) -> tuple[Any, ...]:
    values = to_document(policy.airframe)
    envelope, estimated, source = (values.pop(key) for key in ("envelope", "estimated", "source"))
    note = "Marked values were estimated, not measured." if estimated else "Nothing was estimated."
    folded = {"Envelope": envelope} if policy.profile == "flight" else {}
    folded["Control law"] = to_document(policy.constants)
    if policy.training:
        folded["Search settings"] = to_document(policy.training.settings)
    return (
        f"{note} {source}",
        _values(values, estimated),
        *(tag("details", tag("summary", name), _values(part)) for name, part in folded.items()),
    )


def _values(values: Mapping[str, Any], estimated: Collection[str] = ()) -> Element:
    """Keys and values in two columns."""
    rows = [
        (key, tag("td", _shown(value), *([tag("mark", "estimated")] if key in estimated else [])))
        for key, value in values.items()
        if value is not None
    ]
    return tag("div.flows", table((), rows, "values"))


def _shown(value: Any) -> str:
    if isinstance(value, dict):
        given = ((key, item) for key, item in value.items() if item is not None)
        return ", ".join(f"{key}\N{NO-BREAK SPACE}{_shown(item)}" for key, item in given)
    if isinstance(value, list):
        items = list(map(_shown, value))
        return "\n".join(items) if value and isinstance(value[0], dict) else f"[{', '.join(items)}]"
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:.4g}" if isinstance(value, float) else str(value)
