/**:
  ros__parameters:
    policy: "" # a policy file, whose task, airframe and profile are the defaults
    task: ""
    airframe: ""
    profile: ""
    limits: "" # a file that changes the fence and the other limits
    seed: 0
    mission: true # send the task's goal to the policy, and judge the flight
    lockstep: false
    odom_rate_hz: 50.0
    # Only the flight profile has these.
    wind_mps: 0.0
    gust_mps: 0.0
    delay_s: 0.03
    noise_scale: 1.0
