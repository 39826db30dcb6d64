"""A stress test in words, for the terminal and the page alike."""

from typing import NamedTuple

from uav_learning.analysis.margins import Margins, Stability
from uav_learning.learning.stress import EPISODES, FLYING_SUCCESS_RATE, Limit, Stress
from uav_learning.vehicles.airframe import Airframe

NO_LIMIT = "-"
NOT_STRESSED = (
    "Delay, thrust error, wind, motor lag and rate gain were not stressed: the ideal profile has "
    "no link, no rate loop and no weather. Train with --profile flight to find those limits."
)


class Table(NamedTuple):
    title: str
    note: str
    rows: list[tuple[str, ...]]  # the headings first


class Scale(NamedTuple):
    """How the levels of one condition are shown."""

    label: str
    unit: str
    factor: float = 1.0

    def show(self, level: float) -> str:
        number = f"{float(f'{level * self.factor:.3g}'):g}"
        return f"×{number}" if self.unit == "×" else f"{number} {self.unit}"


def scales(airframe: Airframe) -> dict[str, Scale]:
    return {
        "delay_s": Scale("delay", "ms", 1000.0),
        "thrust_scale": Scale("thrust", "×"),
        "wind_mps": Scale("wind", "m/s"),
        "motor_lag_scale": Scale("motor lag", "ms", 1000.0 * airframe.motor_lag_s),
        "rate_gain_scale": Scale("rate gain", "×"),
    }


def limits_table(stress: Stress, airframe: Airframe) -> Table:
    if not stress.limits:
        return Table("Limits", NOT_STRESSED, [])
    note = (
        f"One condition is pushed while the others are drawn from the envelope. A level flies if "
        f"none of its {EPISODES} flights crashes and {FLYING_SUCCESS_RATE:.0%} succeed. "
        "A higher rate gain must also leave the loop stable."
    )
    rows = [
        (name.replace("_", " "), *_limit_cells(limit, scales(airframe)[limit.condition]))
        for name, limit in stress.limits.items()
    ]
    headings = ("condition", "envelope", "flies to", "stops at", "where")
    return Table("Limits", note, [headings, *rows])


def margin_tables(stress: Stress, airframe: Airframe) -> list[Table]:
    return [_margin_table(name, loop, airframe) for name, loop in stress.stability.items()]


def _limit_cells(limit: Limit, scale: Scale) -> tuple[str, ...]:
    envelope, stop = scale.show(limit.envelope), limit.stops_at
    flies_to = "never" if limit.flies_to is None else scale.show(limit.flies_to)
    if stop is None:
        return envelope, flies_to, "not found", "no harder level was tried"
    outcome = f"{stop.crash_rate:.0%} crash, {stop.success_rate:.0%} succeed"
    return envelope, flies_to, scale.show(stop.level), "it shakes" if stop.shakes else outcome


def _margin_table(name: str, loop: Stability, airframe: Airframe) -> Table:
    scale = scales(airframe)
    title = (
        f"Margins, {name}: {scale['delay_s'].show(loop.delay_s)} delay, "
        f"{scale['motor_lag_scale'].show(loop.motor_lag_scale)} motor lag"
    )
    if not loop.has_steady_state:
        return Table(title, "No margins: the policy has no steady flight near its goal.", [])
    if loop.doubling_time_s is not None:
        note = f"No margins: unstable. A disturbance doubles every {loop.doubling_time_s:.3g} s."
        return Table(title, note, [])
    rows = [(command, *_margin_cells(margins)) for command, margins in loop.margins.items()]
    headings = ("command", "stability", "gain down", "gain up", "phase", "crossover", "extra delay")
    return Table(title, "", [headings, *rows])


def _margin_cells(margins: Margins) -> list[str]:
    delay_ms = None if margins.delay_s is None else 1000.0 * margins.delay_s
    cells = (
        (margins.stability, "{:.2f}"),
        (margins.gain_down_db, "{:+.1f} dB"),
        (margins.gain_up_db, "{:+.1f} dB"),
        (margins.phase_deg, "{:.0f}°"),
        (margins.crossover_hz, "{:.2f} Hz"),
        (delay_ms, "{:.0f} ms"),
    )
    return [NO_LIMIT if value is None else form.format(value) for value, form in cells]
