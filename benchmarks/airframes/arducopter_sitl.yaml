format_version: 2
source: Fitted to 73 s of flight by uav-learning identify.
autopilot: ardupilot
gps: true
hover_throttle: 0.364
thrust_expo: 0.65
idle_speed: 0.0
thrust_curvature: 0.66
yaw_lead_s: 0.005933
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
motor_lag_s: 0.003291
drag_per_s: 0.2557
vertical_drag_per_s: 0.2634
quadratic_drag_per_m: 0.02576
position_lead_s: -0.00401
rate_gains:
  p: [0.135, 0.135, 0.3]
  i: [0.135, 0.135, 0.02]
  d: [0.0036, 0.0036, 0.0]
  feed_forward: [0.0, 0.0, 0.0]
mass_kg: 3.0
arm_length_m: 0.35
rotors:
- x_m: 0.35
  y_m: 0.0
  spin: cw
- x_m: 0.0
  y_m: -0.35
  spin: ccw
- x_m: -0.35
  y_m: 0.0
  spin: cw
- x_m: 0.0
  y_m: 0.35
  spin: ccw
inertia_kgm2: [0.02298, 0.02317, 0.04153]
torque_per_thrust_m: 0.01448
spin_drag_nms: 0.04668
envelope:
  rate_gain_scale: [0.8976, 1.129]
  drag_scale: [0.782, 1.296]
  motor_lag_scale: [0.4862, 2.689]
  thrust_scale: [0.8, 1.2]
