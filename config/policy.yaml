/**:
  ros__parameters:
    policy: "" # the path of the policy file
    task: "" # FILE.py:CLASS, for a policy of your own task
    limits: "" # a file that changes the fence and the other limits
    controller: "" # FILE.py:CLASS, if the policy is your own controller
    route: "" # a route or trajectory file, flown each time that control begins
    planned_home: false # for simulation: place a ground station's mission with its home at the origin
    body_frame: "" # odom's child_frame_id, if that is no base_link
