kind: fixed_wing
source: >-
  Rascal 110, from Rascal110-JSBSim.xml (ThunderFly-aerospace/FlightGear-Rascal, cbdb2fc).
  Moments are moved to the centre of mass, which is 26 mm ahead of and 86 mm above their reference.
mass_kg: 6.577
inertia_kgm2: [2.658, 2.115, 2.590]
wing_area_m2: 0.982
span_m: 2.795
chord_m: 0.3505
air_density_kgpm3: 1.211
cruise_airspeed_mps: 20
lift: {zero: 0.25, alpha: 5.0, q: 0, elevator: 0.2}
drag: {zero: 0.028, oswald_factor: 1.0, abs_alpha: 0.108, beta_squared: 2.0, elevator: 0.1}
pitch: {zero: -0.018, alpha: -0.80, q: -19, elevator: -0.53} # q includes Cm-alpha-dot's -7
side: {beta: -1.0, p: 0, r: 0, aileron: 0, rudder: 0}
roll: {beta: -0.069, p: -0.4, r: 0.15, aileron: 0.128, rudder: 0.01}
yaw: {zero: 0.0007, beta: 0.129, p: 0, r: -0.15, aileron: -0.03, rudder: -0.05}
stall: {angle_rad: 0.23}
propeller: {static_thrust_n: 41, pitch_speed_mps: 43, throttle_sets: power}
thrust_offset_m: -0.086
surface_limit_rad: 0.35
motor_lag_s: 0.1
