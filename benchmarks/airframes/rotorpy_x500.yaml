source: >-
  The shipped x500, with the rate loop that RotorPy has. rotorpy_flight.py builds RotorPy's
  vehicle from this file.
autopilot: px4
mass_kg: 2.0
arm_length_m: 0.25
inertia_kgm2: [0.021705, 0.021304, 0.039396]
rotor_max_thrust_n: 15.93
torque_per_thrust_m: 0.016
thrust_curvature: 1
thrust_expo: 1 # RotorPy takes newtons, so throttle is proportional to thrust
idle_speed: 0
motor_lag_s: 0.054
drag_per_s: 0.2
rate_gains:
  p: [0.068126, 0.066868, 0.2] # k_w is 25 /s in roll and pitch, as on the Hummingbird
parameters: # RotorPy's rate loop has no filters
  IMU_GYRO_CUTOFF: 0
  MC_YAW_TQ_CUTOFF: 0
