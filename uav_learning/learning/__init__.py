"""Searching for a policy, scoring it, and finding out why a search fails."""
