"""A policy's verdict in words, for the terminal and the page alike."""

from collections.abc import Iterator

from uav_learning.flight.policy import Policy
from uav_learning.flight.summary import Summary, Verdict


def lines(policy: Policy) -> list[str]:
    """A headline, then what to expect of the policy, or what to do about it."""
    if policy.profile == "ideal":
        return [
            "For simulation only.",
            "The ideal profile has no delay, wind or noise, so the bridge will not fly it.",
        ]
    if not (policy.passed and policy.held_out and policy.verdict):
        reasons = (f"{reason[0].upper()}{reason[1:]}." for reason in policy.reasons)
        return ["DID NOT PASS.", *reasons]
    return ["Passed.", *_expectations(policy, policy.held_out, policy.verdict)]


def _expectations(policy: Policy, flown: Summary, verdict: Verdict) -> Iterator[str]:
    envelope, error_m = policy.envelope, flown.error_m
    error = "height error" if policy.airframe.kind == "fixed_wing" else "error"
    yield (
        f"Expect {error_m.median:.3f} m of RMS {error}, and under {error_m.p95:.3f} m in 19 "
        f"flights of 20, in wind of up to {envelope.wind_mps:.3g} m/s with gusts of "
        f"{envelope.gust_mps:.2g} m/s."
    )
    if policy.airframe.gps:
        yield (
            f"GPS wanders by {envelope.gps_position_wander_m:g} m on each axis besides, which no "
            "controller can see."
        )
    if policy.demands.wind_share < 1.0:
        yield (
            f"This vehicle cannot take the envelope's {policy.airframe.envelope.wind_mps:g} m/s. "
            f"The bridge refuses to engage when it measures over {envelope.wind_mps:.3g}."
        )
    if (pace := policy.demands.pace) != 1.0:
        change = "slowed" if pace < 1.0 else "raised"
        yield f"The curve was {change} to {pace:.0%} of its speed for this vehicle."
    if limits := policy.limits:
        yield f"Its limits are {limits.max_tilt_deg:g}° of tilt and {limits.max_speed_mps:g} m/s."
    if verdict.expert_success_rate is not None:
        yield (
            f"Wind or wander holds success to {flown.success_rate:.1%}. The hand-written expert "
            f"has {verdict.expert_success_rate:.1%}."
        )
