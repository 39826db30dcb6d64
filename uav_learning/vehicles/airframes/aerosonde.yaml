kind: fixed_wing
source: >-
  Beard and McLain, Small Unmanned Aircraft (byu-magicc/mavsim_public, aerosonde_parameters.py).
  The book gives no actuator limits or lags.
mass_kg: 11.0
inertia_kgm2: [0.8244, 1.135, 1.759]
inertia_xz_kgm2: 0.1204
wing_area_m2: 0.55
span_m: 2.8956
chord_m: 0.18994
air_density_kgpm3: 1.2682
cruise_airspeed_mps: 25
lift: {zero: 0.23, alpha: 5.61, q: 7.95, elevator: 0.13}
drag: {zero: 0.043, oswald_factor: 0.9, elevator: 0.0135}
pitch: {zero: 0.0135, alpha: -2.74, q: -38.21, elevator: -0.99}
side: {beta: -0.98, p: 0, r: 0, aileron: 0.075, rudder: 0.19}
roll: {beta: -0.13, p: -0.51, r: 0.25, aileron: 0.17, rudder: 0.0024}
yaw: {beta: 0.073, p: 0.069, r: -0.095, aileron: -0.011, rudder: -0.069}
stall: {angle_rad: 0.47, sharpness: 50}
motor_propeller:
  diameter_m: 0.508
  kv_rpm_per_v: 145
  resistance_ohm: 0.042
  no_load_current_a: 1.5
  max_voltage_v: 44.4
  thrust_coefficients: [0.09357, -0.06044, -0.1079]
  torque_coefficients: [0.00523, 0.00497, -0.01664]
estimated: [surface_limit_rad, surface_lag_s, motor_lag_s, rate_gains]
