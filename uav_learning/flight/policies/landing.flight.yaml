format_version: 2
task: landing
task_sha256: null
controller: null
controller_sha256: null
profile: flight
passed: true
verdict:
  reasons: []
  stability_margins:
    nominal: 0.385292536552256
    slowest: 0.31442220437030655
  expert_success_rate: null
  seal: ee6e30038175947d4b102450be95cb0d9b42bde294d73d772212bf7749b58463
demands:
  wind_share: 1.0
  pace: 1.0
limits: null
held_out:
  episodes: 10000
  mean_return: 705.3351950378418
  mean_length: 141.6866
  success_rate: 1.0
  terminations:
    landed: 100.0
  error_m:
    median: 0.8718360066413879
    p95: 1.370174527168274
  crashes: 0
  crash_rate_bound: 0.00029952835977661195
  hand_backs: {}
  p99:
    final_m: 0.08282142132520676
    peak_m: 0.08282142132520676
    heading_deg: 0.0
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
  env_steps: 43983162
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
  leash_m: 1.4999999999999998
  reach_m: 6.5
  heading_leash_rad: 0.6
  shows_goal_motion: false
  landing_gate_m: 2.5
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
  rates_radps_y, rates_radps_z, error_integral_ms_x, error_integral_ms_y, error_integral_ms_z, heading_error_rad,
  push_mps2_x, push_mps2_y, push_mps2_z, unexplained_mps2_x, unexplained_mps2_y, unexplained_mps2_z, position_jitter_m_x,
  position_jitter_m_y, position_jitter_m_z, last_thrust, last_torque_x, last_torque_y, last_torque_z,
  recent_thrust, recent_torque_x, recent_torque_y, recent_torque_z, near_error_m_x, near_error_m_y, near_error_m_z,
  near_slip_mps_x, near_slip_mps_y, near_slip_mps_z, stray_radps_x, stray_radps_y, stray_radps_z, overtilt_rad_x,
  overtilt_rad_y, overtilt_rad_z]
actions: [thrust, roll, pitch, yaw]
hidden_layers: []
gains:
  position_error_m_x: [0.0, 0.0, 0.8204879, 0.0]
  position_error_m_y: [0.0, -0.8204879, 0.0, 0.0]
  position_error_m_z: [0.7056818, 0.0, 0.0, 0.0]
  velocity_mps_x: [0.0, 0.0, -0.5080006, 0.0]
  velocity_mps_y: [0.0, 0.5080006, 0.0, 0.0]
  velocity_mps_z: [-0.46251795, 0.0, 0.0, 0.0]
  east_x: [0.0, 0.0, 0.0, 0.0]
  east_y: [0.0, 0.0, 0.0, 0.0]
  east_z: [0.0, 0.0, 0.0, 0.0]
  north_x: [0.0, 0.0, 0.0, 0.0]
  north_y: [0.0, 0.0, 0.0, 0.0]
  north_z: [0.0, 0.0, 0.0, 0.0]
  up_x: [0.0, 0.0, 1.5079135, 0.0]
  up_y: [0.0, -1.5079135, 0.0, 0.0]
  up_z: [1.4339218, 0.0, 0.0, 0.0]
  rates_radps_x: [0.0, -0.40356636, 0.0, 0.0]
  rates_radps_y: [0.0, 0.0, -0.40356636, 0.0]
  rates_radps_z: [0.0, 0.0, 0.0, -0.24030147]
  error_integral_ms_x: [0.0, 0.0, 0.24614637, 0.0]
  error_integral_ms_y: [0.0, -0.24614637, 0.0, 0.0]
  error_integral_ms_z: [0.6896084, 0.0, 0.0, 0.0]
  heading_error_rad: [0.0, 0.0, 0.0, 0.4365942]
  push_mps2_x: [0.0, 0.0, -0.51702756, 0.0]
  push_mps2_y: [0.0, 0.51702756, 0.0, 0.0]
  push_mps2_z: [0.07804834, 0.0, 0.0, 0.0]
  unexplained_mps2_x: [0.0, 0.0, 0.3838499, 0.0]
  unexplained_mps2_y: [0.0, -0.3838499, 0.0, 0.0]
  unexplained_mps2_z: [-0.14157414, 0.0, 0.0, 0.0]
  position_jitter_m_x: [0.0, 0.0, 0.06010005, 0.0]
  position_jitter_m_y: [0.0, -0.06010005, 0.0, 0.0]
  position_jitter_m_z: [0.6660391, 0.0, 0.0, 0.0]
  last_thrust: [0.89238626, 0.0, 0.0, 0.0]
  last_torque_x: [0.0, 0.28797442, 0.0, 0.0]
  last_torque_y: [0.0, 0.0, 0.28797442, 0.0]
  last_torque_z: [0.0, 0.0, 0.0, 0.6569615]
  recent_thrust: [-1.5148315, 0.0, 0.0, 0.0]
  recent_torque_x: [0.0, -0.30411747, 0.0, 0.0]
  recent_torque_y: [0.0, 0.0, -0.30411747, 0.0]
  recent_torque_z: [0.0, 0.0, 0.0, -0.35289487]
  near_error_m_x: [0.0, 0.0, -0.1915209, 0.0]
  near_error_m_y: [0.0, 0.1915209, 0.0, 0.0]
  near_error_m_z: [0.31316102, 0.0, 0.0, 0.0]
  near_slip_mps_x: [0.0, 0.0, 0.152878, 0.0]
  near_slip_mps_y: [0.0, -0.152878, 0.0, 0.0]
  near_slip_mps_z: [-0.044892948, 0.0, 0.0, 0.0]
  stray_radps_x: [0.0, 0.02723501, 0.0, 0.0]
  stray_radps_y: [0.0, 0.0, 0.02723501, 0.0]
  stray_radps_z: [0.0, 0.0, 0.0, -0.0047438866]
  overtilt_rad_x: [0.0, 0.14752848, 0.0, 0.0]
  overtilt_rad_y: [0.0, 0.0, 0.14752848, 0.0]
  overtilt_rad_z: [0.0, 0.0, 0.0, 0.0]
offsets: [-1.4339218, 0.0, 0.0, 0.0]
