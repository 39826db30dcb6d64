"""Train a readable flight policy in seconds, and fly it through ROS 2.

The names here load on first use, so that importing the package costs a companion computer nothing.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from uav_learning.analysis.evaluation import evaluate
    from uav_learning.analysis.recording import record
    from uav_learning.analysis.verdict import certify
    from uav_learning.errors import InputError
    from uav_learning.exchange.exporting import export_policy
    from uav_learning.exchange.importing import import_policy
    from uav_learning.flight.policy import Policy, load_policy
    from uav_learning.learning.training import train
    from uav_learning.settings import Settings
    from uav_learning.vehicles.airframe import load_airframe

__version__ = "0.2.0"
__all__ = [
    "InputError",
    "Policy",
    "Settings",
    "certify",
    "evaluate",
    "export_policy",
    "import_policy",
    "load_airframe",
    "load_policy",
    "record",
    "train",
]

_MODULES = {
    "InputError": "errors",
    "Policy": "flight.policy",
    "Settings": "settings",
    "certify": "analysis.verdict",
    "evaluate": "analysis.evaluation",
    "export_policy": "exchange.exporting",
    "import_policy": "exchange.importing",
    "load_airframe": "vehicles.airframe",
    "load_policy": "flight.policy",
    "record": "analysis.recording",
    "train": "learning.training",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
