"""A multirotor's references: smooth, within its limits, and always ending at rest."""
