"""`uav-learning certify`."""

import argparse
from pathlib import Path

from uav_learning.cli.common import Answer, add_policy, describe, named_policy, title, verdict_data
from uav_learning.errors import InputError
from uav_learning.files.text import check_writable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_policy(parser)
    parser.add_argument("--limits", help="a limits file to test under; default: the policy's own")
    parser.add_argument("--out", help="the file to write; default: the policy's own")
    parser.add_argument("--report", help="also write the policy's report, as this HTML page")
    parser.add_argument("--overwrite", action="store_true", help="replace existing files")


def run(arguments: argparse.Namespace) -> Answer:
    policy = named_policy(arguments)
    overwrite = arguments.overwrite or not arguments.out
    out = check_writable(arguments.out or arguments.policy, overwrite)
    report = arguments.report and check_writable(arguments.report, arguments.overwrite)
    if report and report.resolve() in (out.resolve(), Path(arguments.policy).resolve()):
        raise InputError(f"--report: {report} is the policy's file; end the report's in .html")
    from uav_learning.analysis.verdict import certify
    from uav_learning.report import verdict_text

    policy = certify(policy, arguments.limits)
    policy.save(out, overwrite)
    files = {"policy": str(out)}
    if report:
        from uav_learning.report.page import write_report

        write_report(policy, report, arguments.overwrite)
        files["report"] = str(report)
    assert policy.held_out
    verdict = "\n  ".join(verdict_text.lines(policy))
    written = (f"  {name}    {file}" for name, file in files.items())
    text = "\n".join([title(policy), describe(policy.held_out), *written, verdict])
    return Answer(files | verdict_data(policy), text, not policy.passed)
