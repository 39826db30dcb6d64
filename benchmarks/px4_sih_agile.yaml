source: >-
  The px4_sih airframe with SIH_KDV, SIH_T_MAX and SIH_T_TAU set like those of a real quadrotor.
  With SIH's stock drag, the training envelope's wind is more than its rotors can stand against.
autopilot: px4
gps: true
mass_kg: 1.0
arm_length_m: 0.28284
inertia_kgm2: [0.025, 0.025, 0.03]
rotor_max_thrust_n: 7.5
torque_per_thrust_m: 0.02
thrust_curvature: 0
idle_speed: 0
thrust_expo: 0
motor_lag_s: 0.03
drag_per_s: 0.2
spin_drag_nms: 0.025
rate_gains:
  p: [0.15, 0.15, 0.2]
  i: [0.2, 0.2, 0.1]
  d: [0.003, 0.003, 0]
