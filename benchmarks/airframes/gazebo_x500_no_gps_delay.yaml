format_version: 2
source: Fitted to 83 s of flight by uav-learning identify.
autopilot: px4
gps: true
hover_throttle: 0.7273
thrust_expo: 0.0
parameters:
  IMU_GYRO_CUTOFF: 40.0
  IMU_DGYRO_CUTOFF: 30.0
  MC_YAW_TQ_CUTOFF: 2.0
  MC_AIRMODE: 0.0
  MC_RR_INT_LIM: 0.3
  MC_PR_INT_LIM: 0.3
  MC_YR_INT_LIM: 0.3
thrust_curvature: 0.63
idle_speed: 0.0
motor_lag_s: 0.02161
drag_per_s: 0.1173
vertical_drag_per_s: 0.009974
yaw_lead_s: 0.0197
position_lead_s: -0.001492
rate_gains:
  p: [0.15, 0.15, 0.2]
  i: [0.2, 0.2, 0.1]
  d: [0.003, 0.003, 0.0]
  feed_forward: [0.0, 0.0, 0.0]
mass_kg: 2.064
arm_length_m: 0.246
rotors:
- x_m: 0.1295
  y_m: -0.2191
  spin: ccw
- x_m: -0.1295
  y_m: 0.1992
  spin: ccw
- x_m: 0.1295
  y_m: 0.2191
  spin: cw
- x_m: -0.1295
  y_m: -0.1992
  spin: cw
inertia_kgm2: [0.02743, 0.017, 0.03999]
torque_per_thrust_m: 0.01499
spin_drag_nms: 0.01385
envelope:
  rate_gain_scale: [0.8011, 1.24]
  drag_scale: [0.7877, 1.288]
  motor_lag_scale: [0.5501, 1.706]
  thrust_scale: [0.8, 1.2]
