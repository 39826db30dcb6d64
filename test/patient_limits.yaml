timeout_s: 1.0 # a busy machine may stall a test; reactions are timed without ROS
