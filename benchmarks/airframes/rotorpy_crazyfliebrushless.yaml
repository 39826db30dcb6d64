source: >-
  RotorPy 3.0.0, vehicles/crazyfliebrushless_params.py. Nothing is fitted to a flight.
  Its translational lift has no counterpart here.
autopilot: px4 # the nearer of the two; RotorPy's rate loop is proportional, with no filters
mass_kg: 0.044
arm_length_m: 0.043
inertia_kgm2: [3.3e-5, 3.6e-5, 5.9e-5]
rotor_max_thrust_n: 0.3894 # k_eta at 3100 rad/s
torque_per_thrust_m: 0.01925 # k_m over k_eta
thrust_curvature: 1
thrust_expo: 1 # RotorPy takes newtons, so throttle is proportional to thrust
idle_speed: 0
motor_lag_s: 0.05
drag_per_s: 0.7551 # k_d and k_z, times four rotors at 1632 rad/s, over the mass
vertical_drag_per_s: 1.7654
rate_gains:
  p: [0.0051932, 0.0056653, 0.01037] # k_w, 5.27 rad/s² for each rad/s of error
