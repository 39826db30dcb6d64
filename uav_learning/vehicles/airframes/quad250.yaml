source: The reference quadrotor. Its numbers are fixed, so that hover returns stay comparable.
autopilot: px4
mass_kg: 1.5
arm_length_m: 0.175
inertia_kgm2: [0.0082, 0.0082, 0.0148]
rotor_max_thrust_n: 10.3455 # 8.55e-6 Ω² at 1100 rad/s
torque_per_thrust_m: 0.01590643 # 1.36e-7 Ω² of torque
thrust_curvature: 1
idle_speed: 0
thrust_expo: 0
motor_lag_s: 0.02
drag_per_s: 0.06666667 # 0.1 N per m/s
envelope:
  motor_lag_scale: [0.7, 4] # up to 80 ms
