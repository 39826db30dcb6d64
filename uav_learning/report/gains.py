"""A policy's gains as a heat map, in a table whose numbers can be read and copied."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element

import numpy as np

from uav_learning.control.network import Layer, forward, gains_at
from uav_learning.control.observation import OFFSET
from uav_learning.flight.policy import Policy
from uav_learning.report.markup import Content, table, tag

POSITIVE, NEGATIVE = "33,102,172", "214,96,77"


def heat_maps(policy: Policy) -> list[Element]:
    """A network is shown as the linear policy that it is at equilibrium, with its layers folded."""
    inputs, (*hidden, output) = policy.observation, policy.layers
    if not hidden:
        return [_heat_map(output, inputs, policy.actions)]
    resting = policy.make_task().law.resting_vector
    gains = gains_at(policy.layers, resting).round(6)
    linear = Layer(gains, (forward(policy.layers, resting) - gains @ resting).round(6))
    folded = {}
    for number, layer in enumerate(hidden, start=1):
        units = tuple(f"hidden_{unit}" for unit in range(len(layer.offsets)))
        folded[f"Hidden layer {number}"], inputs = _heat_map(layer, inputs, units), units
    folded["Output layer"] = _heat_map(output, policy.observation + inputs, policy.actions)
    return [
        _heat_map(linear, policy.observation, policy.actions),
        *(tag("details", tag("summary", title), each) for title, each in folded.items()),
    ]


def _heat_map(layer: Layer, inputs: Sequence[str], outputs: Sequence[str]) -> Element:
    values = np.column_stack(layer[:2]).T
    largest = float(np.abs(values).max())
    named = list(zip((*inputs, OFFSET), values.tolist(), strict=True))
    rows: list[list[Content]] = [
        [name, *(_cell(gain, largest) for gain in row)] for name, row in named if any(row)
    ]
    unused = [name for name, row in named if not any(row)]
    notes = [tag("p.note", f"Zero throughout: {', '.join(unused)}.")] if unused else []
    return tag("div", table(("", *outputs), rows, "heat"), *notes)


def _cell(gain: float, largest: float) -> Element:
    if gain == 0.0:
        return tag("td", style="background:#f7f8fa")
    # Entries have different units, so a square root keeps the small gains visible.
    depth = 0.75 * (abs(gain) / largest) ** 0.5
    color = POSITIVE if gain > 0.0 else NEGATIVE
    return tag("td", f"{gain:.3g}", style=f"background:rgba({color},{depth:.2f})")
