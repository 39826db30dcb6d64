# uav-learning sweep examples/sweep.yaml
#
# Does hover need a long search, on either of two quadrotors? Every combination of the
# lists is trained: 2 airframes, 2 settings and 2 seeds make 8 runs.
tasks: [hover]
airframes: [quad250, x500]
seeds: [0, 1]
settings:
  generations: [5, 30]
