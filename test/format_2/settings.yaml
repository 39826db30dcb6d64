format_version: 2
policy: neural
optimizer: ars
start: signs
gains: all
hidden_layers: [16, 8]
generations: 12
rounds: 4
population: 32
spread: 0.3
fixed_episodes: 16
rotating_episodes: 16
hard_episodes: 16
validation_episodes: 128
held_out_episodes: 2000
envelope_margin: 0.05
crash_penalty: 2
