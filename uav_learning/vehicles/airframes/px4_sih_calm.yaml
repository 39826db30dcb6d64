source: >-
  The px4_sih airframe in the conditions that SIH simulates: still air, with the thrust and drag that
  its parameters give. Use this one to fly SIH.
autopilot: px4
gps: true
mass_kg: 1.0
arm_length_m: 0.28284 # rotors at ±0.2 m
inertia_kgm2: [0.025, 0.025, 0.03]
rotor_max_thrust_n: 5.0
torque_per_thrust_m: 0.02
thrust_curvature: 0
idle_speed: 0
thrust_expo: 0
motor_lag_s: 0.05
drag_per_s: 1.0
spin_drag_nms: 0.025
rate_gains:
  p: [0.15, 0.15, 0.2]
  i: [0.2, 0.2, 0.1]
  d: [0.003, 0.003, 0]
envelope:
  wind_mps: 0
  gust_mps: 0
  thrust_scale: [0.95, 1.05]
  drag_scale: [0.95, 1.05]
