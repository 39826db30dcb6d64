format_version: 2
task: trajectory
task_sha256: null
controller: null
controller_sha256: null
profile: flight
passed: true
verdict:
  reasons: []
  stability_margins:
    nominal: 0.37933846500841006
    slowest: 0.28973832651072734
  expert_success_rate: null
  seal: 85d1c8dcf2382890c328e18fbf48da07e9653f5f6b08e8d16a373758b751bbb8
demands:
  wind_share: 1.0
  pace: 1.0
limits: null
held_out:
  episodes: 10000
  mean_return: 621.0479096069336
  mean_length: 500.0
  success_rate: 1.0
  terminations:
    time_limit: 100.0
  error_m:
    median: 0.037902362644672394
    p95: 0.0529647160321474
  crashes: 0
  crash_rate_bound: 0.00029952835977661195
  hand_backs: {}
  p99:
    final_m: 0.07138543576002121
    peak_m: 0.10982910543680191
    heading_deg: 18.96554946899414
training:
  release: 0.2.0
  seed: 0
  settings:
    policy: linear
    optimizer: cem
    start: signs
    gains: symmetric
    hidden_layers: []
    generations: 36
    rounds: 10
    population: 48
    spread: 0.5
    fixed_episodes: 32
    rotating_episodes: 40
    hard_episodes: 24
    validation_episodes: 256
    held_out_episodes: 10000
    envelope_margin: 0.02
    crash_penalty: 1.0
  generations_run: 46
  env_steps: 76399125
airframe:
  kind: multirotor
  name: quad250
  source: The reference quadrotor. Its numbers are fixed, so that hover returns stay comparable.
  autopilot: px4
  gps: false
  position_lead_s: 0.0
  mass_kg: 1.5
  arm_length_m: 0.175
  rotors:
  - x_m: 0.1237436867076458
    y_m: -0.1237436867076458
    spin: ccw
  - x_m: -0.1237436867076458
    y_m: 0.1237436867076458
    spin: ccw
  - x_m: 0.1237436867076458
    y_m: 0.1237436867076458
    spin: cw
  - x_m: -0.1237436867076458
    y_m: -0.1237436867076458
    spin: cw
  hover_throttle: 0.5963131615936924
  rotor_max_thrust_n: 10.3455
  thrust_curvature: 1.0
  idle_speed: 0.0
  thrust_expo: 0.0
  torque_per_thrust_m: 0.01590643
  motor_lag_s: 0.02
  yaw_lead_s: 0.0
  inertia_kgm2: [0.0082, 0.0082, 0.0148]
  drag_per_s: 0.06666667
  vertical_drag_per_s: 0.06666667
  quadratic_drag_per_m: 0.0
  spin_drag_nms: 0.0
  rate_gains:
    p: [0.04747117057491967, 0.04747117057491967, 0.2]
    i: [0.09494234114983933, 0.09494234114983933, 0.2]
    d: [0.0011867792643729918, 0.0011867792643729918, 0.0]
    feed_forward: [0.0, 0.0, 0.0]
  parameters:
    IMU_GYRO_CUTOFF: 40.0
    IMU_DGYRO_CUTOFF: 30.0
    MC_YAW_TQ_CUTOFF: 2.0
    MC_AIRMODE: 0.0
    MC_RR_INT_LIM: 0.3
    MC_PR_INT_LIM: 0.3
    MC_YR_INT_LIM: 0.3
  envelope:
    thrust_scale: [0.8, 1.2]
    thrust_drift_per_s: 0.005
    delay_s: [0.01, 0.06]
    delay_jitter_s: 0.004
    lost_messages: 0.02
    position_rate_hz: [30.0, 100.0]
    rate_gain_scale: [0.6, 1.6]
    motor_lag_scale: [0.7, 4.0]
    drag_scale: [0.5, 2.0]
    inertia_scale: [1.0, 1.0]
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
  estimated: [rate_gains]
