"""Fitting any model to a flight: the usable samples, how errors are weighed, and the solver."""
