"""One module a firmware: its rate loop, mixer scaling, modes and parameters."""