control_period_s: 0.02
law:
  leash_m: 1.0
  reach_m: 2.0
  heading_leash_rad: 0.6
  shows_goal_motion: true
  landing_gate_m: 0.0
  integrated_error_m: 0.4
  integral_limit_ms: 2.0
  closing_mps: 0.2
  push_time_s: 0.15
  push_limit_mps2: 10.0
  answer_time_s: 0.055
  unexplained_time_s: 0.1
  jitter_time_s: 0.15
  jitter_limit_m: 0.3
  near_error_m: 0.15
  near_slip_mps: 0.5
  stray_time_s: 0.15
  drag_mean_time_s: 1.0
  fit_fade_time_s: 15.0
  drag_doubt_m2ps: 1.0
  extra_drag_limit_per_s: 1.0
  sway_bias_time_s: 2.0
  sway_doubt: 10.0
  sway_limit_s: 0.0
  velocity_trim_time_s: 0.0
  velocity_trim_limit_mps: 1.0
  min_thrust_share: 0.4
  tilt_limit_rad: 1.0472
  tilt_approach_per_s: 4.0
  tilt_damping: 0.5
  tilt_ahead_s: 0.1
  max_tilt_rate_radps: 2.7778
  max_yaw_lead_radps: 1.5
  max_rates_radps: [3.8, 3.8, 2.0]
action_scaling:
  equilibrium_thrust_n: 14.715
  thrust_range: 1.2
  full_torque_nm: [0.7175, 0.7175, 0.2340631174573904]
observation: [position_error_m_x, position_error_m_y, position_error_m_z, velocity_mps_x, velocity_mps_y,
  velocity_mps_z, east_x, east_y, east_z, north_x, north_y, north_z, up_x, up_y, up_z, rates_radps_x,
  rates_radps_y, rates_radps_z, goal_velocity_mps_x, goal_velocity_mps_y, goal_velocity_mps_z, goal_acceleration_mps2_x,
  goal_acceleration_mps2_y, goal_acceleration_mps2_z, goal_swing_radps_x, goal_swing_radps_y, goal_swing_radps_z,
  error_integral_ms_x, error_integral_ms_y, error_integral_ms_z, heading_error_rad, push_mps2_x, push_mps2_y,
  push_mps2_z, unexplained_mps2_x, unexplained_mps2_y, unexplained_mps2_z, position_jitter_m_x, position_jitter_m_y,
  position_jitter_m_z, last_thrust, last_torque_x, last_torque_y, last_torque_z, recent_thrust, recent_torque_x,
  recent_torque_y, recent_torque_z, near_error_m_x, near_error_m_y, near_error_m_z, near_slip_mps_x, near_slip_mps_y,
  near_slip_mps_z, stray_radps_x, stray_radps_y, stray_radps_z, overtilt_rad_x, overtilt_rad_y, overtilt_rad_z,
  goal_turn_radps_x, goal_turn_radps_y, goal_turn_radps_z, goal_drag_mps2_x, goal_drag_mps2_y, goal_drag_mps2_z,
  goal_preview_mps2_x, goal_preview_mps2_y, goal_preview_mps2_z, extra_drag_mps2_x, extra_drag_mps2_y,
  extra_drag_mps2_z, extra_drag_rise_mps3_x, extra_drag_rise_mps3_y, extra_drag_rise_mps3_z]
