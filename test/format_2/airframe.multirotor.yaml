format_version: 2
kind: multirotor
name: arducopter
source: The parameters of ArduCopter (quad X).
autopilot: ardupilot
gps: true
position_lead_s: 0.0
mass_kg: 3.0
arm_length_m: 0.35
rotors:
- x_m: 0.247487
  y_m: -0.247487
  spin: ccw
- x_m: -0.247487
  y_m: -0.247487
  spin: cw
- x_m: -0.247487
  y_m: 0.247487
  spin: ccw
- x_m: 0.247487
  y_m: 0.247487
  spin: cw
hover_throttle: 0.39
rotor_max_thrust_n: 17.727993835232432
thrust_curvature: 0.879004
idle_speed: 0.157895
thrust_expo: 0.65
torque_per_thrust_m: 0.027999999999999997
motor_lag_s: 0.04
yaw_lead_s: 0.063662
inertia_kgm2: [0.07441875, 0.07441875, 0.13395375]
drag_per_s: 0.2
vertical_drag_per_s: 0.2
quadratic_drag_per_m: 0.0
spin_drag_nms: 0.0
rate_gains:
  p: [0.135, 0.135, 0.3]
  i: [0.135, 0.135, 0.02]
  d: [0.0036, 0.0036, 0.0]
  feed_forward: [0.0, 0.0, 0.0]
parameters:
  INS_GYRO_FILTER: 20.0
  ATC_ACCEL_R_MAX: 110000.0
  ATC_ACCEL_P_MAX: 110000.0
  ATC_ACCEL_Y_MAX: 27000.0
  ATC_ANG_RLL_P: 4.5
  ATC_ANG_PIT_P: 4.5
  ATC_ANG_YAW_P: 4.5
  ATC_RATE_R_MAX: 0.0
  ATC_RATE_P_MAX: 0.0
  ATC_RATE_Y_MAX: 0.0
  ATC_RAT_RLL_FLTT: 20.0
  ATC_RAT_PIT_FLTT: 20.0
  ATC_RAT_YAW_FLTT: 20.0
  ATC_RAT_RLL_FLTD: 20.0
  ATC_RAT_PIT_FLTD: 20.0
  ATC_RAT_YAW_FLTD: 20.0
  ATC_RAT_RLL_FLTE: 0.0
  ATC_RAT_PIT_FLTE: 0.0
  ATC_RAT_YAW_FLTE: 2.5
  ATC_RAT_RLL_IMAX: 0.5
  ATC_RAT_PIT_IMAX: 0.5
  ATC_RAT_YAW_IMAX: 0.5
  ATC_RAT_RLL_D_FF: 0.0
  ATC_RAT_PIT_D_FF: 0.0
  ATC_RAT_YAW_D_FF: 0.0
  ACRO_RP_RATE_TC: 0.0
  PILOT_Y_RATE_TC: 0.0
  PILOT_THR_FILT: 0.0
  ATC_THR_MIX_MAX: 0.5
  MOT_YAW_HEADROOM: 200.0
envelope:
  thrust_scale: [0.8, 1.2]
  thrust_drift_per_s: 0.005
  delay_s: [0.01, 0.06]
  delay_jitter_s: 0.004
  lost_messages: 0.02
  position_rate_hz: [30.0, 100.0]
  rate_gain_scale: [0.6, 1.6]
  motor_lag_scale: [0.4, 2.2]
  drag_scale: [0.25, 2.5]
  inertia_scale: [0.8, 1.3]
  aerodynamic_scale: [0.85, 1.15]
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
estimated: [inertia_kgm2, torque_per_thrust_m, motor_lag_s, drag_per_s]
