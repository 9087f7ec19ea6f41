"""Reads the tables and networks that a scenario names, and joins them. None of it depends on the seed."""
