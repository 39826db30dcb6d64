"""Writes simulated flights as ULogs, with the topics and rates that PX4 logs on hardware."""

import struct

import numpy as np
from calibration_flights import mixer_inputs, parameters, specific_force_mps2

BOOT_S = 100.0
FLIP = np.array([1.0, -1.0, -1.0])
HOME = {"ref_lat": 47.397742, "ref_lon": 8.545594, "ref_alt": 488.25}


def topics_of(frame, rows, old_names=False):
    """For each topic, its times and its fields. Old names are those from before PX4 1.9."""
    times_s = np.array([row.time_s for row in rows])
    position, velocity, attitude, rates = (
        np.array([row.flight.measured[part] for row in rows]) for part in range(4)
    )
    setpoint = np.array([row.followed.rates_radps for row in rows]) * FLIP
    throttle = np.array([row.followed.throttle for row in rows])
    force = specific_force_mps2(rows)
    thrust = {"thrust": throttle} if old_names else {"thrust_body": np.outer(throttle, (0, 0, -1))}
    spin = dict(zip(("rollspeed", "pitchspeed", "yawspeed"), (rates * FLIP).T, strict=True))
    local = dict(zip("xyz", (position * FLIP + (1234.0, 5678.0, 0.0)).T, strict=True))
    local |= dict(zip(("vx", "vy", "vz"), (velocity * FLIP).T, strict=True))
    turned = {"q": attitude * (1.0, *FLIP)}
    topics = {
        "vehicle_rates_setpoint": (
            1,
            dict(zip(("roll", "pitch", "yaw"), setpoint.T, strict=True)) | thrust,
        ),
        "vehicle_attitude": (1, turned | spin) if old_names else (3, turned),  # just under 20 Hz
        "vehicle_local_position": (5, local | HOME | {"v_xy_valid": 1, "xy_global": 1}),
        "vehicle_status": (25, {"arming_state": 2}),
        "vehicle_land_detected": (25, {"landed": 0}),
    }
    if not old_names:
        bias_mps2 = (0.1, -0.1, 0.4)
        imu = {"gyro_rad": rates * FLIP, "accelerometer_m_s2": force * FLIP + bias_mps2}
        topics["sensor_combined"] = (1, imu)
        torque = np.array([mixer_inputs(frame, row)[1:] for row in rows])
        topics["vehicle_torque_setpoint"] = (1, {"xyz": torque * FLIP})

    def column(value, every):
        return (np.full(len(rows), float(value)) if np.isscalar(value) else value)[::every]

    return {
        name: (times_s[::every], {key: column(value, every) for key, value in fields.items()})
        for name, (every, fields) in topics.items()
    }


def joined(*parts):
    """Topics one after another, with a second between them."""
    length_s = np.cumsum([0.0, *(part["vehicle_attitude"][0][-1] + 1.0 for part in parts)])
    return {
        name: (
            np.concatenate(
                [part[name][0] + at_s for part, at_s in zip(parts, length_s, strict=False)]
            ),
            {key: np.concatenate([part[name][1][key] for part in parts]) for key in fields},
        )
        for name, (_, fields) in parts[0].items()
    }


def with_field(topics, topic, field, value):
    times_s, fields = topics[topic]
    return topics | {topic: (times_s, fields | {field: np.zeros_like(fields[field]) + value})}


def without(topics, is_dropped):
    """Without the rows whose times `is_dropped` picks."""
    return {
        name: (t[~is_dropped(t)], {key: value[~is_dropped(t)] for key, value in fields.items()})
        for name, (t, fields) in topics.items()
    }


def write_ulog(path, frame, topics, **more_parameters):
    def message(kind, payload):
        return struct.pack("<HB", len(payload), ord(kind)) + payload

    head, subscriptions, data = [b"ULog\x01\x12\x35\x01" + struct.pack("<Q", 0)], [], []
    for index, (name, (times_s, fields)) in enumerate(topics.items()):
        kinds = (f"float{'' if v.ndim == 1 else [v.shape[1]]} {key};" for key, v in fields.items())
        head.append(message("F", f"{name}:uint64_t timestamp;{''.join(kinds)}".encode()))
        subscriptions.append(message("A", struct.pack("<BH", 0, index) + name.encode()))
        table = np.column_stack(list(fields.values())).astype("<f4")
        for time_s, row in zip(times_s.tolist(), table, strict=True):
            stamp = struct.pack("<HQ", index, round((BOOT_S + time_s) * 1e6))
            data.append((time_s, message("D", stamp + row.tobytes())))
    for name, value in ({"MAV_TYPE": 2} | parameters(frame) | more_parameters).items():
        key = f"float {name}".encode()
        head.append(message("P", bytes([len(key)]) + key + struct.pack("<f", value)))
    path.write_bytes(b"".join([*head, *subscriptions, *(line for _, line in sorted(data))]))
    return path
