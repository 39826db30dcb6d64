"""Fits a multirotor's airframe to a flight: plain arrays in the middle, log readers on top."""
