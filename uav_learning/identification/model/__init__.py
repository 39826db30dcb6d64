"""The vehicle's equations on whole signals, from the logged commands to its accelerations."""
