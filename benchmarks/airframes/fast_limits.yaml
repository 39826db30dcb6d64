# For the figure-8s that reach 10 m/s and 65° of tilt.
max_tilt_deg: 85
max_speed_mps: 14
