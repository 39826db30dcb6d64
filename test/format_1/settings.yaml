# The defaults, for `uav-learning train TASK --config FILE`. See docs/training.md.
optimizer: cem # or ars
start: zero # or clone
gains: symmetric # or all
hidden_layers: [] # such as [16] or [32, 32]
population: 48
envelope_margin: 0.1
crash_penalty: 1
