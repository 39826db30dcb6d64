source: >-
  A real Holybro X500, from rl-tools (l2f/parameters/dynamics/x500_real.h), with the rate gains
  of PX4's airframe 4019_x500_v2.
autopilot: px4
mass_kg: 2.0
arm_length_m: 0.25
inertia_kgm2: [0.021705, 0.021304, 0.039396]
rotor_max_thrust_n: 15.93
torque_per_thrust_m: 0.108
thrust_curvature: 1
idle_speed: 0
motor_lag_s: 0.054
rate_gains:
  p: [0.14, 0.14, 0.2]
  i: [0.3, 0.3, 0.1]
  d: [0.004, 0.004, 0]
