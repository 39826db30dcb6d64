# The defaults, for `uav-learning train TASK --config FILE`. See docs/training.md.
policy: null # linear, unless there are hidden_layers; or neural
optimizer: cem # or ars
start: null # to suit the profile; or zero, signs or clone
gains: symmetric # or all
hidden_layers: [] # a neural policy's; [32] unless given
population: 48
envelope_margin: 0.02
crash_penalty: 1
