"""A vehicle flown through a profile's signal path, in plain Python that the engine compiles."""
