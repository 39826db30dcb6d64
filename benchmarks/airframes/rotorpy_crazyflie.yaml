source: RotorPy 3.0.0, vehicles/crazyflie_params.py. Nothing is fitted to a flight.
autopilot: px4 # the nearer of the two
mass_kg: 0.03
arm_length_m: 0.043
inertia_kgm2: [1.43e-5, 1.43e-5, 2.89e-5]
rotor_max_thrust_n: 0.14375 # k_eta at 2500 rad/s
torque_per_thrust_m: 0.033913 # k_m over k_eta
thrust_curvature: 1
thrust_expo: 1 # RotorPy takes newtons, so throttle is proportional to thrust
idle_speed: 0
motor_lag_s: 0.072
drag_per_s: 0.2444 # k_d and k_z, times four rotors at 1789 rad/s, over the mass
vertical_drag_per_s: 0.1801
rate_gains:
  p: [0.23134, 0.23134, 0.29641] # k_w, 200 rad/s² for each rad/s of error
parameters: # RotorPy's rate loop has no filters
  IMU_GYRO_CUTOFF: 0
  MC_YAW_TQ_CUTOFF: 0
