format_version: 2
points:
  - {x_m: 2, y_m: 0, z_m: 3, time_s: 0, heading_rad: 0}
  - {x_m: 2, y_m: 2, z_m: 4, time_s: 3, heading_rad: 1.5}
