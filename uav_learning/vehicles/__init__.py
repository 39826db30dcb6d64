"""Airframe files, dynamics and trim.

The world frame is east-north-up and the body frame is forward-left-up.
"""
