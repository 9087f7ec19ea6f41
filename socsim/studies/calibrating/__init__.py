"""Fits a scenario to observed series."""
