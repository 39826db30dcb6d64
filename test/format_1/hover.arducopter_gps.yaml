format_version: 1
task: hover
task_sha256: null
profile: flight
passed: true
held_out:
  episodes: 10000
  mean_return: 545.1517867401124
  mean_length: 500.0
  success_rate: 0.9908
  terminations:
    time_limit: 100.0
  error_m:
    median: 0.12106847018003464
    p95: 0.15948103517293927
  crashes: 0
  crash_rate_bound: 0.00029952835977661195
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
  env_steps: 177085267
airframe:
  kind: multirotor
  name: x500_ardupilot
  source: The x500 airframe under ArduCopter, with that firmware's default rate gains and thrust expo.
  autopilot: ardupilot
  gps: true
  mass_kg: 2.0
  arm_length_m: 0.25
  rotors:
  - x_m: 0.17677669529663687
    y_m: -0.17677669529663687
    spin: ccw
  - x_m: -0.17677669529663687
    y_m: 0.17677669529663687
    spin: ccw
  - x_m: 0.17677669529663687
    y_m: 0.17677669529663687
    spin: cw
  - x_m: -0.17677669529663687
    y_m: -0.17677669529663687
    spin: cw
  hover_throttle: 0.31421188380722725
  rotor_max_thrust_n: 15.93
  thrust_curvature: 1.0
  idle_speed: 0.15
  thrust_expo: 0.65
  torque_per_thrust_m: 0.108
  motor_lag_s: 0.054
  inertia_kgm2: [0.021705, 0.021304, 0.039396]
  drag_per_s: 0.2
  vertical_drag_per_s: 0.2
  spin_drag_nms: 0.0
  rate_gains:
    p: [0.135, 0.135, 0.18]
    i: [0.135, 0.135, 0.018]
    d: [0.0036, 0.0036, 0.0]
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
    drag_scale: [0.25, 2.5]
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
  estimated: [drag_per_s]
control_period_s: 0.02
action_scaling:
  equilibrium_thrust_n: 19.62
  thrust_range: 1.2
  full_torque_nm: [2.5899780948003066, 2.5899780948003066, 2.1097625171995142]
observation: [position_error_m_x, position_error_m_y, position_error_m_z, velocity_mps_x, velocity_mps_y,
  velocity_mps_z, east_x, east_y, east_z, north_x, north_y, north_z, up_x, up_y, up_z, rates_radps_x,
  rates_radps_y, rates_radps_z, error_integral_ms_x, error_integral_ms_y, error_integral_ms_z, heading_error_rad,
  push_mps2_x, push_mps2_y, push_mps2_z]
actions: [thrust, roll, pitch, yaw]
hidden_layers: []
gains:
  position_error_m_x: [0.0, 0.0, 0.46635804, 0.0]
  position_error_m_y: [0.0, -0.46635804, 0.0, 0.0]
  position_error_m_z: [1.6554651, 0.0, 0.0, 0.0]
  velocity_mps_x: [0.0, 0.0, -0.3826237, 0.0]
  velocity_mps_y: [0.0, 0.3826237, 0.0, 0.0]
  velocity_mps_z: [-0.6958728, 0.0, 0.0, 0.0]
  east_x: [0.0, 0.0, 0.0, 0.0]
  east_y: [0.0, 0.0, 0.0, 0.0]
  east_z: [0.0, 0.0, 0.0, 0.0]
  north_x: [0.0, 0.0, 0.0, 0.0]
  north_y: [0.0, 0.0, 0.0, 0.0]
  north_z: [0.0, 0.0, 0.0, 0.0]
  up_x: [0.0, 0.0, 0.9077924, 0.0]
  up_y: [0.0, -0.9077924, 0.0, 0.0]
  up_z: [0.6358302, 0.0, 0.0, 0.0]
  rates_radps_x: [0.0, -0.3690817, 0.0, 0.0]
  rates_radps_y: [0.0, 0.0, -0.3690817, 0.0]
  rates_radps_z: [0.0, 0.0, 0.0, -0.13997103]
  error_integral_ms_x: [0.0, 0.0, 0.1399074, 0.0]
  error_integral_ms_y: [0.0, -0.1399074, 0.0, 0.0]
  error_integral_ms_z: [1.3481876, 0.0, 0.0, 0.0]
  heading_error_rad: [0.0, 0.0, 0.0, 0.15276304]
  push_mps2_x: [0.0, 0.0, -0.07583354, 0.0]
  push_mps2_y: [0.0, 0.07583354, 0.0, 0.0]
  push_mps2_z: [-0.087950334, 0.0, 0.0, 0.0]
offsets: [-0.6358302, 0.0, 0.0, 0.0]
