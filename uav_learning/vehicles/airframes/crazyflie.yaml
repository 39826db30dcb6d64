source: >-
  Crazyflie 2.x, from gym-pybullet-drones (cf2x.urdf, after Förster's identification), with the
  rising motor lag of rl-tools (l2f/parameters/dynamics/crazyflie.h).
autopilot: px4
mass_kg: 0.027
arm_length_m: 0.0396 # rotors at ±0.028 m
inertia_kgm2: [1.4e-5, 1.4e-5, 2.17e-5]
rotor_max_thrust_n: 0.149 # 2.25 times the weight
torque_per_thrust_m: 0.02513
thrust_curvature: 1
idle_speed: 0
motor_lag_s: 0.055
drag_per_s: 0.206 # 9.1785e-7 and 1.0311e-6, times four rotors at 1516 rad/s, over the mass
vertical_drag_per_s: 0.232
