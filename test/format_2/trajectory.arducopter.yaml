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
    nominal: 0.3758315947368129
    slowest: 0.29169961059334376
  expert_success_rate: null
  seal: 248ca0eb69e4d0f73deee7d7d21821f32802e96d193a17d778e1b82ee8c8da21
demands:
  wind_share: 1.0
  pace: 0.8
limits: null
held_out:
  episodes: 10000
  mean_return: 529.7315480407715
  mean_length: 500.0
  success_rate: 1.0
  terminations:
    time_limit: 100.0
  error_m:
    median: 0.12805426120758057
    p95: 0.1742319583892822
  crashes: 0
  crash_rate_bound: 0.00029952835977661195
  hand_backs: {}
  p99:
    final_m: 0.2628823220729828
    peak_m: 0.3794221878051758
    heading_deg: 11.696739196777344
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
  env_steps: 75237915
airframe:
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
control_period_s: 0.02
law:
  leash_m: 1.0
  reach_m: 2.0
  heading_leash_rad: 1.5
  shows_goal_motion: true
  landing_gate_m: 0.0
  integrated_error_m: 0.4
  integral_limit_ms: 2.0
  closing_mps: 0.2
  push_time_s: 0.15
  push_limit_mps2: 10.0
  answer_time_s: 0.075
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
  sway_limit_s: 0.15
  velocity_trim_time_s: 0.5
  velocity_trim_limit_mps: 1.0
  min_thrust_share: 0.4
  tilt_limit_rad: 0.8767
  tilt_approach_per_s: 2.0409
  tilt_damping: 0.15
  tilt_ahead_s: 0.1
  max_tilt_rate_radps: 1.4173
  max_yaw_lead_radps: 0.4
  max_rates_radps: [3.8, 3.8, 2.0]
