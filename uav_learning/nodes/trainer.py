"""`trainer_node`: trains from its parameters, publishes its progress, saves and exits."""

import dataclasses
import functools
import threading
from typing import Any, Literal

from rclpy.node import Node
from std_msgs.msg import Float32

from uav_learning.control.law import Profile
from uav_learning.files.schema import Seed
from uav_learning.learning.search import Generation
from uav_learning.nodes.common import LATCHED, Diagnostics, run_node
from uav_learning.nodes.parameters import declare, parameter
from uav_learning.report.runs import Job, plan_jobs


@dataclasses.dataclass(frozen=True)
class TrainerParameters:
    task: str = parameter("all", "A task, FILE.py:CLASS, or all that suit the airframe.")
    airframe: str = parameter("", "A shipped name, or a file. Default: the task's own.")
    profile: Profile = parameter("flight", "flight or ideal.")
    policy: Literal["", "linear", "neural"] = parameter("", "linear or neural. Default: linear.")
    config: str = parameter("", "A file of search settings.")
    limits: str = parameter("", "A limits file to train and test under.")
    seed: Seed = parameter(0, "One seed gives one policy.")
    out: str = parameter("", "The policy file, or for all a folder. Default: a new one in runs/.")


class TrainerNode(Node):
    def __init__(self, **options: Any) -> None:
        super().__init__("trainer", **options)
        given = declare(self, TrainerParameters)
        overrides: dict[str, Any] = {"policy": given.policy} if given.policy else {}
        self._jobs = plan_jobs(
            given.task,
            given.airframe,
            given.profile,
            given.seed,
            given.config,
            given.out,
            limits=given.limits,
            **overrides,
        )
        self._progress = self.create_publisher(Float32, "training_progress", LATCHED)
        self._diagnostics = Diagnostics(self, self._jobs[0].airframe.name)

    def work(self, stopping: threading.Event) -> int:
        """Stopping keeps the best policy so far. The status is 1 if a policy did not pass."""
        status = 0
        for job in self._jobs:
            run = job.run(functools.partial(self._publish, stopping, job))
            self.get_logger().info(
                f"{job.source.name}: return {run.result.held_out.mean_return:.1f}, "
                f"success {run.result.held_out.success_rate:.2%}. {run.verdict} Saved {job.out}"
            )
            status |= run.has_failed
            if stopping.is_set():
                break
        return status

    def _publish(self, stopping: threading.Event, job: Job, now: Generation, total: int) -> None:
        if stopping.is_set():
            raise KeyboardInterrupt
        share = (self._jobs.index(job) + now.number / total) / len(self._jobs)
        self._progress.publish(Float32(data=share))
        values: dict[str, Any] = now._asdict()
        self._diagnostics.publish(f"training {job.source.name}", **values)


def main() -> int:
    return run_node(TrainerNode, TrainerNode.work)
