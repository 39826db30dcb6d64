# The defaults, for `uav-learning train TASK --config FILE`. See docs/training.md.
optimizer: cem # or ars
start: null # to suit the profile; or zero, signs or clone
gains: symmetric # or all
hidden_layers: [] # such as [16] or [32, 32]
population: 48
envelope_margin: 0.02
crash_penalty: 1
