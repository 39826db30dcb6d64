"""What runs on the aircraft. It needs only NumPy and PyYAML, and takes time as an argument."""
