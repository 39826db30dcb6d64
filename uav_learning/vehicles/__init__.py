"""Airframe files, dynamics, trim and the autopilots' rate loops.

The world frame is east-north-up and the body frame is forward-left-up.
"""
