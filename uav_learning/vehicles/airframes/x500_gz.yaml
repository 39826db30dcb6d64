source: >-
  Gazebo's X500, from PX4/PX4-gazebo-models (x500 and x500_base, BSD-3-Clause), rotors included,
  with the motor range of PX4's airframe 4001_gz_x500 and PX4's default rate gains.
autopilot: px4
gps: true
mass_kg: 2.0643
arm_length_m: 0.24607 # rotors at ±0.174 m
inertia_kgm2: [0.02389, 0.02389, 0.044]
rotor_max_thrust_n: 8.54858
torque_per_thrust_m: 0.016
thrust_curvature: 1
idle_speed: 0.15
thrust_expo: 0
motor_lag_s: 0.01875 # the mean of 12.5 ms rising and 25 ms falling
drag_per_s: 0.12 # the rotors' 0.248 N per m/s; the body has none
vertical_drag_per_s: 0
rate_gains:
  p: [0.15, 0.15, 0.2]
  i: [0.2, 0.2, 0.1]
  d: [0.003, 0.003, 0]
