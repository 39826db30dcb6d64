"""ROS parameters, declared from a dataclass."""

import dataclasses
import typing
from typing import Any, TypeVar

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.exceptions import ParameterException
from rclpy.node import Node

from uav_learning.errors import InputError, concerning
from uav_learning.files.schema import convert

T = TypeVar("T")


def parameter(default: T, description: str) -> T:
    return dataclasses.field(default=default, metadata={"description": description})


def declare(node: Node, kind: type[T]) -> T:
    """Declare each field as a read-only parameter, and return their checked values."""
    hints, values = typing.get_type_hints(kind, include_extras=True), {}
    for field in dataclasses.fields(kind):  # type: ignore[arg-type]
        descriptor = _descriptor(hints[field.name], field.metadata["description"])
        try:
            values[field.name] = node.declare_parameter(field.name, field.default, descriptor).value
        except ParameterException as error:
            raise InputError(f"parameter: {field.name}: {error}") from None
    with concerning("parameter"):
        return convert(kind, values)


def _descriptor(hint: Any, description: str) -> Any:
    # Dynamic typing lets people write `2` for 2.0; the schema checks the type instead.
    descriptor = ParameterDescriptor(description=description, read_only=True, dynamic_typing=True)
    if typing.get_origin(hint) is typing.Annotated:
        kind, limits = typing.get_args(hint)
        ends = {"from_value": kind(limits.low), "to_value": kind(limits.high)}
        if kind is int:
            descriptor.integer_range = [IntegerRange(**ends)]
        else:
            descriptor.floating_point_range = [FloatingPointRange(**ends)]
    return descriptor
