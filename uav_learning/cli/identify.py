"""`uav-learning identify`."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from uav_learning.cli.common import Answer
from uav_learning.errors import InputError, concerning
from uav_learning.files.text import check_writable, write_file

if TYPE_CHECKING:
    from uav_learning.identification.fit import Identification
    from uav_learning.identification.fitting.solver import Estimate


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("log", help="a PX4 .ulg, an ArduCopter .bin, or a log of the bridge")
    parser.add_argument("--mass", type=float, metavar="KG", help="default: assumed")
    parser.add_argument(
        "--arm-length", type=float, metavar="M", help="centre to motor; default: assumed"
    )
    parser.add_argument("--out", help="the airframe file; default: under runs/")
    parser.add_argument("--overwrite", action="store_true", help="replace existing files")


def run(arguments: argparse.Namespace) -> Answer:
    from uav_learning.identification.airframe_file import Size, draft_airframe
    from uav_learning.identification.fit import identify
    from uav_learning.identification.logs import read_record
    from uav_learning.identification.plot import check_plot
    from uav_learning.report.plots import render
    from uav_learning.report.runs import new_folder

    size = Size(arguments.mass, arguments.arm_length)
    size.check()
    out = _checked_destination(arguments) if arguments.out else None
    record = read_record(arguments.log)
    with concerning(arguments.log):
        found = identify(record)
    try:
        draft = draft_airframe(found, size)
    except InputError as error:
        return _answer(found, [f"NO AIRFRAME WAS WRITTEN: {error}.", *found.advice], None, None)

    out = out or new_folder() / "airframe.yaml"
    write_file(out, draft.text, arguments.overwrite)
    plot = out.with_suffix(".png") if found.checks else None
    if plot:
        write_file(plot, render("png", check_plot, found), arguments.overwrite)
    else:  # one that was to be overwritten must not pass for this fit's
        out.with_suffix(".png").unlink(missing_ok=True)
    return _answer(found, [*draft.assumptions, *found.advice], out, plot)


def _checked_destination(arguments: argparse.Namespace) -> Path:
    out = check_writable(arguments.out, arguments.overwrite)
    paths = (
        Path(arguments.log).expanduser(),
        check_writable(out.with_suffix(".png"), arguments.overwrite),
        out,
    )
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError(f"{out}: that is the log's or the plot's name; choose another .yaml")
    return out


def _answer(
    found: "Identification", notes: list[str], out: Path | None, plot: Path | None
) -> Answer:
    values = found.values
    explained = {name: max(check.explained, 0.0) for name, check in found.checks.items()}
    files = {"airframe": out and str(out), "plot": plot and str(plot)}
    data: dict[str, Any] = {name: each and each.value for name, each in values.items()}
    data["intervals"] = {name: each and [each.low, each.high] for name, each in values.items()}
    data |= {"flight_s": found.used_s, "held_out_explained": explained, "notes": notes} | files

    rows = {name: _shown(each) for name, each in values.items()}
    rows["held out, explained"] = ", ".join(f"{k} {v:.0%}" for k, v in explained.items()) or "none"
    rows |= {name: path for name, path in files.items() if path}
    title = f"Fitted to {found.used_s:.0f} s of flight, with 95% intervals"
    lines = [title, *(f"  {name:21}{text}" for name, text in rows.items()), *notes]
    return Answer(data, "\n".join(lines), status=int(out is None))


def _shown(estimate: "Estimate | None") -> str:
    return "{:<10.3g}{:.3g} to {:.3g}".format(*estimate) if estimate else "unknown"
