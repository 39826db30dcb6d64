source: The x500 airframe under ArduCopter, with that firmware's default rate gains and thrust expo.
autopilot: ardupilot
mass_kg: 2.0
arm_length_m: 0.25
inertia_kgm2: [0.021705, 0.021304, 0.039396]
rotor_max_thrust_n: 15.93
torque_per_thrust_m: 0.016
thrust_curvature: 1
idle_speed: 0.15
thrust_expo: 0.65
motor_lag_s: 0.054
yaw_lead_s: 0.064 # assumed: the lag of the default ATC_RAT_YAW_FLTE, which is there to cancel it
rate_gains:
  p: [0.135, 0.135, 0.18]
  i: [0.135, 0.135, 0.018]
  d: [0.0036, 0.0036, 0]
