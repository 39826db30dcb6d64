"""Searching for a policy, stressing it, and finding out why a search fails."""
