# A multirotor's default limits. Copy this, keep the lines that you change, and pass `limits:=FILE`.
fence_radius_m: 30 # about the origin of the autopilot's local frame
floor_m: 0.5
ceiling_m: 20
max_tilt_deg: 65
max_speed_mps: 8
min_battery: 0.2
timeout_s: 0.12 # for the state and for the policy's answer
