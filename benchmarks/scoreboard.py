"""What the speed benchmark has measured, and whether it meets each target."""

import sys
from collections import defaultdict
from collections.abc import Sequence

import peers
from tables import figure, markdown
from timing import on_cores


class Scoreboard:
    def __init__(self, flybots_python: str) -> None:
        self._flybots_python = flybots_python
        self._peers: dict[str, dict[str, tuple[float, str]]] = {}
        self._tasks: dict[str, dict[str, str]] = defaultdict(dict)
        self._targets: list[tuple[str, str, str, str]] = []

    def peer(self, peer: str) -> dict[str, float]:
        """A peer's steps a second on one core. It is installed and timed when first needed."""
        if peer not in self._peers:
            peers.install(peer, self._flybots_python if peer == "flybots" else sys.executable)
            with on_cores(1):
                rows = peers.run(peer, "peer_steps.py", peer)
            self._peers[peer] = {name: (rate, includes) for name, rate, includes in rows}
        return {name: rate for name, (rate, _) in self._peers[peer].items()}

    def note(self, case: str, column: str, value: float) -> None:
        self._tasks[case][column] = figure(value)

    def at_least(self, what: str, value: float, least: float, unit: str) -> None:
        self._judge(what, f"{figure(value)}{unit}", f"≥ {least:g}{unit}", value >= least)

    def at_most(self, what: str, value: float, most: float, unit: str) -> None:
        self._judge(what, f"{figure(value)}{unit}", f"≤ {most:.3g}{unit}", value <= most)

    def against_crazyflow(self, what: str, steps_per_s: float, least: float) -> None:
        """Crazyflow's speed depends on its control mode, so this judges by two of them."""
        rates = self.peer("crazyflow")
        default, wrench = (steps_per_s / rates[f"Crazyflow, {m}"] for m in ("default", "wrench"))
        measured = f"{figure(default)}× default, {figure(wrench)}× wrench"
        verdict = "default only" if default >= least > wrench else _verdict(wrench >= least)
        self._targets.append((what, measured, f"≥ {least:g}× Crazyflow", verdict))

    def tables(self) -> str:
        peer_rows = [
            (name, figure(rate), includes)
            for rows in self._peers.values()
            for name, (rate, includes) in rows.items()
        ]
        columns = list(dict.fromkeys(column for row in self._tasks.values() for column in row))
        task_rows = [
            (case, *(row.get(c, "") for c in columns)) for case, row in self._tasks.items()
        ]
        tables: list[tuple[Sequence[str], Sequence[Sequence[str]]]] = [
            (("Peer", "Steps/s on one core", "A step includes"), peer_rows),
            (("Task, profile", *columns), task_rows),
            (("Interface", "Measured", "Target", "Met"), self._targets),
        ]
        return "\n\n".join(markdown(header, rows) for header, rows in tables if rows)

    def _judge(self, what: str, measured: str, target: str, is_met: bool) -> None:
        self._targets.append((what, measured, target, _verdict(is_met)))


def _verdict(is_met: bool) -> str:
    return "yes" if is_met else "**no**"
