/**:
  ros__parameters:
    policy: "" # the path of the policy file
    task: "" # FILE.py:CLASS, for a policy of your own task
    limits: "" # a file that changes the fence and the other limits
    route: "" # a route or trajectory file, flown each time that control begins
