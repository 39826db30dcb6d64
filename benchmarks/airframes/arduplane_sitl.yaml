kind: fixed_wing
source: >-
  The default aeroplane of ArduPilot's SITL (libraries/SITL/SIM_Plane), with the parameters of
  Tools/autotest/models/plane.parm. Moments are moved to its centre of mass, 0.15 m ahead of and
  0.05 m below where the forces act. Its surfaces are given per radian of a 20° travel.
autopilot: ardupilot
gps: true
mass_kg: 2
inertia_kgm2: [1, 1, 1]
wing_area_m2: 0.45
span_m: 1.88
chord_m: 0.24
air_density_kgpm3: 1.15
cruise_airspeed_mps: 22.7
lift: {zero: 0.56, alpha: 6.9, q: 0, elevator: 0}
drag: {zero: 0.1, oswald_factor: 0.9}
pitch: {zero: -0.284, alpha: -5.0, q: -20, elevator: -2.865}
side: {beta: -0.98, p: 0, r: 0, aileron: 0, rudder: 0.573}
roll: {beta: -0.146, p: -1.0, r: 0.14, aileron: 0.716, rudder: 0.121}
yaw: {beta: 0.328, p: 0.022, r: -1.0, aileron: 0, rudder: -0.332}
stall: {angle_rad: 0.4712}
propeller: {static_thrust_n: 28, pitch_speed_mps: 10000, throttle_sets: thrust}
surface_limit_rad: 0.3491
motor_lag_s: 0.05
rate_gains: {p: [0.3, 0.15, 0.04], i: [0.25, 0.11, 0], d: [0.01743, 0.007265, 0], feed_forward: [0.237212, 0.595723, 0]}
parameters:
  RLL2SRV_TCONST: 0.25
  PTCH2SRV_TCONST: 0.25
  RLL2SRV_RMAX: 90
  PTCH2SRV_RMAX_UP: 90
  PTCH2SRV_RMAX_DN: 90
  ROLL_LIMIT_DEG: 65
  PTCH_LIM_MAX_DEG: 25
  PTCH_LIM_MIN_DEG: -20
  AIRSPEED_MIN: 10
