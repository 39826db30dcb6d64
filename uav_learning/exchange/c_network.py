"""A policy's layers as C tables, and the function that loops over them."""

from collections.abc import Sequence

from uav_learning.control.network import Array, Layer
from uav_learning.exchange.c_syntax import INDENT, number, plain, wrapped

ACTIVATIONS = {
    "clip": "clip({}, -1.0f, 1.0f)",
    "tanh": "tanhf({})",
    "relu": "maximum({}, 0.0f)",
    "elu": "elu({})",
    "linear": "{}",
}


def network(layers: Sequence[Layer], observation: Sequence[str]) -> str:
    """Defines `decide`, from the observation to the action before its clip."""
    *hidden, output = layers
    tables, body = [], []
    source, inputs = "observation", list(observation)
    for count, layer in enumerate(hidden, start=1):
        name, width = f"hidden_{count}", len(layer.offsets)
        tables += [_offsets(name, layer.offsets), _gains(name, source, layer.gains, inputs)]
        body += [f"float {name}[{width}];", *_sums(name, width, {source: len(inputs)})]
        body += [
            f"for (int unit = 0; unit < {width}; ++unit)",
            f"{INDENT}{name}[unit] = {ACTIVATIONS[layer.activation].format(f'{name}[unit]')};",
            "",
        ]
        source, inputs = name, [f"unit {unit}" for unit in range(width)]

    size, sources = len(observation), {"observation": len(observation)}
    tables += [
        _offsets("action", output.offsets),
        _gains("action", "observation", output.gains[:, :size], observation),
    ]
    if hidden:
        tables.append(_gains("action", source, output.gains[:, size:], inputs))
        sources[source] = len(inputs)
    body += _sums("action", len(output.offsets), sources)
    signature = "static void decide(const float observation[OBSERVED], float action[4])"
    function = "\n".join([signature, "{", *(line and INDENT + line for line in body), "}"])
    return "\n\n".join([*tables, function])


def _offsets(name: str, offsets: Array) -> str:
    return wrapped(f"static const float {name}_offsets[{len(offsets)}] = {_row(offsets)};", "")


def _gains(name: str, source: str, gains: Array, inputs: Sequence[str]) -> str:
    """A row for each input, as in the policy file."""
    pairs = zip(inputs, gains.T, strict=True)
    rows = (wrapped(f"/* {plain(label)} */ {_row(row)},") for label, row in pairs)
    head = f"static const float {name}_by_{source}[{len(inputs)}][{len(gains)}] = {{"
    return "\n".join([head, *rows, "};"])


def _row(values: Array) -> str:
    return f"{{{', '.join(map(number, values))}}}"


def _sums(name: str, width: int, sources: dict[str, int]) -> list[str]:
    each_unit = f"for (int unit = 0; unit < {width}; ++unit)"
    lines = [each_unit, f"{INDENT}{name}[unit] = {name}_offsets[unit];"]
    for source, size in sources.items():
        lines += [
            f"for (int input = 0; input < {size}; ++input)",
            INDENT + each_unit,
            f"{INDENT * 2}{name}[unit] += {name}_by_{source}[input][unit] * {source}[input];",
        ]
    return lines
