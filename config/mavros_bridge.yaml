/**:
  ros__parameters:
    policy: "" # the path of the policy file, the same as the policy node's
    task: "" # FILE.py:CLASS, for a policy of your own task
    limits: "" # a file that changes the fence and the other limits
    airframe: "" # this vehicle's airframe; a policy for another is refused
    calibrate: false # fly the calibration flight, in place of a policy
    shadow: false # compute and log commands, but never send one
    allow_unmeasured: false # accept a rate loop that is only an estimate
    log_folder: ~/.ros/uav_learning