action_scaling:
  equilibrium_thrust_n: 29.43
  thrust_range: 1.2
  full_torque_nm: [3.976068052377488, 3.976068052377488, 0.8240399999604461]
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
  position_error_m_x: [0.0, 0.0, 0.24772687, 0.0]
  position_error_m_y: [0.0, -0.24772687, 0.0, 0.0]
  position_error_m_z: [1.1380745, 0.0, 0.0, 0.0]
  velocity_mps_x: [0.0, 0.0, -0.14135616, 0.0]
  velocity_mps_y: [0.0, 0.14135616, 0.0, 0.0]
  velocity_mps_z: [-0.5871567, 0.0, 0.0, 0.0]
  east_x: [0.0, 0.0, 0.0, 0.0]
  east_y: [0.0, 0.0, 0.0, 0.0]
  east_z: [0.0, 0.0, 0.0, 0.0]
  north_x: [0.0, 0.0, 0.0, 0.0]
  north_y: [0.0, 0.0, 0.0, 0.0]
  north_z: [0.0, 0.0, 0.0, 0.0]
  up_x: [0.0, 0.0, 0.73200375, 0.0]
  up_y: [0.0, -0.73200375, 0.0, 0.0]
  up_z: [1.1860832, 0.0, 0.0, 0.0]
  rates_radps_x: [0.0, -0.41376063, 0.0, 0.0]
  rates_radps_y: [0.0, 0.0, -0.41376063, 0.0]
  rates_radps_z: [0.0, 0.0, 0.0, -0.8172272]
  goal_velocity_mps_x: [0.0, 0.0, 0.12555298, 0.0]
  goal_velocity_mps_y: [0.0, -0.12555298, 0.0, 0.0]
  goal_velocity_mps_z: [0.61980045, 0.0, 0.0, 0.0]
  goal_acceleration_mps2_x: [0.0, 0.0, 0.086620666, 0.0]
  goal_acceleration_mps2_y: [0.0, -0.086620666, 0.0, 0.0]
  goal_acceleration_mps2_z: [0.11819846, 0.0, 0.0, 0.0]
  goal_swing_radps_x: [0.0, 0.0, 0.37025464, 0.0]
  goal_swing_radps_y: [0.0, -0.37025464, 0.0, 0.0]
  goal_swing_radps_z: [0.09318969, 0.0, 0.0, 0.0]
  error_integral_ms_x: [0.0, 0.0, 0.07431806, 0.0]
  error_integral_ms_y: [0.0, -0.07431806, 0.0, 0.0]
  error_integral_ms_z: [0.94175076, 0.0, 0.0, 0.0]
  heading_error_rad: [0.0, 0.0, 0.0, 0.253024]
  push_mps2_x: [0.0, 0.0, -0.13169253, 0.0]
  push_mps2_y: [0.0, 0.13169253, 0.0, 0.0]
  push_mps2_z: [0.035283342, 0.0, 0.0, 0.0]
  unexplained_mps2_x: [0.0, 0.0, 0.06798797, 0.0]
  unexplained_mps2_y: [0.0, -0.06798797, 0.0, 0.0]
  unexplained_mps2_z: [-0.05260037, 0.0, 0.0, 0.0]
  position_jitter_m_x: [0.0, 0.0, 0.18924509, 0.0]
  position_jitter_m_y: [0.0, -0.18924509, 0.0, 0.0]
  position_jitter_m_z: [2.5070167, 0.0, 0.0, 0.0]
  last_thrust: [0.7886294, 0.0, 0.0, 0.0]
  last_torque_x: [0.0, 0.05809668, 0.0, 0.0]
  last_torque_y: [0.0, 0.0, 0.05809668, 0.0]
  last_torque_z: [0.0, 0.0, 0.0, 0.7282402]
  recent_thrust: [-1.2259349, 0.0, 0.0, 0.0]
  recent_torque_x: [0.0, 0.03765478, 0.0, 0.0]
  recent_torque_y: [0.0, 0.0, 0.03765478, 0.0]
  recent_torque_z: [0.0, 0.0, 0.0, -0.63728476]
  near_error_m_x: [0.0, 0.0, 0.082237475, 0.0]
  near_error_m_y: [0.0, -0.082237475, 0.0, 0.0]
  near_error_m_z: [1.5226254, 0.0, 0.0, 0.0]
  near_slip_mps_x: [0.0, 0.0, 0.40710703, 0.0]
  near_slip_mps_y: [0.0, -0.40710703, 0.0, 0.0]
  near_slip_mps_z: [0.10128579, 0.0, 0.0, 0.0]
  stray_radps_x: [0.0, 0.1509554, 0.0, 0.0]
  stray_radps_y: [0.0, 0.0, 0.1509554, 0.0]
  stray_radps_z: [0.0, 0.0, 0.0, 0.035029475]
  overtilt_rad_x: [0.0, -0.25574842, 0.0, 0.0]
  overtilt_rad_y: [0.0, 0.0, -0.25574842, 0.0]
  overtilt_rad_z: [0.0, 0.0, 0.0, 0.0]
  goal_turn_radps_x: [0.0, 0.0, 0.0, 0.0]
  goal_turn_radps_y: [0.0, 0.0, 0.0, 0.0]
  goal_turn_radps_z: [0.0, 0.0, 0.0, 0.8172272]
  goal_drag_mps2_x: [0.0, 0.0, 0.005772151, 0.0]
  goal_drag_mps2_y: [0.0, -0.005772151, 0.0, 0.0]
  goal_drag_mps2_z: [-0.027808862, 0.0, 0.0, 0.0]
  goal_preview_mps2_x: [0.0, 0.0, 0.07982966, 0.0]
  goal_preview_mps2_y: [0.0, -0.07982966, 0.0, 0.0]
  goal_preview_mps2_z: [0.1055184, 0.0, 0.0, 0.0]
  extra_drag_mps2_x: [0.0, 0.0, 0.019853575, 0.0]
  extra_drag_mps2_y: [0.0, -0.019853575, 0.0, 0.0]
  extra_drag_mps2_z: [0.14336793, 0.0, 0.0, 0.0]
  extra_drag_rise_mps3_x: [0.0, 0.0, 0.040649153, 0.0]
  extra_drag_rise_mps3_y: [0.0, -0.040649153, 0.0, 0.0]
  extra_drag_rise_mps3_z: [0.006648708, 0.0, 0.0, 0.0]
offsets: [-1.1860832, 0.0, 0.0, 0.0]