actions: [thrust, roll, pitch, yaw]
hidden_layers: []
gains:
  position_error_m_x: [0.0, 0.0, 0.29612088, 0.0]
  position_error_m_y: [0.0, -0.29612088, 0.0, 0.0]
  position_error_m_z: [0.48231846, 0.0, 0.0, 0.0]
  velocity_mps_x: [0.0, 0.0, -0.23842983, 0.0]
  velocity_mps_y: [0.0, 0.23842983, 0.0, 0.0]
  velocity_mps_z: [-0.5054242, 0.0, 0.0, 0.0]
  east_x: [0.0, 0.0, 0.0, 0.0]
  east_y: [0.0, 0.0, 0.0, 0.0]
  east_z: [0.0, 0.0, 0.0, 0.0]
  north_x: [0.0, 0.0, 0.0, 0.0]
  north_y: [0.0, 0.0, 0.0, 0.0]
  north_z: [0.0, 0.0, 0.0, 0.0]
  up_x: [0.0, 0.0, 1.660266, 0.0]
  up_y: [0.0, -1.660266, 0.0, 0.0]
  up_z: [1.2196858, 0.0, 0.0, 0.0]
  rates_radps_x: [0.0, -0.42297745, 0.0, 0.0]
  rates_radps_y: [0.0, 0.0, -0.42297745, 0.0]
  rates_radps_z: [0.0, 0.0, 0.0, -0.23188508]
  goal_velocity_mps_x: [0.0, 0.0, 0.2269041, 0.0]
  goal_velocity_mps_y: [0.0, -0.2269041, 0.0, 0.0]
  goal_velocity_mps_z: [0.487727, 0.0, 0.0, 0.0]
  goal_acceleration_mps2_x: [0.0, 0.0, 0.1747606, 0.0]
  goal_acceleration_mps2_y: [0.0, -0.1747606, 0.0, 0.0]
  goal_acceleration_mps2_z: [0.11305022, 0.0, 0.0, 0.0]
  goal_swing_radps_x: [0.0, 0.0, 0.3796969, 0.0]
  goal_swing_radps_y: [0.0, -0.3796969, 0.0, 0.0]
  goal_swing_radps_z: [0.07956944, 0.0, 0.0, 0.0]
  error_integral_ms_x: [0.0, 0.0, 0.08883626, 0.0]
  error_integral_ms_y: [0.0, -0.08883626, 0.0, 0.0]
  error_integral_ms_z: [0.7266568, 0.0, 0.0, 0.0]
  heading_error_rad: [0.0, 0.0, 0.0, 0.19646437]
  push_mps2_x: [0.0, 0.0, -0.45786127, 0.0]
  push_mps2_y: [0.0, 0.45786127, 0.0, 0.0]
  push_mps2_z: [0.0036734173, 0.0, 0.0, 0.0]
  unexplained_mps2_x: [0.0, 0.0, 0.30522698, 0.0]
  unexplained_mps2_y: [0.0, -0.30522698, 0.0, 0.0]
  unexplained_mps2_z: [-0.073089026, 0.0, 0.0, 0.0]
  position_jitter_m_x: [0.0, 0.0, 0.7844718, 0.0]
  position_jitter_m_y: [0.0, -0.7844718, 0.0, 0.0]
  position_jitter_m_z: [2.110934, 0.0, 0.0, 0.0]
  last_thrust: [0.7649865, 0.0, 0.0, 0.0]
  last_torque_x: [0.0, 0.20210582, 0.0, 0.0]
  last_torque_y: [0.0, 0.0, 0.20210582, 0.0]
  last_torque_z: [0.0, 0.0, 0.0, 0.78869283]
  recent_thrust: [-1.0542538, 0.0, 0.0, 0.0]
  recent_torque_x: [0.0, -0.38820347, 0.0, 0.0]
  recent_torque_y: [0.0, 0.0, -0.38820347, 0.0]
  recent_torque_z: [0.0, 0.0, 0.0, -0.89019245]
  near_error_m_x: [0.0, 0.0, 0.9650659, 0.0]
  near_error_m_y: [0.0, -0.9650659, 0.0, 0.0]
  near_error_m_z: [1.8872689, 0.0, 0.0, 0.0]
  near_slip_mps_x: [0.0, 0.0, 0.5721073, 0.0]
  near_slip_mps_y: [0.0, -0.5721073, 0.0, 0.0]
  near_slip_mps_z: [-0.07745705, 0.0, 0.0, 0.0]
  stray_radps_x: [0.0, -0.12733105, 0.0, 0.0]
  stray_radps_y: [0.0, 0.0, -0.12733105, 0.0]
  stray_radps_z: [0.0, 0.0, 0.0, -0.24439614]
  overtilt_rad_x: [0.0, 1.7036684, 0.0, 0.0]
  overtilt_rad_y: [0.0, 0.0, 1.7036684, 0.0]
  overtilt_rad_z: [0.0, 0.0, 0.0, 0.0]
  goal_turn_radps_x: [0.0, 0.0, 0.0, 0.0]
  goal_turn_radps_y: [0.0, 0.0, 0.0, 0.0]
  goal_turn_radps_z: [0.0, 0.0, 0.0, 0.23188508]
  goal_drag_mps2_x: [0.0, 0.0, -0.2118202, 0.0]
  goal_drag_mps2_y: [0.0, 0.2118202, 0.0, 0.0]
  goal_drag_mps2_z: [0.23033175, 0.0, 0.0, 0.0]
  goal_preview_mps2_x: [0.0, 0.0, 0.15913074, 0.0]
  goal_preview_mps2_y: [0.0, -0.15913074, 0.0, 0.0]
  goal_preview_mps2_z: [-0.0006366447, 0.0, 0.0, 0.0]
  extra_drag_mps2_x: [0.0, 0.0, 0.043797333, 0.0]
  extra_drag_mps2_y: [0.0, -0.043797333, 0.0, 0.0]
  extra_drag_mps2_z: [0.037027955, 0.0, 0.0, 0.0]
  extra_drag_rise_mps3_x: [0.0, 0.0, 0.059672017, 0.0]
  extra_drag_rise_mps3_y: [0.0, -0.059672017, 0.0, 0.0]
  extra_drag_rise_mps3_z: [0.022430133, 0.0, 0.0, 0.0]
offsets: [-1.2196858, 0.0, 0.0, 0.0]
