format_version: 2
task: fw-waypoint
task_sha256: null
controller: null
controller_sha256: null
profile: flight
passed: true
verdict:
  reasons: []
  stability_margins:
    nominal: 0.5679589086760266
    slowest: 0.5064223859769524
  expert_success_rate: null
  seal: c793403e3279977def4f4acf3a981a4066cce92a52dc9ab38db5eb3079f854b7
demands:
  wind_share: 1.0
  pace: 1.0
limits: null
held_out:
  episodes: 10000
  mean_return: 4546.679932910156
  mean_length: 3029.9722
  success_rate: 1.0
  terminations:
    goal_reached: 100.0
  error_m:
    median: 1.9646735787391663
    p95: 3.3623191356658935
  crashes: 0
  crash_rate_bound: 0.00029952835977661195
  hand_backs: {}
  p99:
    final_m: 1.9164352416992188
    peak_m: 1.9164352416992188
    heading_deg: 0.0
training:
  release: 0.1.0
  seed: 0
  settings:
    policy: null
    optimizer: cem
    start: zero
    gains: symmetric
    hidden_layers: []
    generations: 50
    rounds: null
    population: 48
    spread: 0.4
    fixed_episodes: 16
    rotating_episodes: 32
    hard_episodes: 16
    validation_episodes: 256
    held_out_episodes: 10000
    envelope_margin: 0.1
    crash_penalty: 1.0
  generations_run: 50
  env_steps: 539320489
airframe:
  kind: fixed_wing
  name: aerosonde
  source: Beard and McLain, Small Unmanned Aircraft (byu-magicc/mavsim_public, aerosonde_parameters.py).
    The book gives no actuator limits or lags.
  autopilot: px4
  gps: false
  mass_kg: 11.0
  inertia_kgm2: [0.8244, 1.135, 1.759]
  inertia_xz_kgm2: 0.1204
  wing_area_m2: 0.55
  span_m: 2.8956
  chord_m: 0.18994
  air_density_kgpm3: 1.2682
  cruise_airspeed_mps: 25.0
  lift:
    zero: 0.23
    alpha: 5.61
    q: 7.95
    elevator: 0.13
  drag:
    zero: 0.043
    oswald_factor: 0.9
    alpha: 0.0
    alpha_squared: 0.0
    beta: 0.0
    beta_squared: 0.0
    elevator: 0.0135
    elevator_squared: 0.0
  pitch:
    zero: 0.0135
    alpha: -2.74
    q: -38.21
    elevator: -0.99
  side:
    beta: -0.98
    p: 0.0
    r: 0.0
    aileron: 0.075
    rudder: 0.19
  roll:
    beta: -0.13
    p: -0.51
    r: 0.25
    aileron: 0.17
    rudder: 0.0024
  yaw:
    beta: 0.073
    p: 0.069
    r: -0.095
    aileron: -0.011
    rudder: -0.069
  stall:
    angle_rad: 0.47
    sharpness: 50.0
  motor_propeller:
    diameter_m: 0.508
    kv_rpm_per_v: 145.0
    resistance_ohm: 0.042
    no_load_current_a: 1.5
    max_voltage_v: 44.4
    thrust_coefficients: [0.09357, -0.06044, -0.1079]
    torque_coefficients: [0.00523, 0.00497, -0.01664]
  disc_propeller: null
  elevons: false
  surface_limit_rad: 0.5236
  surface_lag_s: 0.04
  motor_lag_s: 0.2
  rate_gains:
    p: [0.05, 0.08, 0.05]
    i: [0.1, 0.1, 0.1]
    d: [0.0, 0.0, 0.0]
    feed_forward: [0.5, 0.5, 0.3]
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
    gps_lead_s: 0.03
    heading_bias_rad: 0.05235987755982989
    payload_share: 0.25
  estimated: [surface_limit_rad, surface_lag_s, motor_lag_s, rate_gains]
  trim:
    alpha_rad: 0.0497003047
    beta_rad: 0.0
    roll_rad: -0.0005355097
    surfaces_rad: [0.0059222384, -0.1239180151, -0.000944125]
    throttle: 0.7735075462
control_period_s: 0.02
law:
  error_leash: [12.0, 6.0, 0.6]
  integrated_error: [1.5, 1.0, 0.05]
  integral_limit: [15.0, 10.0, 0.5]
  airspeed_shares: [0.9, 1.2]
  max_rates_radps: [2.0, 1.5, 1.0]
action_scaling:
  equilibrium_thrust_n: 29.22271330015933
  thrust_range: 1.0
  full_torque_nm: [56.180757063585, 21.46108754599425, 22.802777866984503]
observation: [altitude_error_m, airspeed_error_mps, course_error_rad, east_x, east_y, east_z, north_x,
  north_y, north_z, up_x, up_y, up_z, rates_radps_x, rates_radps_y, rates_radps_z, airspeed_mps, error_integral_x,
  error_integral_y, error_integral_z]
actions: [elevator, aileron, rudder, throttle]
hidden_layers: []
gains:
  altitude_error_m: [-0.20873924, 0.0, 0.0, 0.06170716]
  airspeed_error_mps: [-0.0048823184, 0.0, 0.0, 0.11725746]
  course_error_rad: [0.0, -1.8515741, 4.078673, 0.0]
  east_x: [0.0, 0.0, 0.0, 0.0]
  east_y: [0.0, 0.0, 0.0, 0.0]
  east_z: [0.0, 0.0, 0.0, 0.0]
  north_x: [0.0, 0.0, 0.0, 0.0]
  north_y: [0.0, 0.0, 0.0, 0.0]
  north_z: [0.0, 0.0, 0.0, 0.0]
  up_x: [3.8101544, 0.0, 0.0, -0.1904253]
  up_y: [0.0, -1.9101083, 0.41610387, 0.0]
  up_z: [0.81685686, 0.0, 0.0, -1.4157478]
  rates_radps_x: [0.0, -0.30947906, -0.13927883, 0.0]
  rates_radps_y: [-0.18674159, 0.0, 0.0, 0.30310968]
  rates_radps_z: [0.0, 0.07199077, -0.54331326, 0.0]
  airspeed_mps: [-0.00056361186, 0.0, 0.0, -0.030172298]
  error_integral_x: [-0.012307775, 0.0, 0.0, 0.005196569]
  error_integral_y: [-0.0053143594, 0.0, 0.0, 0.015840564]
  error_integral_z: [0.0, -0.037031483, 0.08157346, 0.0]
offsets: [-1.0041577, -0.009486016, -0.020119704, 2.2035456]
