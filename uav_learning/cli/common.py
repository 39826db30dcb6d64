"""What the subcommands share."""

import argparse
import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from uav_learning.files.schema import to_document
from uav_learning.flight.policy import Policy, load_policy
from uav_learning.flight.summary import Summary
from uav_learning.tasks.catalogue import TASKS


class Answer(NamedTuple):
    data: dict[str, Any]  # for `--json`
    text: str
    status: int = 0


def add_policy(parser: argparse.ArgumentParser, optional: bool = False) -> None:
    parser.add_argument("policy", nargs="?" if optional else None, help="a policy file")
    own = "the task's file, as FILE.py:CLASS, if the policy is for your own task"
    parser.add_argument(
        "--task", help=f"which shipped policy to use; or {own}" if optional else own
    )
    parser.add_argument(
        "--controller", help="its file, as FILE.py:CLASS, if the policy is your own controller"
    )


def named_policy(arguments: argparse.Namespace) -> Policy:
    return load_policy(arguments.policy, arguments.task, arguments.controller)


def add_task(parser: argparse.ArgumentParser, profile: str, also: str = "") -> None:
    """A task to train, with the airframe, profile and settings to train it in."""
    parser.add_argument("task", help=f"{', '.join(TASKS)}, {also}or your own as FILE.py:CLASS")
    parser.add_argument("--airframe", help="a shipped airframe's name, or a file")
    parser.add_argument(
        "--profile", choices=("flight", "ideal"), default=profile, help="default: %(default)s"
    )
    parser.add_argument("--config", help="a file of search settings")


def add_seed(parser: argparse.ArgumentParser, default: int) -> None:
    parser.add_argument("--seed", type=int, default=default, help="default: %(default)s")


def progress_bar(total: int | None, unit: str, label: str | None = None) -> Any:
    """Shown on a terminal's standard error, once the work has taken half a second."""
    from tqdm import tqdm  # a companion computer has none, and needs none

    return tqdm(total=total, unit=f" {unit}", desc=label, leave=False, delay=0.5, disable=None)


@contextlib.contextmanager
def search_progress(label: str) -> Iterator[Callable[[Any, int], None]]:
    """Gives the `on_generation` of a search."""
    with progress_bar(None, "generations", label) as bar:

        def show(generation: Any, total: int) -> None:
            bar.total = total
            bar.set_postfix_str(f"return {generation.mean_return:.0f}", refresh=False)
            bar.update(generation.number - bar.n)

        yield show


def describe(summary: Summary) -> str:
    endings = ", ".join(f"{reason} {share:.4g}%" for reason, share in summary.terminations.items())
    hand_backs = ", ".join(f"{count:,} for {why}" for why, count in summary.hand_backs.items())
    return (
        f"  episodes  {summary.episodes:,}, {summary.mean_length:,.0f} steps on average\n"
        f"  return    {summary.mean_return:.1f}\n"
        f"  success   {summary.success_rate:.2%}\n"
        f"  error     {summary.error_m.median:.3f} m median, {summary.error_m.p95:.3f} m p95\n"
        f"  endings   {endings}\n"
        f"  crashes   {summary.crashes:,} (a rate under {summary.crash_rate_bound:.3%}, "
        "at 95% confidence)"
    ) + (f"\n  handed back {hand_backs}" if hand_backs else "")


def verdict_data(policy: Policy) -> dict[str, Any]:
    return {
        "passed": policy.passed,
        "reasons": list(policy.reasons),
        "wind_mps": policy.envelope.wind_mps if policy.profile == "flight" else 0.0,
        "demands": to_document(policy.demands),
        "held_out": to_document(policy.held_out),
    }


def title(policy: Policy) -> str:
    by = f", flown by {policy.controller}" if policy.controller else ""
    return f"{policy.task} on {policy.airframe.name}, {policy.profile} profile{by}"


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """The lines of a table."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
