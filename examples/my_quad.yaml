# All that a quadrotor needs. `uav-learning airframe examples/my_quad.yaml` shows the estimates.
autopilot: px4 # or ardupilot
mass_kg: 0.9 # ready to fly, with its battery
arm_length_m: 0.16 # from the centre to a motor
hover_throttle: 0.42 # from a log of a steady hover
