format_version: 2
task: fw-cruise
task_sha256: null
controller: null
controller_sha256: null
profile: flight
passed: true
verdict:
  reasons: []
  stability_margins:
    nominal: 0.5951101341475852
    slowest: 0.34693343010250094
  expert_success_rate: null
  seal: 3be6f49aa30a93df99ff760d7a2e42a7bf9ebc9aa18cc923bae5a5e6d0793292
demands:
  wind_share: 1.0
  pace: 1.0
limits: null
held_out:
  episodes: 10000
  mean_return: 3103.877551074219
  mean_length: 4000.0
  success_rate: 0.9911
  terminations:
    time_limit: 100.0
  error_m:
    median: 0.09416234120726585
    p95: 0.15848593786358828
  crashes: 0
  crash_rate_bound: 0.00029952835977661195
  hand_backs: {}
  p99:
    final_m: 0.2136688232421875
    peak_m: 0.5902099609375
    heading_deg: 1.6712106466293335
training:
  release: 0.2.0
  seed: 0
  settings:
    policy: linear
    optimizer: cem
    start: signs
    gains: symmetric
    hidden_layers: []
    generations: 24
    rounds: 0
    population: 48
    spread: 0.4
    fixed_episodes: 16
    rotating_episodes: 24
    hard_episodes: 8
    validation_episodes: 128
    held_out_episodes: 10000
    envelope_margin: 0.02
    crash_penalty: 1.0
  generations_run: 24
  env_steps: 90147200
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
  airspeed_range_mps: null
  lift:
    zero: 0.23
    alpha: 5.61
    q: 7.95
    elevator: 0.13
  drag:
    zero: 0.043
    oswald_factor: 0.9
    alpha: 0.0
    abs_alpha: 0.0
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
    zero: 0.0
  roll:
    beta: -0.13
    p: -0.51
    r: 0.25
    aileron: 0.17
    rudder: 0.0024
    zero: 0.0
  yaw:
    beta: 0.073
    p: 0.069
    r: -0.095
    aileron: -0.011
    rudder: -0.069
    zero: 0.0
  stall:
    angle_rad: 0.47
    sharpness: 50.0
  propeller: null
  motor_propeller:
    diameter_m: 0.508
    kv_rpm_per_v: 145.0
    resistance_ohm: 0.042
    no_load_current_a: 1.5
    max_voltage_v: 44.4
    thrust_coefficients: [0.09357, -0.06044, -0.1079]
    torque_coefficients: [0.00523, 0.00497, -0.01664]
  disc_propeller: null
  thrust_offset_m: 0.0
  elevons: false
  surface_limit_rad: 0.5236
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
  error_leash: [1.5, 4.0, 0.1]
  integrated_error: [2.0, 1.0, 0.05]
  integral_limit: [15.0, 10.0, 0.5]
  airspeed_shares: [0.9, 1.2]
  max_rates_radps: [2.0, 1.5, 1.0]
  performance:
    climb_mps: 2.33
    sink_mps: 3.93
    bank_rad: 0.649
    turn_radius_m: 160.5
    rolling_s: 0.463
    height_per_s: 0.9
    climb_leash_mps: 1.33
    course_per_s: 0.857
    protected_airspeeds_mps: [19.43, 33.75]
    useful_throttles: [0.0, 1.0]
action_scaling:
  equilibrium_thrust_n: 29.22271330015933
  thrust_range: 1.0
  full_torque_nm: [56.180757063585, 21.46108754599425, 22.802777866984503]
observation: [altitude_error_m, airspeed_error_mps, course_error_rad, east_x, east_y, east_z, north_x,
  north_y, north_z, up_x, up_y, up_z, rates_radps_x, rates_radps_y, rates_radps_z, airspeed_mps, error_integral_x,
  error_integral_y, error_integral_z, wanted_climb_mps, wanted_climb_mps2, wanted_airspeed_mps, climb_error_mps,
  bank_error_rad, turn_radps_x, turn_radps_y, turn_radps_z, rate_error_radps_x, rate_error_radps_y, rate_error_radps_z]
actions: [elevator, aileron, rudder, throttle]
hidden_layers: []
gains:
  altitude_error_m: [-0.20087688, 0.0, 0.0, 0.0]
  airspeed_error_mps: [0.017711703, 0.0, 0.0, 0.251594]
  course_error_rad: [0.0, 0.38131112, 0.0, 0.0]
  east_x: [0.0, 0.0, 0.0, 0.0]
  east_y: [0.0, 0.0, 0.0, 0.0]
  east_z: [0.0, 0.0, 0.0, 0.0]
  north_x: [0.0, 0.0, 0.0, 0.0]
  north_y: [0.0, 0.0, 0.0, 0.0]
  north_z: [0.0, 0.0, 0.0, 0.0]
  up_x: [0.0, 0.0, 0.0, 0.0]
  up_y: [0.0, 0.0, 0.0, 0.0]
  up_z: [0.0, 0.0, 0.0, 0.0]
  rates_radps_x: [0.0, 0.0, 0.0, 0.0]
  rates_radps_y: [0.0, 0.0, 0.0, 0.0]
  rates_radps_z: [0.0, 0.0, 0.0, 0.0]
  airspeed_mps: [0.0, 0.0, 0.0, 0.0]
  error_integral_x: [-0.017733052, 0.0, 0.0, 0.0]
  error_integral_y: [0.0, 0.0, 0.0, 0.0071680523]
  error_integral_z: [0.0, -0.25095513, 0.0, 0.0]
  wanted_climb_mps: [0.0, 0.0, 0.0, 0.061307024]
  wanted_climb_mps2: [-0.0841086, 0.0, 0.0, 0.0]
  wanted_airspeed_mps: [0.0, 0.0, 0.0, 0.04969022]
  climb_error_mps: [-0.43433627, 0.0, 0.0, 0.030830998]
  bank_error_rad: [0.0, 1.6151018, -0.20788828, 0.0]
  turn_radps_x: [0.0, 0.0, 0.0, 0.0]
  turn_radps_y: [0.8213085, 0.0, 0.0, 0.0]
  turn_radps_z: [0.0, 0.0, 0.3968295, 0.0]
  rate_error_radps_x: [0.0, 0.25660297, 0.0, 0.0]
  rate_error_radps_y: [0.66857934, 0.0, 0.0, 0.0]
  rate_error_radps_z: [0.0, -0.040933274, 0.3947291, 0.0]
offsets: [1.6744828e-07, -0.00085899065, -5.4801792e-05, -1.2422556]
