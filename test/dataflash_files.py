"""Writes simulated flights as DataFlash logs, with ArduCopter's default messages and rates."""

import struct

import numpy as np
from calibration_flights import mixer_inputs, parameters, specific_force_mps2
from scipy.interpolate import CubicSpline
from scipy.spatial.transform import Rotation
from ulog_files import BOOT_S, FLIP

TOOK_OFF = 28
GYRO_FILTER_DELAY_S = 0.01125
TEXT_CODES = {"Name": "N", "Message": "Z"}
STRUCT_CODES = {"Q": "Q", "f": "f", "N": "16s", "Z": "64s"}


def messages_of(frame, rows):
    """For each message, its times and columns. The gyro is as late as its filter makes it."""
    times_s = np.array([row.time_s for row in rows])
    position, velocity, attitude, rates = (
        np.array([row.flight.measured[part] for row in rows]) for part in range(4)
    )
    turns = Rotation.from_quat(np.roll(attitude * (1.0, *FLIP), -1, axis=1))
    wanted = np.degrees([row.followed.rates_radps for row in rows]) * FLIP
    mixed = np.array([mixer_inputs(frame, row) for row in rows]) * (1.0, *FLIP)

    def table(taken, names, *arrays):
        columns = np.column_stack(arrays)[taken].T
        return times_s[taken], dict(zip(names.split(), columns, strict=True))

    filtered = CubicSpline(times_s, rates)(times_s - GYRO_FILTER_DELAY_S)
    imu = 0.0 * times_s, filtered * FLIP, specific_force_mps2(rows) * FLIP
    return {
        "RATE": table(np.s_[::5], "RDes PDes YDes AOut ROut POut YOut", wanted, mixed),
        "IMU": table(np.s_[::2], "I GyrX GyrY GyrZ AccX AccY AccZ", *imu),
        "ATT": table(np.s_[1::5], "Yaw Pitch Roll", turns.as_euler("ZYX", degrees=True)),
        "XKF1": table(np.s_[2::5], "VN VE VD PN PE PD", velocity * FLIP, position * FLIP),
        "EV": (np.array([-2.0]), {"Id": [TOOK_OFF]}),
    }


def write_dataflash(path, frame, messages, banner=b"ArduCopter V4.6.0", **more_parameters):
    values = parameters(frame) | {"FRAME_CLASS": 1, "INS_ACCEL_FILTER": 0.0} | more_parameters
    names = [name.encode() for name in values]
    messages = messages | {
        "PARM": (np.full(len(values), -9.0), {"Name": names, "Value": [*values.values()]}),
        "MSG": (np.array([-8.0]), {"Message": [banner]}),
    }
    head, data = [], []
    for kind, (name, (times_s, columns)) in enumerate(messages.items()):
        codes = "Q" + "".join(TEXT_CODES.get(column, "f") for column in columns)
        layout = struct.Struct("<3s" + "".join(STRUCT_CODES[code] for code in codes))
        texts = (text.encode() for text in (name, codes, ",".join(["TimeUS", *columns])))
        head.append(struct.pack("<3sBB4s16s64s", b"\xa3\x95\x80", kind, layout.size, *texts))
        for time_s, *row in zip(times_s.tolist(), *columns.values(), strict=True):
            stamp_us = round((BOOT_S + time_s) * 1e6)
            data.append((time_s, layout.pack(b"\xa3\x95" + bytes([kind]), stamp_us, *row)))
    path.write_bytes(b"".join([*head, *(message for _, message in sorted(data))]))
    return path
