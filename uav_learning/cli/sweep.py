"""`uav-learning sweep`."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from uav_learning.cli.common import Answer, aligned, progress_bar
from uav_learning.files.text import check_writable, write_file
from uav_learning.learning.sweep_file import load_sweep

if TYPE_CHECKING:
    from uav_learning.learning.sweep import Row


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", help="a sweep file: lists of tasks, airframes, settings and seeds")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="a Dask scheduler to train on")
    parser.add_argument("--out", metavar="FOLDER", help="default: runs/ and the file's name")


def run(arguments: argparse.Namespace) -> Answer:
    cells = load_sweep(arguments.file)
    from uav_learning.learning.sweep import POLICIES, format_table, run_sweep
    from uav_learning.report.plots import render
    from uav_learning.report.sweep_plot import setups, sweep_plot

    folder = Path(arguments.out or Path("runs", Path(arguments.file).stem)).expanduser()
    # Only a folder that a sweep has filled may have its table and plot replaced.
    is_resumed = (folder / POLICIES).is_dir()
    table, plot = (check_writable(folder / name, is_resumed) for name in ("sweep.csv", "sweep.png"))
    with progress_bar(len(cells), "runs") as bar:
        rows = run_sweep(cells, folder, arguments.scheduler, bar.update)
    write_file(table, format_table(rows), overwrite=True)
    write_file(plot, render("png", sweep_plot, rows), overwrite=True)

    problems = [row.score.problem for row in rows if row.score.problem]
    reused = sum(row.is_reused for row in rows)
    counts = {
        "trained": len(rows) - reused - len(problems),
        "reused": reused,
        "broke": len(problems),
    }
    headings = ("setup", "passed", "success", "crashes", "median error")
    lines = [
        *aligned([headings, *((name, *_worst(seeds)) for name, seeds in setups(rows).items())]),
        "Success, crashes and error are each setup's worst over its seeds.",
        *(f"A run broke: {problem}" for problem in dict.fromkeys(problems)),
        ", ".join(f"{count} {what}" for what, count in counts.items()),
        f"Wrote {table} and {plot}",
    ]
    data = counts | {"table": str(table), "plot": str(plot), "runs": [r.columns for r in rows]}
    return Answer(data, "\n".join(lines), status=int(bool(problems)))


def _worst(seeds: list["Row"]) -> tuple[str, ...]:
    done = [row.columns for row in seeds if not row.score.problem]
    if not done:
        return "broke", "", "", ""
    passed = f"{sum(run['passed'] for run in done)} of {len(seeds)}"
    return (
        passed if done[0]["profile"] == "flight" else "-",
        f"{min(run['success_rate'] for run in done):.2%}",
        f"{max(run['crashes'] for run in done):,}",
        f"{max(run['error_median_m'] for run in done):.3f} m",
    )
