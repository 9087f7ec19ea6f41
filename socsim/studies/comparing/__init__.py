"""Compares arms on the same seeds."""
