"""Scoring a policy, its linearised loop, and the verdict on it."""
