"""`uav-learning plot`."""

import argparse
import os
from pathlib import Path

from uav_learning.cli.common import Answer
from uav_learning.errors import InputError
from uav_learning.files.text import check_writable, write_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("log", help="a flight log that the bridge wrote, or a record of fly")
    parser.add_argument("--out", help="a .png or .svg file; default: a .png beside the log")
    parser.add_argument("--overwrite", action="store_true", help="replace an existing picture")


def run(arguments: argparse.Namespace) -> Answer:
    from uav_learning.flight.log import read_log
    from uav_learning.report.flight_plots import PLOTTED, flight_plot, start_s
    from uav_learning.report.plots import render
    from uav_learning.report.record_plot import record_plot
    from uav_learning.simulation.flight_record import read_record

    out = Path(arguments.out or f"{os.path.splitext(arguments.log)[0]}.png")  # noqa: PTH122 (it never raises)
    if out.suffix not in (".png", ".svg"):
        raise InputError(f"--out: {out}: give a name that ends in .png or .svg")
    check_writable(out, arguments.overwrite)
    if Path(arguments.log).suffix.lower() == ".csv":
        record = read_record(arguments.log)
        write_file(out, render(out.suffix[1:], record_plot, record), arguments.overwrite)
        return Answer({"plot": str(out), "events": [], "damaged_lines": 0}, f"wrote {out}")
    log = read_log(arguments.log, PLOTTED)
    if not log.channels:
        raise InputError(f"{arguments.log}: has no samples, as the vehicle was never armed")
    write_file(out, render(out.suffix[1:], flight_plot, log), arguments.overwrite)
    zero_s = start_s(log)
    events = [{"time_s": time_s - zero_s, "event": text} for time_s, text in log.events]
    lines = [f"{event['time_s']:8.2f} s  {event['event']}" for event in events]
    if log.damaged_lines:
        lines.append(f"passed over {log.damaged_lines:,} damaged lines")
    data = {"plot": str(out), "events": events, "damaged_lines": log.damaged_lines}
    return Answer(data, "\n".join([*lines, f"wrote {out}"]))
