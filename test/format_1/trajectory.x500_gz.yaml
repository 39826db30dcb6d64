format_version: 1
task: trajectory
task_sha256: null
profile: flight
passed: false
held_out:
  episodes: 10000
  mean_return: 522.0140235210896
  mean_length: 499.6155
  success_rate: 0.9983
  terminations:
    ground_contact: 0.09
    time_limit: 99.91
  error_m:
    median: 0.12379422783851624
    p95: 0.22152019739151
  crashes: 9
  crash_rate_bound: 0.0015699951188064335
training:
  release: 0.1.0
  seed: 0
  settings:
    optimizer: cem
    start: zero
    gains: symmetric
    hidden_layers: []
    generations: 60
    population: 48
    spread: 0.5
    fixed_episodes: 32
    rotating_episodes: 40
    hard_episodes: 24
    validation_episodes: 1024
    held_out_episodes: 10000
    envelope_margin: 0.1
    crash_penalty: 1.0
  generations_run: 60
  env_steps: 161962349
airframe:
  kind: multirotor
  name: x500_gz
  source: Gazebo's X500, from PX4/PX4-gazebo-models (x500 and x500_base, BSD-3-Clause), rotors included,
    with the motor range of PX4's airframe 4001_gz_x500 and PX4's default rate gains.
  autopilot: px4
  gps: false
  mass_kg: 2.0643
  arm_length_m: 0.24607
  rotors:
  - x_m: 0.17399776564657374
    y_m: -0.17399776564657374
    spin: ccw
  - x_m: -0.17399776564657374
    y_m: 0.17399776564657374
    spin: ccw
  - x_m: 0.17399776564657374
    y_m: 0.17399776564657374
    spin: cw
  - x_m: -0.17399776564657374
    y_m: -0.17399776564657374
    spin: cw
  hover_throttle: 0.728897115828049
  rotor_max_thrust_n: 8.54858
  thrust_curvature: 1.0
  idle_speed: 0.15
  thrust_expo: 0.0
  torque_per_thrust_m: 0.016
  motor_lag_s: 0.01875
  inertia_kgm2: [0.02389, 0.02389, 0.044]
  drag_per_s: 0.12
  vertical_drag_per_s: 0.0
  spin_drag_nms: 0.0
  rate_gains:
    p: [0.15, 0.15, 0.2]
    i: [0.2, 0.2, 0.1]
    d: [0.003, 0.003, 0.0]
    feed_forward: [0.0, 0.0, 0.0]
  envelope:
    thrust_scale: [0.8, 1.2]
    thrust_drift_per_s: 0.005
    delay_s: [0.01, 0.06]
    delay_jitter_s: 0.004
    lost_messages: 0.02
    position_rate_hz: [30.0, 100.0]
    rate_gain_scale: [0.6, 1.6]
    motor_lag_scale: [0.7, 2.0]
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
  estimated: []
control_period_s: 0.02
action_scaling:
  equilibrium_thrust_n: 20.250783
  thrust_range: 0.6885431047283457
  full_torque_nm: [2.426144283725979, 2.426144283725979, 0.22309659199999998]
observation: [position_error_m_x, position_error_m_y, position_error_m_z, velocity_mps_x, velocity_mps_y,
  velocity_mps_z, east_x, east_y, east_z, north_x, north_y, north_z, up_x, up_y, up_z, rates_radps_x,
  rates_radps_y, rates_radps_z, goal_velocity_mps_x, goal_velocity_mps_y, goal_velocity_mps_z, goal_acceleration_mps2_x,
  goal_acceleration_mps2_y, goal_acceleration_mps2_z, goal_swing_radps_x, goal_swing_radps_y, goal_swing_radps_z,
  error_integral_ms_x, error_integral_ms_y, error_integral_ms_z, heading_error_rad, push_mps2_x, push_mps2_y,
  push_mps2_z]
actions: [thrust, roll, pitch, yaw]
hidden_layers: []
gains:
  position_error_m_x: [0.0, 0.0, 0.26757425, 0.0]
  position_error_m_y: [0.0, -0.26757425, 0.0, 0.0]
  position_error_m_z: [1.5465466, 0.0, 0.0, 0.0]
  velocity_mps_x: [0.0, 0.0, -0.32803348, 0.0]
  velocity_mps_y: [0.0, 0.32803348, 0.0, 0.0]
  velocity_mps_z: [-1.2588545, 0.0, 0.0, 0.0]
  east_x: [0.0, 0.0, 0.0, 0.0]
  east_y: [0.0, 0.0, 0.0, 0.0]
  east_z: [0.0, 0.0, 0.0, 0.0]
  north_x: [0.0, 0.0, 0.0, 0.0]
  north_y: [0.0, 0.0, 0.0, 0.0]
  north_z: [0.0, 0.0, 0.0, 0.0]
  up_x: [0.0, 0.0, 1.0277734, 0.0]
  up_y: [0.0, -1.0277734, 0.0, 0.0]
  up_z: [2.0038378, 0.0, 0.0, 0.0]
  rates_radps_x: [0.0, -0.48510855, 0.0, 0.0]
  rates_radps_y: [0.0, 0.0, -0.48510855, 0.0]
  rates_radps_z: [0.0, 0.0, 0.0, -0.53454614]
  goal_velocity_mps_x: [0.0, 0.0, 0.32644266, 0.0]
  goal_velocity_mps_y: [0.0, -0.32644266, 0.0, 0.0]
  goal_velocity_mps_z: [1.2427995, 0.0, 0.0, 0.0]
  goal_acceleration_mps2_x: [0.0, 0.0, 0.10142208, 0.0]
  goal_acceleration_mps2_y: [0.0, -0.10142208, 0.0, 0.0]
  goal_acceleration_mps2_z: [0.19158287, 0.0, 0.0, 0.0]
  goal_swing_radps_x: [0.0, 0.0, 0.44602782, 0.0]
  goal_swing_radps_y: [0.0, -0.44602782, 0.0, 0.0]
  goal_swing_radps_z: [0.35462278, 0.0, 0.0, 0.0]
  error_integral_ms_x: [0.0, 0.0, 0.08027228, 0.0]
  error_integral_ms_y: [0.0, -0.08027228, 0.0, 0.0]
  error_integral_ms_z: [0.87733114, 0.0, 0.0, 0.0]
  heading_error_rad: [0.0, 0.0, 0.0, 0.3283802]
  push_mps2_x: [0.0, 0.0, -0.060945597, 0.0]
  push_mps2_y: [0.0, 0.060945597, 0.0, 0.0]
  push_mps2_z: [-0.01410453, 0.0, 0.0, 0.0]
offsets: [-2.0038378, 0.0, 0.0, 0.0]
