kind: fixed_wing
source: >-
  Skywalker X8, from Gryte et al., ICUAS 2018 (krisgry/x8), with the stall and actuators of
  eivindeb/pyfly (MIT). The inertia is an estimate: no rigid body can have the published one.
mass_kg: 3.364
inertia_kgm2: [0.335, 0.14, 0.4]
inertia_xz_kgm2: 0.029
wing_area_m2: 0.75
span_m: 2.1
chord_m: 0.357143
cruise_airspeed_mps: 18
lift: {zero: 0.0867356, alpha: 4.020328, q: 3.87, elevator: 0.278074}
drag:
  zero: 0.0197
  alpha: 0.0790915
  alpha_squared: 1.05547
  beta: -0.00584298
  beta_squared: 0.147812
  elevator_squared: 0.0633474
pitch: {zero: 0.02275, alpha: -0.4629, q: -1.301237, elevator: -0.2292}
side: {beta: -0.223872, p: -0.137355, r: 0.0838688, aileron: 0.0432764}
roll: {beta: -0.0848963, p: -0.404198, r: 0.0555206, aileron: 0.120188}
yaw: {beta: 0.0283, p: 0.00436551, r: -0.072, aileron: -0.00339}
stall: {angle_rad: 0.267, sharpness: 50}
disc_propeller: {area_m2: 0.101788, exit_speed_mps: 40}
elevons: true
surface_lag_s: 0.034
motor_lag_s: 0.2
estimated: [inertia_kgm2, inertia_xz_kgm2, rate_gains]
