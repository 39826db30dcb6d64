kind: fixed_wing
source: >-
  PX4's Gazebo rc_cessna (PX4/PX4-gazebo-models, and airframe 4003_gz_rc_cessna). The coefficients
  are the slopes of its six lifting surfaces together. Its drag goes with its lift, so the angle of
  attack here is counted from no lift, 3.4° below the model's own axis.
gps: true
mass_kg: 1.67
inertia_kgm2: [0.2015, 0.15, 0.151]
wing_area_m2: 2.4
span_m: 1.2
chord_m: 0.3
air_density_kgpm3: 1.2041
cruise_airspeed_mps: 15.1
lift: {zero: -0.005, alpha: 4.773, q: 1.6, elevator: 0.0167}
drag: {zero: 0.0007, abs_alpha: 1.068}
pitch: {zero: 0.00886, alpha: -0.6085, q: -0.302, elevator: -0.0279}
side: {beta: -0.197, p: -0.02, r: 0.165, aileron: 0, rudder: 0.0333}
roll: {beta: -0.01, p: -0.7335, r: 0.0608, aileron: 0.0562, rudder: 0.0017}
yaw: {beta: 0.0827, p: 0.2555, r: -0.0872, aileron: -0.0027, rudder: -0.0139}
stall: {angle_rad: 0.339}
propeller: {static_thrust_n: 12, pitch_speed_mps: 10000}
surface_limit_rad: 0.78
surface_lag_s: 0.1
motor_lag_s: 0.02
# In gusts of 1 m/s, 3 flights in 10,000 would be handed back for low airspeed. Gazebo's wind is steady.
envelope: {gust_mps: 0.78}
rate_gains: {p: [0.4, 0.9, 1.3], i: [0.7, 0.5, 0.7], feed_forward: [0.5, 0.2, 0.3]}
