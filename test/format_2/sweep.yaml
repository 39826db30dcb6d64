format_version: 2
tasks: [hover, fw-cruise]
airframes: [x500, aerosonde]
profiles: [flight, ideal]
seeds: [0, 1]
settings:
  policy: [linear, neural]
