"""From a policy to files that run without this package."""

from collections.abc import Mapping
from pathlib import Path

from uav_learning.errors import InputError, concerning
from uav_learning.exchange.c_export import c_files
from uav_learning.exchange.extras import needing_onnx
from uav_learning.files.text import PathLike, check_writable, write_file
from uav_learning.flight.policy import Policy, require_policy


def export_policy(policy: Policy, path: PathLike, overwrite: bool = False) -> list[Path]:
    """Write a policy's whole control law as C99, or its network alone as ONNX.

    Args:
        policy: Any policy. The C header records whether it has passed.
        path: `NAME.c`, which also writes `NAME.h`; or `NAME.onnx`.
        overwrite: Whether existing files may be replaced.

    Returns:
        The files written.
    """
    require_policy(policy, "export_policy")
    target = check_writable(path, overwrite)
    files: Mapping[Path, str | bytes]
    with concerning(target):
        if target.suffix == ".c":
            files = c_files(policy, target)
        elif target.suffix == ".onnx":
            if policy.controller:
                raise InputError("this policy is a controller, with no network: export it as C")
            with needing_onnx():
                from uav_learning.exchange.onnx_export import onnx_bytes
            files = {target: onnx_bytes(policy)}
        else:
            raise InputError("give a name that ends in .c or .onnx")
    for file in files:  # all or none
        check_writable(file, overwrite)
    for file, content in files.items():
        write_file(file, content, overwrite)
    return list(files)
