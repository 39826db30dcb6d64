format_version: 2
kind: fixed_wing
name: rascal_110
source: Estimated from its measurements, with AeroSandbox.
autopilot: px4
gps: true
mass_kg: 6.58
inertia_kgm2: [0.9402, 1.004, 1.847]
inertia_xz_kgm2: 0.0
wing_area_m2: 0.994
span_m: 2.8
chord_m: 0.35784
air_density_kgpm3: 1.225
cruise_airspeed_mps: 20.0
airspeed_range_mps: null
lift:
  zero: 0.1894
  alpha: 5.184
  q: 9.457
  elevator: 0.3037
drag:
  zero: 0.02448
  oswald_factor: 0.8
  alpha: 0.0
  abs_alpha: 0.0
  alpha_squared: 0.0
  beta: 0.0
  beta_squared: 0.0
  elevator: 0.0
  elevator_squared: 0.0
pitch:
  zero: 0.017
  alpha: -1.165
  q: -16.09
  elevator: -0.985
side:
  beta: -0.262
  p: -0.043
  r: 0.2591
  aileron: 0.00671
  rudder: 0.1187
  zero: 0.0
roll:
  beta: -0.05033
  p: -0.5331
  r: 0.06779
  aileron: 0.2124
  rudder: 0.00909
  zero: 0.0
yaw:
  beta: 0.1102
  p: -0.0651
  r: -0.1097
  aileron: 0.01255
  rudder: -0.05378
  zero: 0.0
stall:
  angle_rad: 0.1978
  sharpness: 50.0
propeller:
  static_thrust_n: 41.0
  pitch_speed_mps: 40.0
  throttle_sets: power
motor_propeller: null
disc_propeller: null
thrust_offset_m: 0.0
elevons: false
surface_limit_rad: 0.35
surface_lag_s: 0.04
motor_lag_s: 0.2
airspeed_period_s: 0.1
rate_gains:
  p: [0.05, 0.08, 0.05]
  i: [0.1, 0.1, 0.1]
  d: [0.0, 0.0, 0.0]
  feed_forward: [0.5, 0.5, 0.3]
parameters:
  IMU_GYRO_CUTOFF: 40.0
  IMU_DGYRO_CUTOFF: 30.0
  FW_RLL_TO_YAW_FF: 0.0
  FW_RR_IMAX: 0.2
  FW_PR_IMAX: 0.4
  FW_YR_IMAX: 0.2
envelope:
  thrust_scale: [0.8, 1.2]
  thrust_drift_per_s: 0.005
  delay_s: [0.01, 0.06]
  delay_jitter_s: 0.004
  lost_messages: 0.02
  position_rate_hz: [30.0, 100.0]
  rate_gain_scale: [0.5, 1.6]
  motor_lag_scale: [0.7, 2.0]
  drag_scale: [0.5, 2.0]
  inertia_scale: [0.6, 2.0]
  aerodynamic_scale: [0.75, 1.3]
  torque_bias: 0.02
  wind_mps: 5.0
  gust_mps: 1.0
  gust_time_s: 2.0
  position_noise_m: 0.01
  velocity_noise_mps: 0.03
  attitude_noise_rad: 0.008726646259971648
  rate_noise_radps: 0.02
  airspeed_noise_mps: 0.3
  tilt_bias_rad: 0.03490658503988659
  gps_position_wander_m: 0.15
  gps_velocity_wander_mps: 0.06
  gps_lead_s: 0.03
  heading_bias_rad: 0.05235987755982989
  payload_share: 0.25
estimated: [lift, drag, pitch, side, roll, yaw, stall, inertia_kgm2, propeller]
trim:
  alpha_rad: 0.0145163259
  beta_rad: 0.0
  roll_rad: -0.0
  surfaces_rad: [0.0, 8.98277e-05, 0.0]
  throttle: 0.2687085224
