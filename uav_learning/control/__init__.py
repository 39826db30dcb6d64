"""The control law, what it observes, and the guidance that gives it goals."""
