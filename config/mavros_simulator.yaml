# It takes the parameters in simulator.yaml.
/**:
  ros__parameters:
    odom_rate_hz: 100.0 # the fastest that any stream can be sent
