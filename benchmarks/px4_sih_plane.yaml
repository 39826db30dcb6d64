kind: fixed_wing
source: >-
  The aeroplane of PX4's simulator, SIH (airframe 10041_sihsim_airplane). The coefficients are
  linear estimates from the sizes of its wing, tail, fin and fuselage, with the slipstream at cruise.
gps: true
mass_kg: 0.3
inertia_kgm2: [0.00402, 0.0144, 0.0177]
inertia_xz_kgm2: 0.00046
wing_area_m2: 0.1806
span_m: 0.86
chord_m: 0.21
cruise_airspeed_mps: 12
lift: {zero: 0.27, alpha: 4.8, q: 3.8, elevator: 1.0}
drag: {zero: 0.18, oswald_factor: 0.87}
pitch: {zero: 0, alpha: -2.05, q: -8.8, elevator: -1.93}
side: {beta: -1.34, p: 0, r: 0.9, aileron: 0, rudder: 1.0}
roll: {beta: -0.15, p: -0.52, r: 0.13, aileron: 0.37, rudder: 0.09}
yaw: {beta: 0.5, p: 0, r: -0.58, aileron: 0, rudder: -0.52}
stall: {angle_rad: 0.35}
disc_propeller: {area_m2: 0.00875, exit_speed_mps: 40}
surface_limit_rad: 0.2618
surface_lag_s: 0.02
motor_lag_s: 0.05
estimated: [lift, drag, pitch, side, roll, yaw, stall, disc_propeller]
