"""Storing evidence and checking it."""
