"""The `uav-learning` command: arguments in, one call, a result out."""
