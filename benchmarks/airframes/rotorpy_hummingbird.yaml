source: >-
  RotorPy 3.0.0, vehicles/hummingbird_params.py. Nothing is fitted to a flight.
  Its translational lift has no counterpart here.
autopilot: px4 # the nearer of the two
mass_kg: 0.5
arm_length_m: 0.17
inertia_kgm2: [3.65e-3, 3.68e-3, 7.03e-3]
rotor_max_thrust_n: 12.5325 # k_eta at 1500 rad/s
torque_per_thrust_m: 0.024417 # k_m over k_eta
thrust_curvature: 1
thrust_expo: 1 # RotorPy takes newtons, so throttle is proportional to thrust
idle_speed: 0
motor_lag_s: 0.005
drag_per_s: 0.4467 # k_d and k_z, times four rotors at 469 rad/s, over the mass
vertical_drag_per_s: 0.8708
quadratic_drag_per_m: 0.01 # c_Dx over the mass; RotorPy has twice this along the rotors' axis
rate_gains:
  p: [0.021415, 0.021591, 0.14359] # k_w, 25 rad/s² for each rad/s of error
parameters: # RotorPy's rate loop has no filters
  IMU_GYRO_CUTOFF: 0
  MC_YAW_TQ_CUTOFF: 0
