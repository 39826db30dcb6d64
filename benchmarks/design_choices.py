"""Trains hover with each design choice reversed, for docs/design-choices.md."""

import argparse
import dataclasses
import math
from pathlib import Path
from statistics import median_low
from typing import Literal, NamedTuple

import numpy as np
from matplotlib.figure import Figure
from reversals import CHOICES, Choice
from tables import markdown
from tqdm import tqdm

from uav_learning.analysis.evaluation import score
from uav_learning.engine.keys import Stream
from uav_learning.engine.pilots import network_pilot
from uav_learning.engine.rollouts import Rollouts
from uav_learning.flight.summary import Summary
from uav_learning.vehicles.airframe import load_airframe

PLOT = Path(__file__).resolve().parents[1] / "docs/design-choices.png"
PUBLISHED_EXPERT_RETURN = 638
HELD_OUT_EPISODES = 1000
Gains = Literal["symmetric", "all"]
STYLES: dict[Gains, tuple[str, str, float]] = {  # colour, marker, offset from the row
    "symmetric": ("tab:blue", "o", -0.16),
    "all": ("tab:orange", "D", 0.16),
}


class Run(NamedTuple):
    held_out: Summary
    generations: float  # until it matched the published expert; infinite if it never did


Results = dict[tuple[str, Gains], list[Run]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5, help="default: %(default)s")
    parser.add_argument("--plot", type=Path, default=PLOT, help="default: %(default)s")
    arguments = parser.parse_args()
    if arguments.seeds < 1:
        parser.error("--seeds: give one or more")

    cases = [(c, gains) for c in CHOICES for gains in STYLES if c.can_be_tied or gains == "all"]
    results = {
        (choice.name, gains): [run(choice, gains, seed) for seed in range(arguments.seeds)]
        for choice, gains in tqdm(cases, disable=None, leave=False)
    }
    print(table(results))
    plot(results).savefig(arguments.plot, dpi=110)


def run(choice: Choice, gains: Gains, seed: int) -> Run:
    """Search as `train` does, scoring the best policy so far on the reference reward."""
    airframe = load_airframe(choice.task.default_airframe)
    settings = dataclasses.replace(choice.settings, gains=gains)
    search = choice.search(choice.task(airframe, "ideal", practice=True), settings, seed)
    scored = Rollouts(choice.task(airframe, "ideal"), network_pilot(search.space.shape))

    def held_out() -> Summary:
        return score(scored, search.finalists[0], HELD_OUT_EPISODES, seed, Stream.HELD_OUT)

    matched = math.inf
    for _ in range(search.budget.generations):
        generation = search.step()
        if math.isinf(matched) and held_out().mean_return >= PUBLISHED_EXPERT_RETURN:
            matched = generation.number
    return Run(held_out(), matched)


def table(results: Results) -> str:
    pace = f"Generations to {PUBLISHED_EXPERT_RETURN}"
    rows = []
    for (name, gains), runs in results.items():
        returns = [each.held_out.mean_return for each in runs]
        generations = median_low(each.generations for each in runs)
        crashes = sum(each.held_out.crashes for each in runs) / (len(runs) * HELD_OUT_EPISODES)
        rows.append(
            (
                name,
                gains,
                f"{median_low(returns):.0f} ({min(returns):.0f}–{max(returns):.0f})",
                f"{np.mean([each.held_out.success_rate for each in runs]):.2%}",
                f"{crashes:.2%}",
                "never" if math.isinf(generations) else f"{generations:.0f}",
            )
        )
    return markdown(("Choice", "Gains", "Return", "Success", "Crashes", pace), rows)


def plot(results: Results) -> Figure:
    names = [choice.name for choice in CHOICES]
    figure = Figure(figsize=(10, 6), layout="constrained")
    returns, pace = figure.subplots(1, 2, sharey=True, width_ratios=(3, 2))
    for gains, (colour, marker, offset) in STYLES.items():
        dots = [
            (names.index(name) + offset, each.held_out.mean_return, each.generations)
            for (name, kind), runs in results.items()
            for each in runs
            if kind == gains
        ]
        rows, *columns = zip(*dots, strict=True)
        for axes, values in zip((returns, pace), columns, strict=True):
            axes.plot(values, rows, marker, color=colour, alpha=0.6, ms=5, label=f"gains: {gains}")
    returns.axvline(PUBLISHED_EXPERT_RETURN, color="grey", ls="--", label="published expert")
    returns.set_yticks(range(len(names)), names)
    returns.set(xlabel="Held-out return, a dot for each seed", ylim=(len(names) - 0.5, -0.5))
    pace.set(xlabel=f"Generations to {PUBLISHED_EXPERT_RETURN}, if ever")
    for axes in (returns, pace):
        axes.set_xlim(left=0)
        axes.grid(alpha=0.25)
    figure.legend(*returns.get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return figure


if __name__ == "__main__":
    main()
