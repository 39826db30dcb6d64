/**:
  ros__parameters:
    task: all
    airframe: "" # a shipped name or a file; by default the task's own
    profile: flight
    policy: "" # linear or neural; by default linear
    config: "" # a file of search settings
    limits: "" # a limits file to train and test under
    seed: 0
    out: "" # the policy file, or for all a folder; by default a new folder under runs/
